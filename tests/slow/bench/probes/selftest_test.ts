import assert from "node:assert/strict";
import { randomSource } from "../../../../bench/cases/random.ts";
import { DEFAULT_SETTINGS } from "../../../../bench/probes/mod.ts";
import { CHECKS } from "../../../../bench/probes/selftest/checks.ts";
import { judgeCheck } from "../../../../bench/probes/selftest/run_check.ts";
import { SPECS } from "../../../../bench/probes/selftest/specs/mod.ts";
import {
  checkShader,
  compileCheck,
  type FieldValue,
  type RunCheck,
} from "../../../../kernels/probes/mod.ts";
import { gpuTest, openTestGpu } from "../../../support/gpu.ts";
import { assertCatchesOneLane, miscompiling } from "../../../support/probes.ts";

const SMALL = { ...DEFAULT_SETTINGS, batchSize: 128, blockSize: 64, iterations: 2 };

/** Subgroup matrices need Dawn, and are tested there. */
const RUNNABLE = CHECKS.filter(({ shader, id }) => shader && !id.includes("matrix-subgroup"));

Deno.test("every check fails when one lane of its shader is wrong", async () => {
  using test = miscompiling(await openTestGpu(), SMALL);
  for (const check of RUNNABLE) await assertCatchesOneLane(test, check);
});

function spoil(value: FieldValue) {
  return typeof value === "bigint" ? value ^ 0x55555n : value === 12345 ? 1 : 12345;
}

gpuTest("every result and every kind of cell is judged", async (gpu) => {
  for (const name of new Set(RUNNABLE.map(({ shader }) => shader!))) {
    const shader = checkShader(name, 64);
    const run = await compileCheck(gpu, shader);
    const spec = { ...SPECS[name], edges: undefined };
    const judge = async (replacement: RunCheck) => {
      const subject = { shader, run: replacement, spec, limits: gpu.limits };
      return await judgeCheck(subject, { batchSize: 64, iterations: 1 }, randomSource(1));
    };
    let output!: Awaited<ReturnType<RunCheck>>;
    const first = await judge(async (operands, cells) => output = await run(operands, cells));
    assert(first.fault || !first.tally.reason, `${name}: ${first.tally.reason}`);

    const assertCaught = async (what: string, changes: object) => {
      const { tally, fault } = await judge(() => Promise.resolve({ ...output, ...changes }));
      assert(tally.reason && !fault, `${name} misses a wrong ${what}`);
    };
    const own = output.results[9];
    for (const [field, value] of Object.entries(own)) {
      const spoiled = typeof value === "object"
        ? value.map((entry, index) => value.with(index, spoil(entry)))
        : [spoil(value)];
      for (const it of spoiled) {
        await assertCaught(field, { results: output.results.with(9, { ...own, [field]: it }) });
      }
    }
    for (const [index, cell] of output.cells.slice(0, 8).entries()) {
      await assertCaught("cell", { cells: output.cells.with(index, spoil(cell)) });
    }
  }
});
