import assert from "node:assert/strict";
import { compilerOf } from "../../bench/harness/verify/known_faults.ts";
import { Runner } from "../../bench/harness/runner.ts";
import { peaksFor } from "../../bench/probes/cases.ts";
import { MATRIX_TITLES } from "../../bench/probes/peaks/instruction_peaks.ts";
import { measureMatrixRoof } from "../../bench/probes/peaks/mod.ts";
import { DEFAULT_SETTINGS, isKnownFault } from "../../bench/probes/mod.ts";
import { CHECKS, runSelfTest } from "../../bench/probes/selftest/mod.ts";
import { planMatrixProbe } from "../../kernels/probes/mod.ts";
import { MATRIX_TYPES } from "../../kernels/probes/tiles.ts";
import type { Gpu } from "../../kernels/runtime/mod.ts";
import { assertCatchesOneLane, miscompiling } from "../support/probes.ts";
import { openDawnGpu } from "./dawn.ts";

const SMALL = { ...DEFAULT_SETTINGS, batchSize: 256, blockSize: 128, iterations: 1 };
const open = () => openDawnGpu("vulkan", { serial: true });

Deno.test("under Dawn the self-test finds known faults alone, and has subgroup matrices", async () => {
  const { results } = await runSelfTest({ ...SMALL, open });
  assert.deepEqual(results.filter((it) => it.status === "fail" && !isKnownFault(it)), []);
  const onHardware = results.filter(({ id }) => id.includes("matrix-subgroup"));
  assert.deepEqual(onHardware.map(({ status }) => status), ["pass", "pass", "pass"]);
});

Deno.test("the checks of subgroup matrices catch a wrong lane, and a lost tile", async () => {
  using test = miscompiling(await open(), SMALL);
  for (const check of CHECKS.filter(({ id }) => id.includes("matrix-subgroup"))) {
    await assertCatchesOneLane(test, check);
    const lazy = (code: string) => code.replace("var k = 0u; k < SIDE", "var k = K; k < SIDE");
    assert.match((await test.run(check, lazy)).reason!, /^d: with/);
  }
});

Deno.test("the matrix probes are right, and one with the wrong number of steps is caught", async () => {
  using gpu = await open();
  assert.equal(compilerOf(gpu), "Tint");
  using runner = new Runner(gpu);
  for (const types of MATRIX_TYPES) {
    const peak = peaksFor("software", 16).find(({ title }) => title === MATRIX_TITLES[types])!;
    assert.equal((await runner.check(peak, "largest-tile")).status, "pass", types);
    const other = (device: Gpu) => planMatrixProbe(device, { types, workgroups: 1, steps: 8 });
    assert.equal((await runner.check({ ...peak, variants: { other } }, "other")).status, "fail");
  }
  assert((await measureMatrixRoof(runner, "i8-i32"))! > 0);
});
