import assert from "node:assert/strict";
import { CASES } from "../../bench/families.ts";
import { peaksFor } from "../../bench/probes/cases.ts";
import { bindControlKernel } from "../../bench/harness/time/control.ts";
import {
  ACTIVATION_DTYPES,
  ACTIVATION_VARIANTS,
  ACTIVATIONS,
} from "../../kernels/activations/plan_activation.ts";
import { COMPARISON_VARIANTS, COMPARISONS } from "../../kernels/comparisons/plan_comparison.ts";
import * as library from "../../kernels/mod.ts";
import { DTYPES } from "../../kernels/runtime/mod.ts";
import { BLOCK_SIZES, needsOf } from "../../kernels/probes/checks/check_shader.ts";
import { CHECK_SHADERS, checkShader, compileCheck } from "../../kernels/probes/mod.ts";
import { ROOT } from "../support/cli.ts";
import * as layers from "./layers_shaders.ts";
import { everyRank, INPUTS, ODD, ODD_INPUTS, OUTPUTS } from "./layouts.ts";
import * as mhc from "./mhc_shaders.ts";
import { Validator } from "./validator.ts";

const { ShaderError, UnsupportedError } = library;
const validator = await Validator.open();
const { gpu } = validator;

/** The files of which some part needs a feature of wgpu's alone, and so cannot reach Dawn. */
const WGPU_ONLY = [
  "activations/wgsl/activation.wgsl",
  "activations/wgsl/math_f64.wgsl",
  "probes/checks/wgsl/arithmetic/integers.wgsl",
];

/** The null back end has no subgroup matrices. Each family's own tests run these. */
const NEEDS_MATRICES = [
  /^probes\/.*(subgroup_matrix|peaks\/wgsl\/matrix)\.wgsl$/,
  ...mhc.NEEDS_MATRICES,
  ...layers.NEEDS_MATRICES,
];

/** Every access path of a function of one input, in place too, and its launches on each walk. */
function unary(
  dtype: library.DType,
  plan: (tensors: library.CopyDescriptor) => library.Plan,
) {
  const planner = (x: object, y: object) => (_: unknown, launch?: library.Launch) =>
    plan({ x: { dtype, ...x }, y: { dtype, ...y }, launch } as library.CopyDescriptor);
  for (const y of Object.values(OUTPUTS)) {
    for (const x of Object.values(INPUTS)) validator.plan(planner(x, y));
    validator.plan(planner(y, y), { inPlace: true });
  }
  for (const x of ODD_INPUTS) validator.plan(planner(x, ODD));
  return planner;
}

Deno.test("a shader that breaks Tint's uniformity rule is caught", async () => {
  const own = await Validator.open();
  using _ = own.gpu;
  const code = `@compute @workgroup_size(512) fn main(@builtin(local_invocation_index) i: u32) {
    if i == 0 { workgroupBarrier(); }
  }`;
  own.gpu.context.pipelines.get({ label: "divergent", code });
  await assert.rejects(own.assertValid(), /uniform control flow/);
});

validator.test("copies", ["least", "nvidia"], () => {
  for (const dtype of DTYPES) {
    const planner = unary(dtype, (tensors) => library.planCopy(gpu, tensors));
    for (const x of everyRank()) validator.plan(planner(x, { shape: x.shape }));
    for (const x of Object.values(INPUTS)) validator.launches(planner(x, OUTPUTS.contiguous));
  }
});

validator.test("activations", ["least", "nvidia"], () => {
  for (const operation of ACTIVATIONS) {
    for (const dtype of ACTIVATION_DTYPES.filter((it) => it !== "f64")) {
      for (const variant of ACTIVATION_VARIANTS) {
        const planner = unary(
          dtype,
          (tensors) => library.planActivation(gpu, { ...tensors, operation, variant }),
        );
        for (const x of [INPUTS.contiguous, INPUTS.stepped, INPUTS.transposed]) {
          if (variant !== "tuned" && x !== INPUTS.contiguous) continue;
          validator.launches(planner(x, OUTPUTS.contiguous));
        }
      }
    }
  }
});

validator.test("comparisons", ["nvidia"], () => {
  for (const dtype of DTYPES) {
    const planner =
      (operation: library.Comparison, variant: string, ...[a, b, y]: object[]) =>
      (_: unknown, launch?: library.Launch) =>
        library.planComparison(gpu, {
          ...{ operation, variant, launch },
          ...{ a: { dtype, ...a }, b: { dtype, ...b }, y: { dtype: "bool", ...y } },
        } as library.ComparisonDescriptor);
    for (const variant of COMPARISON_VARIANTS) {
      for (const a of Object.values(INPUTS)) {
        validator.launches(planner("lt", variant, a, INPUTS.contiguous, OUTPUTS.contiguous));
        for (const b of Object.values(INPUTS)) {
          for (const y of Object.values(OUTPUTS)) {
            // The six differ in one function's name, so one of them serves for the other stores.
            const operations = y === OUTPUTS.contiguous ? COMPARISONS : ["lt"] as const;
            for (const it of operations) validator.plan(planner(it, variant, a, b, y));
          }
        }
      }
      const [straight, turned] = [[64, 1], [1, 64]].map((strides) => ({
        shape: [64, 64],
        strides,
      }));
      for (const operation of COMPARISONS) {
        validator.plan(planner(operation, variant, straight, turned, straight));
      }
      validator.launches(planner("lt", variant, turned, straight, straight));
      for (const a of ODD_INPUTS) {
        validator.launches(planner("lt", variant, a, ODD, ODD));
        for (const b of ODD_INPUTS) validator.plan(planner("lt", variant, a, b, ODD));
      }
    }
  }
});

mhc.registerTests(validator);
layers.registerTests(validator);

validator.test("peak probes and the control kernel", ["software", "nvidia"], () => {
  using owner = new DisposableStack();
  bindControlKernel(gpu, owner);
  for (const { dtype, name, operation, variants } of peaksFor("software")) {
    for (const planner of Object.values(variants)) {
      if (dtype === "f64" || operation === "subgroup-matrix") {
        assert.throws(() => planner(gpu), UnsupportedError, name);
      } else validator.launches(planner);
    }
  }
});

Deno.test("self-test checks compile, or are refused for a missing feature", async () => {
  validator.pose("software");
  const faults = new Map<string, string>();
  for (const name of CHECK_SHADERS) {
    for (const blockSize of BLOCK_SIZES) {
      const shader = checkShader(name, blockSize);
      if (needsOf(name).some((feature) => !gpu.features.has(feature))) {
        await assert.rejects(compileCheck(gpu, shader), UnsupportedError);
        continue;
      }
      await compileCheck(gpu, shader).catch((error) => {
        if (!(error instanceof ShaderError)) throw error;
        faults.set(name, error.message);
      });
    }
  }
  assert.ok(faults.size === 0, [...faults.values()].join("\n\n"));
});

Deno.test("f64 activations are refused before any shader is compiled", async () => {
  using real = (await Validator.open()).gpu;
  const cases = CASES.filter(({ family, dtype }) => family === "activations" && dtype === "f64");
  assert.ok(cases.length > 0);
  for (const planner of cases.flatMap(({ variants }) => Object.values(variants))) {
    assert.throws(() => planner(real), { name: "UnsupportedError", message: /needs f64/ });
  }
});

function* wgslFiles(folder: string): Generator<string> {
  for (const { name, isDirectory } of Deno.readDirSync(`${ROOT}kernels/${folder}`)) {
    if (isDirectory) yield* wgslFiles(`${folder}${name}/`);
    else if (name.endsWith(".wgsl")) yield folder + name;
  }
}

Deno.test("the tests above reached every WGSL file", () => {
  const sources = [...validator.sources];
  const unreached = [...wgslFiles("")].sort().flatMap((path) => {
    if (NEEDS_MATRICES.some((it) => it.test(path))) return [];
    // Composing picks branches, fills in upper-case names, unrolls loops and moves directives.
    const piece = Deno.readTextFileSync(`${ROOT}kernels/${path}`)
      .split(/^#.*|for \(.*\/\/ unrolled|[A-Z][A-Z_\d]+|^(?:enable|requires|diagnostic).*|\}/m)
      .map((piece) => piece.trim())
      .find((piece) => !sources.some((code) => code.includes(piece)));
    return piece ? [[path, piece]] : [];
  });
  console.log(`${sources.length} distinct shaders`);
  assert.deepEqual(unreached.filter(([path]) => !WGPU_ONLY.includes(path)), []);
  assert.deepEqual(unreached.map(([path]) => path), WGPU_ONLY);
});
