// For `deno run --preload`: makes Dawn the `navigator.gpu` of a program that knows nothing of it.

import { bytesTaken } from "../../bench/inspect/record/wrap.ts";
import { connectToDawn } from "./dawn.ts";

const { webgpu } = await connectToDawn();
Object.defineProperty(navigator, "gpu", { value: webgpu });

// Dawn crashes when it is handed a `Float16Array`, or the shared memory of threaded WebAssembly.
const device = await (await webgpu.requestAdapter())!.requestDevice();
const prototype: GPUQueue = Object.getPrototypeOf(device.queue);
const { writeBuffer } = prototype;
prototype.writeBuffer = function (buffer, offset, data, from, count): undefined {
  writeBuffer.call(this, buffer, offset, bytesTaken(data, from, count).slice());
};
device.destroy();
