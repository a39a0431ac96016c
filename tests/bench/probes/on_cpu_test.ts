/** The probes' shaders and WGSL's executor were written apart, so each tests the other. */

import assert from "node:assert/strict";
import { InputMaker, referenceInputs } from "../../../bench/cases/host_inputs.ts";
import { randomSource } from "../../../bench/cases/random.ts";
import { peaksFor } from "../../../bench/probes/cases.ts";
import { EXAMS } from "../../../bench/probes/selftest/exams/mod.ts";
import { runExam } from "../../../bench/probes/selftest/run_exam.ts";
import { cellStructOf, pack, structOf, unpack } from "../../../kernels/probes/checks/records.ts";
import {
  type CheckShader,
  checkShader,
  type RunCheck,
  type Value,
} from "../../../kernels/probes/mod.ts";
import { type Limits, numel } from "../../../kernels/runtime/mod.ts";
import {
  type Launches,
  sanitize,
  type SanitizedBuffer,
  type SanitizeOptions,
} from "../../../wgsl/mod.ts";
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

function onCpu(
  { name, code, blockSize, resource }: CheckShader,
  options: SanitizeOptions,
): RunCheck {
  const [input, output, cell] = [
    structOf(code, "Operands"),
    structOf(code, "Results"),
    cellStructOf(code),
  ];
  return (operands, cells = []) => {
    const range = { buffer: "operands", offset: 256, size: operands.length * input.bytes - 512 };
    const bindings = {
      "0:0": { buffer: "operands" },
      "0:1": { buffer: "results" },
      "0:2": resource === "range" ? range : { buffer: "cells" },
    };
    const buffers = runClean(
      {
        dispatches: [{ code, grid: [operands.length / blockSize], bindings }],
        buffers: {
          operands: { role: "input", bytes: pack(input, operands) },
          results: { role: "output", size: operands.length * output.bytes },
          cells: { role: "output", bytes: pack(cell, cells.map((value) => ({ cells: value }))) },
        },
      },
      options,
      name,
    );
    return Promise.resolve({
      results: unpack(output, buffers.results.read()),
      cells: unpack(cell, buffers.cells.read()).map((it) => it.cells as Value),
    });
  };
}

Deno.test("on the CPU every check is clean and right, at any width and order of lanes", async () => {
  const limits = { minSubgroupSize: 4, maxSubgroupSize: 128 } as Limits;
  const faults = [];
  for (const [name, whole] of Object.entries(EXAMS)) {
    if (BEYOND_EXECUTOR.test(name)) continue;
    const shader = checkShader(name, 64);
    const edges = whole.edges && { ...whole.edges, count: Math.min(whole.edges.count, 1024) };
    for (const options of shader.needs.includes("subgroups") ? SUBGROUPS : [{}]) {
      const subject = { shader, run: onCpu(shader, options), exam: { ...whole, edges }, limits };
      const { tally } = await runExam(subject, { batchSize: 256, iterations: 1 }, randomSource(1));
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
      const dispatches = plan.program.dispatches.map(({ shader, grid, bindings }, index) => {
        const ranges = Object.entries(bindings).map(([name, bound]) => {
          if ("tensor" in bound) return [name, { ...bound, buffer: bound.tensor }];
          buffers[name + index] = { role: "uniform", bytes: bytesOf(bound as ArrayBufferView) };
          return [name, { buffer: name + index }];
        });
        return { ...shader, grid, bindings: Object.fromEntries(ranges) };
      });
      const wanted = Array.from(peak.reference(referenceInputs(peak, host)).y);
      for (const options of operation === "subgroup-shuffle" ? SUBGROUPS : [{}]) {
        const { buffer } = runClean({ dispatches, buffers }, options, title).y.read();
        const got = y.dtype === "f32" ? new Float32Array(buffer) : new Int32Array(buffer);
        assert.equal(wanted.findIndex((value, index) => got[index] !== value), -1, title);
      }
    }
  },
);
