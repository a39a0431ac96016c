// For `deno run --preload`: makes Dawn the `navigator.gpu` of a program that knows nothing of it.

import { connectToDawn } from "./dawn.ts";

const { webgpu } = await connectToDawn();
Object.defineProperty(navigator, "gpu", { value: webgpu });

// Dawn crashes when it is handed a `Float16Array`, or the shared memory of threaded WebAssembly.
const device = await (await webgpu.requestAdapter())!.requestDevice();
const prototype: GPUQueue = Object.getPrototypeOf(device.queue);
const { writeBuffer } = prototype;
prototype.writeBuffer = function (buffer, offset, data, start = 0, size): undefined {
  const { buffer: memory, byteOffset, BYTES_PER_ELEMENT: unit = 1 } = ArrayBuffer.isView(data)
    ? data as Uint8Array
    : new Uint8Array(data);
  const length = size === undefined ? data.byteLength - start * unit : size * unit;
  const bytes = new Uint8Array(memory, byteOffset + start * unit, length);
  writeBuffer.call(this, buffer, offset, bytes.slice());
};
device.destroy();
