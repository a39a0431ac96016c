import assert from "node:assert/strict";
import { sanitize } from "../../wgsl/mod.ts";

/** Runs a shader on the CPU and on the GPU. It reads x at binding 0, and writes y at binding 1. */
export async function onBoth(
  device: GPUDevice,
  code: string,
  x: Uint8Array<ArrayBuffer>,
  size: number,
  workgroups = 1,
) {
  const bindings = { x, y: new Uint8Array(size) };
  const { buffers, findings } = sanitize({
    dispatches: [{ shader: { label: "test", code }, grid: [workgroups, 1, 1], bindings }],
  });
  assert.deepEqual(findings, [], code);

  const { STORAGE, COPY_DST, COPY_SRC, MAP_READ } = GPUBufferUsage;
  device.pushErrorScope("validation");
  const input = device.createBuffer({ size: x.length, usage: STORAGE | COPY_DST });
  const output = device.createBuffer({ size, usage: STORAGE | COPY_SRC });
  const staging = device.createBuffer({ size, usage: MAP_READ | COPY_DST });
  device.queue.writeBuffer(input, 0, x);
  const module = device.createShaderModule({ code });
  const pipeline = device.createComputePipeline({ layout: "auto", compute: { module } });
  const entries = [input, output].map((buffer, binding) => ({ binding, resource: { buffer } }));
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(workgroups);
  pass.end();
  encoder.copyBufferToBuffer(output, 0, staging, 0, size);
  device.queue.submit([encoder.finish()]);
  const error = await device.popErrorScope();
  assert.ok(!error, `${error?.message}\n${code}`);
  await staging.mapAsync(GPUMapMode.READ);
  const gpu = staging.getMappedRange().slice(0);
  for (const buffer of [input, output, staging]) buffer.destroy();
  return { cpu: buffers.y.read().buffer, gpu };
}
