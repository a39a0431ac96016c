import assert from "node:assert/strict";
import { diagnose } from "../../../bench/explain/diagnosis.ts";
import type { Access, KernelCounts, Result } from "../../../bench/results/mod.ts";

const ROOFS = { copyBytesPerSecond: 3e12, flopsPerSecond: 64e12 };
const GPU = { device: { name: "card", software: false }, roofs: ROOFS };
const SOFTWARE = { device: { name: "renderer", software: true }, roofs: ROOFS };

/** It takes 50 µs to copy this much. */
const BYTES = 150e6;

function access(space: Access["space"], transactions: number, ideal: number): Access {
  return {
    line: 1,
    column: 1,
    variable: "v",
    space,
    access: "load",
    requests: 1,
    transactions,
    ideal,
  };
}

function resultOf(
  microseconds: number,
  changes: Partial<KernelCounts>,
  accesses: Access[] = [],
): Result {
  const counts: KernelCounts = {
    ...{ model: { lanes: 32, banks: 32 }, workgroups: 4096, of: 4096, activeShare: 1 },
    ...{ requestedBytes: BYTES, neededBytes: BYTES, flops: 0, matrixFlops: 0, instructions: 1e6 },
    ...{ barriers: 0, workgroupBytes: 0, grid: { workgroups: 4096, invocations: 2 ** 20 } },
    ...changes,
  };
  return { id: "k", status: "pass", medianNs: 1000 * microseconds, counts, accesses };
}

const ONE_WORKGROUP = { of: 1, grid: { workgroups: 1, invocations: 256 } };
const CONFLICTS = [access("workgroup", 32e6, 1e6)];

Deno.test("the sentence names what would take the measured time", () => {
  const eightfold = { requestedBytes: 8 * BYTES };
  const cases: [Result, RegExp][] = [
    [resultOf(55, {}, CONFLICTS), /limited by memory bandwidth, and runs at 91%/],
    [resultOf(1250, { flops: 64e9 }), /limited by arithmetic, and runs at 80%/],
    [resultOf(125, { flops: 64e9, matrixFlops: 64e9 }), /arithmetic, and runs at 80%/],
    [resultOf(3, { neededBytes: 4096 }), /fixed cost of a dispatch/],
    [resultOf(9000, ONE_WORKGROUP), /its grid: 256 invocations in 1 workgroup cannot fill/],
    [resultOf(300, eightfold, [access("storage", BYTES / 4, BYTES / 32)]), /uncoalesced.*`v`/],
    [resultOf(300, eightfold, [access("storage", BYTES / 4, BYTES / 4)]), /lack of reuse/],
    [resultOf(300, eightfold, [access("workgroup", 1e6, 1e6)]), /lack of reuse.*larger tiles/],
    [resultOf(200, { ...eightfold, of: 3e5 }), /starting workgroups/],
    [resultOf(200, {}, CONFLICTS), /bank conflicts: it makes 32.0 times/],
    [resultOf(200, {}, [access("workgroup", 32e6, 32e6)]), /traffic with workgroup memory/],
    [resultOf(200, { instructions: 3e8, activeShare: 0.1 }), /divergence: 10% of its lanes/],
    [resultOf(200, { activeShare: 0.05 }, [access("workgroup", 32e6, 32e6)]), /divergence: 5%/],
    [resultOf(200, { instructions: 3e8 }), /limited by its instructions/],
    [resultOf(630, { of: 2 ** 20 }), /starting workgroups/],
    [resultOf(125, {}), /do not account for its time.*memory bandwidth, explains 40%/],
    [resultOf(2000, { barriers: 9 }, CONFLICTS), /do not account .*bank conflicts.*barriers/],
  ];
  for (const [result, wanted] of cases) assert.match(diagnose(result, GPU)!, wanted);
});

Deno.test("a software renderer's time is left out of it", () => {
  const sentence = (result: Result) => diagnose(result, SOFTWARE)!;
  assert.match(sentence(resultOf(55, {}, CONFLICTS)), /^By the counts alone.*bank conflicts/);
  assert.match(sentence(resultOf(55, ONE_WORKGROUP)), /cannot fill a large GPU/);
  const atomic: Access = { ...access("storage", 1, 1), access: "atomic" };
  assert.match(sentence(resultOf(55, {}, [atomic])), /its atomics in storage may wait/);
  const tiny = { ...ONE_WORKGROUP, neededBytes: 1024, requestedBytes: 1024, instructions: 200 };
  assert.doesNotMatch(sentence(resultOf(55, tiny)), /starting workgroups/);
  assert.match(sentence(resultOf(55, { instructions: 9 })), /fixed cost of a dispatch/);
});
