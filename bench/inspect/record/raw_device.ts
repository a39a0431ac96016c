import { MAP_FOR_READING, USAGE } from "../../../kernels/runtime/device/flags.ts";

const METHODS = [
  "createBindGroup",
  "createBindGroupLayout",
  "createBuffer",
  "createCommandEncoder",
  "createComputePipeline",
  "createPipelineLayout",
  "createShaderModule",
] as const;

/** A device's methods as they were before it was recorded, for the recorder's own work. */
export type RawDevice =
  & Pick<GPUDevice, typeof METHODS[number] | "limits">
  & Pick<GPUQueue, "submit" | "writeBuffer">;

export function rawDeviceOf(device: GPUDevice): RawDevice {
  const { queue, limits } = device;
  return {
    ...Object.fromEntries(METHODS.map((name) => [name, device[name].bind(device)])),
    limits,
    submit: queue.submit.bind(queue),
    writeBuffer: queue.writeBuffer.bind(queue),
  } as RawDevice;
}

/** A buffer to copy into, and then to `readBack`. */
export function createStaging(device: RawDevice, size: number): GPUBuffer {
  return device.createBuffer({ label: "kgauge", size, usage: USAGE.MAP_READ | USAGE.COPY_DST });
}

/** Gives a staging buffer's first bytes: by default, all. */
export async function readBack(staging: GPUBuffer, size = staging.size): Promise<Uint8Array> {
  await staging.mapAsync(MAP_FOR_READING, 0, size);
  const bytes = new Uint8Array(staging.getMappedRange(0, size)).slice();
  staging.unmap();
  return bytes;
}
