import assert from "node:assert/strict";
import { fillWords, fingerprints } from "../../../bench/harness/verify/words.ts";
import { gpuTest, lowerLimits } from "../../support/gpu.ts";

gpuTest("a fingerprint changes with any byte, or a swap, across bindings", async (gpu) => {
  lowerLimits(gpu, { bindingBytes: 20_000 });
  const bytes = Uint8Array.from({ length: 50_003 }, (_, index) => index % 251);
  const changed = [0, 16_384, 19_967, 19_968, 50_002].map((at) => bytes.with(at, bytes[at] ^ 128));
  const swapped = bytes.slice().copyWithin(0, 4, 8);
  swapped.set(bytes.subarray(0, 4), 4);
  const arrays = [bytes, bytes.slice(), ...changed, swapped];
  const prints = await fingerprints(gpu, arrays.map((it) => [gpu.tensor(it)]));
  assert.equal(prints[0], prints[1]);
  assert.equal(new Set(prints).size, arrays.length - 1);
});

gpuTest("filling reaches every word, across bindings", async (gpu) => {
  lowerLimits(gpu, { bindingBytes: 20_000 });
  const tensor = gpu.zeros([12_345], "u32");
  fillWords(gpu, [tensor], 7, 0x9e3779b1);
  const wanted = Uint32Array.from({ length: 12_345 }, (_, at) => 7 + Math.imul(at, 0x9e3779b1));
  assert.deepEqual(await tensor.read(), wanted);
});

gpuTest("a device that runs nothing gives no fingerprint", async (gpu) => {
  const create = gpu.device.createCommandEncoder.bind(gpu.device);
  gpu.device.createCommandEncoder = () => {
    const encoder = create();
    const begin = encoder.beginComputePass.bind(encoder);
    encoder.beginComputePass = () => Object.assign(begin(), { dispatchWorkgroups() {} });
    return encoder;
  };
  await assert.rejects(fingerprints(gpu, [[gpu.zeros([4])]]), /checksum/);
});
