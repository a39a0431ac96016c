import assert from "node:assert/strict";
import { hostTensor } from "../bench/cases/host_inputs.ts";
import { judge } from "../bench/harness/verify/judge.ts";
import type { DType, HostArray } from "../kernels/mod.ts";
import { createCommand } from "../tools/commands/run.ts";
import { openTensorSources } from "../tools/formats/tensor_files.ts";
import type { TensorSource } from "../tools/formats/tensor_source.ts";
import { findOperation, parseOptions } from "../bench/cases/options.ts";
import { OPERATIONS } from "../bench/families.ts";
import { givenOptions } from "../tools/operation_flags.ts";
import { applyOperation, inputsFor } from "../tools/run/apply_operation.ts";
import { kgauge, ROOT, temporaryFolder } from "./support/cli.ts";
import { gpuTest } from "./support/gpu.ts";

const FOLDER = `${ROOT}tests/fixtures/golden`;
const NAMES = Array.from(Deno.readDirSync(FOLDER), ({ name }) => name)
  .filter((name) => name.endsWith(".safetensors"))
  .map((name) => name.replace(".safetensors", ""))
  .sort();

interface GoldenCase {
  op: string;
  flags: string[];
  outputs: Record<string, { dtype: string; rtol: number; atol: number }>;
}

async function load({ dtype, shape, read }: TensorSource) {
  return hostTensor(dtype, shape, await read());
}

async function openGolden(name: string) {
  const path = `${FOLDER}/${name}.safetensors`;
  const sources = await openTensorSources([path]);
  const { op, flags, outputs }: GoldenCase = JSON.parse(sources.metadata.case);
  const operation = findOperation(OPERATIONS, op);
  const command = createCommand();
  assert.deepEqual(command.parseOptions(flags), { operands: [], unknown: [] });
  assert.deepEqual(operation.outputs.toSorted(), Object.keys(outputs).sort());

  async function assertValues(output: string, data: HostArray, dtype: DType, by: string) {
    const want = await load(sources.need(`want.${output}`));
    const { mismatches, first } = judge(data, dtype, want.values, outputs[output]);
    assert.equal(mismatches, 0, `${output} from ${by}: ${Deno.inspect(first)}`);
  }

  async function assertOutputs(
    find: (name: string) => Omit<TensorSource, "storedStrides" | "readStored" | "place">,
    by: string,
  ) {
    for (const output of operation.outputs) {
      const got = find(output);
      assert.equal(got.dtype, outputs[output].dtype.toLowerCase());
      assert.deepEqual(got.shape, sources.need(`want.${output}`).shape);
      await assertValues(output, await got.read(), got.dtype, by);
    }
  }

  return {
    args: [op, path, ...flags],
    operation,
    inputs: inputsFor(operation, sources),
    options: parseOptions(operation, givenOptions(command.opts())),
    assertValues,
    assertOutputs,
  };
}

Deno.test("every golden file is present", () => assert.equal(NAMES.length, 52));

for (const name of NAMES) {
  Deno.test(`golden ${name}: the reference`, async () => {
    const { operation, inputs, options, assertValues } = await openGolden(name);
    const loaded = operation.inputs.map(async (input) => [input, await load(inputs[input])]);
    const answers = operation.reference(Object.fromEntries(await Promise.all(loaded)), options);
    for (const output of operation.outputs) {
      await assertValues(output, Float64Array.from(answers[output]), "f64", "the reference");
    }
  });

  gpuTest(`golden ${name}: every kernel`, async (gpu) => {
    const golden = await openGolden(name);
    if (golden.inputs.x?.dtype === "f64" && !gpu.features.has("f64")) {
      return await assert.rejects(applyOperation(gpu, { ...golden, variant: "tuned" }), {
        name: "UnsupportedError",
      });
    }
    for (const variant of golden.operation.variants) {
      if (variant === "matrix" && gpu.subgroupMatrixConfigs.length === 0) continue;
      const tensors = await applyOperation(gpu, { ...golden, variant });
      await golden.assertOutputs((output) => tensors[output], variant);
    }
  });
}

for (
  const name of ["elu-near-zero", "gelu-bf16", "ge-i8-rank-4", "mhc-gemm-epilogue", "mhc-pre-bf16"]
) {
  Deno.test(`golden ${name}: kgauge run`, async () => {
    using folder = temporaryFolder();
    const { args, assertOutputs } = await openGolden(name);
    const path = `${folder.path}/out.safetensors`;
    const { code, stderr } = await kgauge(["run", ...args, "-o", path]);
    assert.equal(code, 0, stderr);
    await assertOutputs((await openTensorSources([path])).need, "kgauge run");
  });
}
