/** The probes' shaders and WGSL's executor were written apart, so each tests the other. */

import assert from "node:assert/strict";
import { InputMaker, referenceInputs } from "../../../bench/cases/host_inputs.ts";
import { randomSource } from "../../../bench/cases/random.ts";
import { peaksFor } from "../../../bench/probes/cases.ts";
import { SPECS } from "../../../bench/probes/selftest/specs/mod.ts";
import { judgeCheck } from "../../../bench/probes/selftest/run_check.ts";
import { needsOf } from "../../../kernels/probes/checks/check_shader.ts";
import { runnerOf } from "../../../kernels/probes/checks/compile_check.ts";
import { checkShader } from "../../../kernels/probes/mod.ts";
import { type Limits, numel, type Shader } from "../../../kernels/runtime/mod.ts";
import { sanitize, type SanitizerInput, type SanitizerOptions } from "../../../wgsl/mod.ts";
import { gpuTest } from "../../support/gpu.ts";

const SUBGROUPS: SanitizerOptions[] = [
  { subgroupSize: 4, laneOrder: "shuffled" },
  { subgroupSize: 32, laneOrder: "reversed" },
  { subgroupSize: 128, laneOrder: "shuffled" },
];

/** These need a device that has subgroup matrices. */
const BEYOND_EXECUTOR = /^matrix-(f16|i8)|^subgroup-matrix$/;

function runClean(input: SanitizerInput, options: SanitizerOptions, name: string) {
  const run = sanitize(input, options);
  assert.deepEqual(run.findings, [], name);
  return run.buffers;
}

function onCpu(shader: Shader, options: SanitizerOptions) {
  return runnerOf(shader, (dispatch, buffers) => {
    const left = runClean(
      { dispatches: [dispatch], buffers: { ...buffers } },
      options,
      shader.label,
    );
    return Promise.resolve({ results: left.results.read(), cells: left.cells.read() });
  });
}

Deno.test("on the CPU every check is clean and right, at any width and order of lanes", async () => {
  const limits = { minSubgroupSize: 4, maxSubgroupSize: 128 } as Limits;
  const faults = [];
  for (const [name, whole] of Object.entries(SPECS)) {
    if (BEYOND_EXECUTOR.test(name)) continue;
    const shader = checkShader(name, 64);
    const edges = whole.edges && { ...whole.edges, count: Math.min(whole.edges.count, 1024) };
    for (const options of needsOf(name).includes("subgroups") ? SUBGROUPS : [{}]) {
      const subject = { shader, run: onCpu(shader, options), spec: { ...whole, edges }, limits };
      const { tally } = await judgeCheck(
        subject,
        { batchSize: 256, iterations: 1 },
        randomSource(1),
      );
      if (tally.reason) faults.push(`${name} ${JSON.stringify(options)}: ${tally.reason}`);
    }
  }
  assert.deepEqual(faults, []);
});

gpuTest(
  "on the CPU every peak probe is clean and right, at any width and order of lanes",
  (gpu) => {
    for (const peak of peaksFor("software", 64)) {
      const { title, operation, outputs: { y }, workingSetBytes = 0 } = peak;
      if (BEYOND_EXECUTOR.test(operation) || workingSetBytes > 2 ** 18) continue;
      using plan = Object.values(peak.variants)[0](gpu);
      const host = new InputMaker(1).buffersOf(peak);
      const buffers = { ...host, y: { size: Math.max(4 * numel(y.shape), 32) } };
      const { dispatches } = plan.program;
      const wanted = Array.from(peak.reference(referenceInputs(peak, host)).y);
      for (const options of operation === "subgroup-shuffle" ? SUBGROUPS : [{}]) {
        const { buffer } = runClean({ dispatches, buffers }, options, title).y.read();
        const got = y.dtype === "f32" ? new Float32Array(buffer) : new Int32Array(buffer);
        assert.equal(wanted.findIndex((value, index) => got[index] !== value), -1, title);
      }
    }
  },
);
