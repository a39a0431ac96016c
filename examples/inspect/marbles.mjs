// Rolls 4096 marbles across a floor for 600 frames. Friction slows each one, until it stops.

const count = 4096;
const code = `@group(0) @binding(0) var<storage, read_write> velocity: array<vec2f>;
@group(0) @binding(1) var<storage, read_write> position: array<vec2f>;

@compute @workgroup_size(256)
fn friction(@builtin(global_invocation_id) id: vec3u) {
  let v = velocity[id.x];
  velocity[id.x] = normalize(v) * max(length(v) - 0.01, 0.0);
}

@compute @workgroup_size(256)
fn roll(@builtin(global_invocation_id) id: vec3u) {
  position[id.x] += velocity[id.x] / 60.0;
}`;

const device = await (await navigator.gpu.requestAdapter()).requestDevice();
const { STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
const [velocity, position] = [COPY_DST, COPY_SRC]
  .map((usage) => device.createBuffer({ size: 8 * count, usage: STORAGE | usage }));
const speeds = Float32Array.from({ length: 2 * count }, (_, i) => 3.52 + (i >> 1) % 7 / 10);
device.queue.writeBuffer(velocity, 0, speeds);

const module = device.createShaderModule({ label: "marbles", code });
const kernels = Object.entries({ friction: [velocity], roll: [velocity, position] })
  .map(([entryPoint, buffers]) => {
    const compute = { module, entryPoint };
    const pipeline = device.createComputePipeline({ layout: "auto", compute });
    const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));
    const layout = pipeline.getBindGroupLayout(0);
    return { pipeline, group: device.createBindGroup({ layout, entries }) };
  });

const encoder = device.createCommandEncoder();
const pass = encoder.beginComputePass();
for (let frame = 0; frame < 600; frame++) {
  for (const { pipeline, group } of kernels) {
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(count / 256);
  }
}
pass.end();
const result = device.createBuffer({ size: 8, usage: MAP_READ | COPY_DST });
encoder.copyBufferToBuffer(position, 0, result, 0, 8);
device.queue.submit([encoder.finish()]);
await result.mapAsync(GPUMapMode.READ);
const [x, y] = new Float32Array(result.getMappedRange());
console.log(`The first marble stops at ${x.toFixed(1)}, ${y.toFixed(1)}`);
