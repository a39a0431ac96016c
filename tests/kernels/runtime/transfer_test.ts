import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { gpuTest } from "../../support/gpu.ts";

const MEBIBYTE = 2 ** 20;

function assertSameBytes(got: Uint8Array, want: Uint8Array) {
  assert.equal(got.length, want.length);
  assert.equal(Buffer.compare(got, want), 0);
}

gpuTest("large reads are right from any byte, at once, and through reused buffers", async (gpu) => {
  const data = new Uint8Array(37 * MEBIBYTE + 3).map((_, i) => i % 251);
  const x = gpu.tensor(data);
  const spans = [[0, data.length], [3, 16 * MEBIBYTE + 1], [2 * MEBIBYTE - 1, 19 * MEBIBYTE + 2]];
  const readAll = () =>
    Promise.all(spans.map(async ([start, end]) => {
      assertSameBytes(await x.slice(0, start, end).read(), data.subarray(start, end));
    }));
  const before = gpu.memory;
  await readAll();
  x.write(data.reverse());
  await readAll();
  assert.deepEqual(gpu.memory, before);

  gpu.device.createBuffer = () => assert.fail("a spare buffer was not reused");
  assertSameBytes(await x.read(), data);
});

gpuTest("small reads of any length reuse buffers too, several at once", async (gpu) => {
  const data = new Uint8Array(70_000).map((_, i) => i % 251);
  const x = gpu.tensor(data);
  const readAll = (spans: number[][]) =>
    Promise.all(spans.map(async ([start, end]) => {
      assertSameBytes(await x.slice(0, start, end).read(), data.subarray(start, end));
    }));
  await readAll([[0, 1], [5, 9], [0, data.length]]);
  gpu.device.createBuffer = () => assert.fail("a spare buffer was not reused");
  await readAll([[4, 65_540], [69_997, 70_000]]);
});

gpuTest("a read goes into the caller's array, of the right type and length alone", async (gpu) => {
  const x = gpu.tensor(Float32Array.of(1, 2, 3, 4), [2, 2]);
  const whole = new Float32Array(6).fill(9);
  const into = whole.subarray(1, 5);
  assert.equal(await x.read({ into }), into);
  assert.deepEqual([...whole], [9, 1, 2, 3, 4, 9]);
  assert.equal(await x.transpose().read({ into }), into);
  assert.deepEqual([...whole], [9, 1, 3, 2, 4, 9]);
  await assert.rejects(x.read({ into: whole }), { name: "InputError", message: /holds 4.*has 6/ });
  await assert.rejects(x.read({ into: new Int32Array(4) as never }), /must be a Float32Array/);
});
