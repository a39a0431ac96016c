import assert from "node:assert/strict";
import { ACTIVATION_OPERATIONS } from "../../../bench/activations/operations.ts";
import { Fixtures } from "../../../bench/harness/verify/fixtures.ts";
import { caseOf } from "../../../bench/cases/operation.ts";
import { createRotation } from "../../../bench/harness/time/rotation.ts";
import type { Gpu } from "../../../kernels/mod.ts";
import { gpuTest } from "../../support/gpu.ts";
import { EVICT } from "./simulated.ts";

const SWEEP = 2 ** 20;
const COLD = { bytes: SWEEP, evictor: () => Promise.resolve(EVICT) };

async function rotationOf(gpu: Gpu, length: number, cold?: typeof COLD, alternates = false) {
  const declared = caseOf(ACTIVATION_OPERATIONS.relu, [length], "f32");
  const fixture = await new Fixtures(gpu, 1).of(declared, []);
  const sources = alternates ? [fixture, fixture.companions().other!] : [fixture];
  return await createRotation(declared, { sources, cold }, new DisposableStack());
}

/** The fewest launches from one use of something to the next. */
function reuseDistance(cycle: unknown[]) {
  const twice = [...cycle, ...cycle];
  return Math.min(...cycle.map((it, index) => twice.indexOf(it, index + 1) - index));
}

for (const alternates of [false, true]) {
  gpuTest(
    `cold, alternating=${alternates}: a sweep passes before a tensor's next use`,
    async (gpu) => {
      for (const parts of [1, 4, 5]) {
        const { turns, shared } = await rotationOf(
          gpu,
          Math.ceil(SWEEP / 8 / parts),
          COLD,
          alternates,
        );
        for (const name of ["x", "y"]) {
          assert.ok(reuseDistance(turns.map((it) => it.tensors[name])) > parts);
        }
        assert.deepEqual([shared.cache, shared.preparation], ["cold", []]);
      }
    },
  );

  gpuTest(
    `cold, alternating=${alternates}: small tensors are evicted, and used once a pass`,
    async (gpu) => {
      const { turns, shared } = await rotationOf(gpu, 16, COLD, alternates);
      assert.deepEqual([shared.preparation, shared.mostLaunches], [[EVICT], 256]);
      for (const name of ["x", "y"]) {
        assert.ok(reuseDistance(turns.map((it) => it.tensors[name])) >= 256);
      }
    },
  );
}

gpuTest("warm: one set of tensors serves every launch", async (gpu) => {
  const { turns, shared } = await rotationOf(gpu, 16);
  assert.deepEqual([shared.cache, shared.preparation, turns.length], ["warm", [], 1]);
});

gpuTest("alternating, no launch has the inputs of the last one, or of its outputs", async (gpu) => {
  for (const cold of [undefined, COLD]) {
    const { turns } = await rotationOf(gpu, SWEEP / 32, cold, true);
    const twice = [...turns, ...turns];
    turns.forEach(({ source, target }, index) => {
      const later = twice.slice(index + 1);
      assert.notEqual(later[0].source, source);
      assert.notEqual(later.find((it) => it.target === target)!.source, source);
    });
  }
});

gpuTest("on a serial Gpu, all dispatches share a writable buffer, so none overlap", (gpu) => {
  const create = gpu.device.createBindGroup.bind(gpu.device);
  const bound: Set<GPUBuffer>[] = [];
  gpu.device.createBindGroup = (descriptor) => {
    bound.push(new Set(descriptor.entries.map((it) => (it.resource as GPUBufferBinding).buffer)));
    return create(descriptor);
  };
  for (const length of [16, 32]) {
    caseOf(ACTIVATION_OPERATIONS.relu, [length], "f32").variants.tuned(gpu)
      .bind({ x: gpu.zeros([length]), y: gpu.zeros([length]) });
  }
  assert.equal(bound[0].intersection(bound.at(-1)!).size, 1);
}, { serial: true });
