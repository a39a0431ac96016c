/** The probes' shaders and WGSL's executor were written apart, so each tests the other. */

import assert from "node:assert/strict";
import { InputMaker, referenceInputs } from "../../../bench/cases/host_inputs.ts";
import { randomSource } from "../../../bench/cases/random.ts";
import { peaksFor } from "../../../bench/probes/cases.ts";
import { SPECS } from "../../../bench/probes/selftest/specs/mod.ts";
import { judgeCheck } from "../../../bench/probes/selftest/judge_check.ts";
import { needsOf } from "../../../kernels/probes/checks/check_shader.ts";
import { runnerOf } from "../../../kernels/probes/checks/compile_check.ts";
import { checkShader } from "../../../kernels/probes/mod.ts";
import { type Dispatch, type Limits, numel, type Shader } from "../../../kernels/runtime/mod.ts";
import {
  type Launches,
  sanitize,
  type SanitizedBuffer,
  type SanitizeOptions,
} from "../../../wgsl/mod.ts";
import { interfaceOf } from "../../../wgsl/read/shader_interface.ts";
import { gpuTest } from "../../support/gpu.ts";

const SUBGROUPS: SanitizeOptions[] = [
  { subgroupSize: 4, laneOrder: "shuffled" },
  { subgroupSize: 32, laneOrder: "reversed" },
  { subgroupSize: 128, laneOrder: "shuffled" },
];

/** The executor has neither textures nor subgroup matrices. */
const BEYOND_EXECUTOR = /^texture-|^matrix-(f16|i8)|^subgroup-matrix$/;

function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView) {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

function runClean(launches: Launches, options: SanitizeOptions, name: string) {
  const run = sanitize(launches, options);
  assert(run.ran, `${name}: ${run.ran || run.reason}`);
  assert.deepEqual(run.findings, [], name);
  return run.buffers;
}

/** A dispatch as the sanitizer takes it, with a buffer added for each uniform. */
function launchOf({ shader, grid, bindings }: Dispatch, buffers: Record<string, SanitizedBuffer>) {
  const ranges = interfaceOf(shader).variables.map(({ name }) => {
    const bound = bindings[name];
    if ("tensor" in bound) return [name, { ...bound, buffer: bound.tensor }];
    buffers[`(${name})`] = { role: "uniform", bytes: bytesOf(bound as ArrayBufferView) };
    return [name, { buffer: `(${name})` }];
  });
  return { ...shader, grid, bindings: Object.fromEntries(ranges) };
}

function onCpu(shader: Shader, options: SanitizeOptions) {
  return runnerOf(shader, (dispatch, { operands, results, cells }) => {
    const buffers: Record<string, SanitizedBuffer> = {
      operands: { role: "input", bytes: operands },
      results: { role: "output", size: results.length },
      cells: { role: "output", bytes: cells },
    };
    const dispatches = [launchOf(dispatch, buffers)];
    const left = runClean({ dispatches, buffers }, options, shader.label);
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
      const { title, operation, inputs, outputs: { y }, workingSetBytes = 0 } = peak;
      if (BEYOND_EXECUTOR.test(operation) || workingSetBytes > 2 ** 18) continue;
      using plan = Object.values(peak.variants)[0](gpu);
      const host = new InputMaker(1).buffersOf(peak);
      const buffers: Record<string, SanitizedBuffer> = {
        y: { role: "output", size: Math.max(4 * numel(y.shape), 32) },
      };
      if (inputs.x) buffers.x = { role: "input", bytes: bytesOf(host.x) };
      const dispatches = plan.program.dispatches.map((it) => launchOf(it, buffers));
      const wanted = Array.from(peak.reference(referenceInputs(peak, host)).y);
      for (const options of operation === "subgroup-shuffle" ? SUBGROUPS : [{}]) {
        const { buffer } = runClean({ dispatches, buffers }, options, title).y.read();
        const got = y.dtype === "f32" ? new Float32Array(buffer) : new Int32Array(buffer);
        assert.equal(wanted.findIndex((value, index) => got[index] !== value), -1, title);
      }
    }
  },
);
