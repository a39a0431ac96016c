import assert from "node:assert/strict";
import { peaksFor, probes } from "../../../bench/probes/cases.ts";
import { Runner } from "../../../bench/harness/runner.ts";
import { isQuick, kernelsOf } from "../../../bench/harness/selection.ts";
import { firstThatFits, quickShrink } from "../../../bench/probes/peaks/fit.ts";
import { measureMatrixRoof, peakJobs } from "../../../bench/probes/peaks/mod.ts";
import { runJob } from "../../../bench/harness/job.ts";
import { type Instruction, planInstructionProbe } from "../../../kernels/probes/mod.ts";
import { type Gpu, numel, OutOfMemoryError, sizeOf } from "../../../kernels/runtime/mod.ts";
import { gpuTest, lowerLimits } from "../../support/gpu.ts";

gpuTest("every small peak probe gives its reference's answers", async (gpu) => {
  using runner = new Runner(gpu);
  for (const { id, declared, variant } of kernelsOf(peaksFor("software"))) {
    const { status, reason } = await runner.check(declared, variant);
    assert.equal(status, id.includes("subgroup-matrix") ? "bypassed" : "pass", `${id}: ${reason}`);
  }
});

gpuTest("an instruction probe that skips work is caught", async (gpu) => {
  using runner = new Runner(gpu);
  const instructions: Instruction[] = ["f32", "f16", "f64", "i32", "i8", "shuffle"];
  const peaks = peaksFor("software").filter(({ variants }) => "unroll-8" in variants);
  for (const [index, instruction] of instructions.entries()) {
    const declared = peaks[index];
    assert.match(declared.title, new RegExp(instruction.replace("i8", "int8")));
    const descriptor = { instruction, workgroups: 64, steps: 120, launch: { unroll: 8 } };
    const variants = { lazy: (device: Gpu) => planInstructionProbe(device, descriptor) };
    assert.equal(
      (await runner.check({ ...declared, variants }, "lazy")).status,
      "fail",
      instruction,
    );
  }
});

Deno.test("ids are unique, and no probe sized for a GPU counts as quick", () => {
  const ids = kernelsOf(probes.cases).map(({ id }) => id);
  assert.equal(new Set(ids).size, ids.length);
  assert.deepEqual(probes.cases.filter((it) => it.group === "peaks-gpu" && isQuick(it)), []);
});

gpuTest("every probe is right at its smallest size", async (gpu) => {
  using runner = new Runner(gpu);
  for (const declared of peaksFor("software", 64)) {
    if (declared.operation === "subgroup-matrix") continue;
    const { id, status, reason } = await runner.check(declared, Object.keys(declared.variants)[0]);
    assert.equal(status, "pass", `${id}: ${reason}`);
  }
});

Deno.test("a slow device never gets a launch of over 200 ms", async () => {
  for (const [wholeMs, wanted] of [[1, 1], [150, 1], [400, 4], [2000, 16], [10_000, 64]]) {
    const launched: number[] = [];
    const shrink = await quickShrink((it) =>
      Promise.resolve(launched[launched.push(wholeMs / it) - 1])
    );
    assert.equal(shrink, wanted);
    assert(Math.max(...launched, wholeMs / shrink) <= 200);
  }
});

Deno.test("a probe that runs out of memory shrinks, or else is bypassed with the reason", async () => {
  const fitting = (least: number) =>
    firstThatFits(
      "whole",
      1,
      (shrink) =>
        shrink < least
          ? Promise.reject(new OutOfMemoryError("no room"))
          : Promise.resolve({ id: `1/${shrink}`, status: "pass" }),
    );
  assert.deepEqual(await fitting(16), { id: "1/16", status: "pass" });
  assert.deepEqual(await fitting(Infinity), { id: "whole", status: "bypassed", reason: "no room" });
});

gpuTest(
  "under small limits, probes shrink to fit, but a working set keeps its size",
  async (gpu) => {
    using runner = new Runner(gpu, { repeats: 1, endToEnd: false });
    const jobs = peakJobs("gpu", 1);
    const run = async (title: string) => (await runJob(jobs.get(title)![0], runner))[0];
    assert.equal((await run("dispatch")).status, "pass");
    lowerLimits(gpu, { bindingBytes: 2 ** 21 });
    const zeros = gpu.zeros.bind(gpu);
    gpu.zeros = (shape, dtype) => {
      if (numel(shape) * sizeOf(dtype ?? "f32") > 2 ** 23) throw new OutOfMemoryError("no room");
      return zeros(shape, dtype);
    };
    const results = [await run("read"), await run("upload"), await run("reread 4 MiB")];
    assert.deepEqual(results.map(({ id, status }) => [id, status]), [
      ["probes/read/i32/8MiB/vec4", "pass"],
      ["probes/upload/i32/8MiB/tensor", "pass"],
      ["probes/working-set/i32/4MiB,steps=128/vec4", "bypassed"],
    ]);
    assert.equal(await measureMatrixRoof(runner, "f16-f32"), undefined);
  },
  { serial: true },
);
