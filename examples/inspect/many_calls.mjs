// Measures what `kgauge inspect` costs a program. Run it with and without:
//   deno run -A many_calls.mjs [CALLS] [ELEMENTS]
// Twenty kernels take turns on three buffers, in frames of 100 calls, with a wait after each frame.

import process from "node:process";

const [calls = 10_000, elements = 16_384] = process.argv.slice(2).map(Number);
const FORMULAS = [
  ...[
    "a + b",
    "a - b",
    "a * b",
    "max(a, b)",
    "min(a, b)",
    "mix(a, b, 0.25)",
    "abs(a)",
    "max(a, 0.0)",
  ],
  ...["tanh(a)", "sin(a)", "cos(a)", "exp(-abs(a))", "sqrt(abs(a))", "1.0 / (1.0 + exp(-a))"],
  ...["x[n - 1u - i]", "x[i % 128u * (n / 128u) + i / 128u]", "(x[max(i, 1u) - 1u] + a) / 2.0"],
  ...["window(i, 4u)", "window(i, 16u)", "window(i, 32u)"],
];

const device = await (await navigator.gpu.requestAdapter()).requestDevice();
const buffers = [0, 1, 2].map((index) => {
  const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST;
  const buffer = device.createBuffer({ size: 4 * elements, usage });
  device.queue.writeBuffer(
    buffer,
    0,
    Float32Array.from({ length: elements }, (_, i) => Math.sin(i + index)),
  );
  return buffer;
});
const kernels = FORMULAS.map((formula) => {
  const code = `@group(0) @binding(0) var<storage> x: array<f32>;
    @group(0) @binding(1) var<storage> w: array<f32>;
    @group(0) @binding(2) var<storage, read_write> y: array<f32>;
    const n = ${elements}u;
    fn window(i: u32, width: u32) -> f32 {
      var sum = 0.0;
      for (var k = 0u; k < width; k++) { sum += x[(i + k) % n] * w[k]; }
      return sum;
    }
    @compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) {
      let i = id.x;
      if i >= n { return; }
      let a = x[i];
      let b = w[i];
      y[i] = ${formula};
    }`;
  const compute = { module: device.createShaderModule({ code }) };
  const pipeline = device.createComputePipeline({ layout: "auto", compute });
  const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));
  return {
    pipeline,
    group: device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }),
  };
});

async function frame() {
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  for (let call = 0; call < 100; call++) {
    const { pipeline, group } = kernels[call % kernels.length];
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(Math.ceil(elements / 256));
  }
  pass.end();
  device.queue.submit([encoder.finish()]);
  await device.queue.onSubmittedWorkDone();
}

// The first frame compiles the kernels, and has the calls that are checked.
await frame();
const start = performance.now();
for (let done = 0; done < calls; done += 100) await frame();
const each = 1000 * (performance.now() - start) / calls;
console.log(`${each.toFixed(1)} µs a call, ${Math.round(process.memoryUsage().rss / 2 ** 20)} MiB`);
