import assert from "node:assert/strict";
import { checkLayoutOf, pack, unpack } from "../../../kernels/probes/checks/records.ts";
import * as probes from "../../../kernels/probes/mod.ts";
import { InputError, ShaderError, UnsupportedError } from "../../../kernels/runtime/mod.ts";
import { gpuTest } from "../../support/gpu.ts";

Deno.test("structs are laid out as WGSL does, and survive packing", () => {
  const { operands: struct } = checkLayoutOf(`
    const BLOCK_SIZE = 64u; const N = 3u; alias Pair = vec2<f32>;
    struct S { a: f16, /* unused: u32, */ b: Pair, c: array<i32, N>, d: u64 }
    @binding(0) @group(0) var<storage> operands: array<S>;
    @binding(1) @group(0) var<storage, read_write> results: array<S>;`);
  assert.deepEqual([struct.members.map(({ offset }) => offset), struct.size], [[0, 8, 16, 32], 40]);
  const rows = [0, 1].map((i) => ({ a: i - 0.5, b: [i, 2], c: [-1, i, 3], d: 2n ** 63n }));
  assert.deepEqual(unpack(struct, pack(struct, rows)), rows);
});

gpuTest("a check gives raw results, and frees its buffers", async (gpu) => {
  const run = await probes.compileCheck(gpu, probes.checkShader("dot-bytes", 64));
  const { results } = await run(Array(64).fill({ a: 0xff02, b: 0x0304 }));
  assert.deepEqual(results, Array(64).fill({ signed_sum: 5, unsigned_sum: 773 }));
  assert.equal(gpu.memory.buffers, 0);
});

gpuTest("a check refuses bad input by name", async (gpu) => {
  assert.throws(() => probes.checkShader("toString"), /no check shader "toString"/);
  assert.throws(() => probes.checkShader("f32", 100), /64, 128, 256/);
  const shader = probes.checkShader("dot-bytes", 64);
  const run = await probes.compileCheck(gpu, shader);
  const lanes = (count: number) => Array(count).fill({ a: 1, b: 2 });
  await assert.rejects(run(lanes(65)), /multiple of 64 up to 65536/);
  await assert.rejects(run([]), InputError);
  await assert.rejects(run(Array(64).fill({ a: 1 })), /b of lane 0 must be a number/);
  await assert.rejects(run(lanes(64), [1]), /takes no cells/);
  await assert.rejects(probes.compileCheck(gpu, { ...shader, code: "nonsense" }), ShaderError);
});

gpuTest("peak probes refuse work that they cannot do", (gpu) => {
  const effort = { workgroups: 4, steps: 32 };
  const refusals: [() => unknown, RegExp][] = [
    [
      () => probes.planInstructionProbe(gpu, { ...effort, instruction: "f8" as never }),
      /choose f32/,
    ],
    [() => probes.planInstructionProbe(gpu, { ...effort, instruction: "f32", steps: 33 }), /of 32/],
    [() => probes.planWorkingSetProbe(gpu, { ...effort, blocks: 3 }), /power of two/],
    [() => probes.planWorkgroupReadProbe(gpu, { ...effort, steps: 2 ** 16, stride: 1 }), /32768/],
    [() => probes.planReadProbe(gpu, { rows: 0 }), /rows must be a positive/],
  ];
  for (const [plan, message] of refusals) assert.throws(plan, message);
  const needsF16 = () => probes.planInstructionProbe(gpu, { ...effort, instruction: "f16" });
  assert.throws(needsF16, UnsupportedError);
}, { without: ["f16"] });
