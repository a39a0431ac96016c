import assert from "node:assert/strict";
import { inspect, type InspectionOptions } from "../../../bench/inspect/mod.ts";

export const X = "@group(0) @binding(0) var<storage> x: array<f32>;";
export const Y = "@group(0) @binding(1) var<storage, read_write> y: array<f32>;";

/** A shader whose body is on its second line, and has the invocation's index in `i`. */
export function shader(declarations: string, body: string) {
  return `${declarations} @compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) { let i = id.x;
    ${body}
  }`;
}

type Resource = GPUBuffer | GPUBindingResource | undefined;

/** A device under inspection, with short ways to use it as a program would. */
export async function program(kernels?: string[]) {
  const device = await (await navigator.gpu.requestAdapter())!.requestDevice();
  const inspection = inspect(device, { kernels });
  device.pushErrorScope("validation");
  const { STORAGE, COPY_DST } = GPUBufferUsage;
  return {
    device,
    buffer(values: number[] | Uint32Array<ArrayBuffer>, usage: number = STORAGE) {
      const data = Array.isArray(values) ? Float32Array.from(values) : values;
      const buffer = device.createBuffer({ size: data.byteLength, usage: usage | COPY_DST });
      device.queue.writeBuffer(buffer, 0, data);
      return buffer;
    },
    /** Gives a function that dispatches the kernel on resources, by binding number. One list is one bind group. */
    kernel(label: string, code: string, constants = {}) {
      const compute = { module: device.createShaderModule({ code }), constants };
      const pipeline = device.createComputePipeline({ label, layout: "auto", compute });
      const groups = new Map<Resource[], GPUBindGroup>();
      return (pass: GPUComputePassEncoder, resources: Resource[], grid: number | GPUBuffer = 1) => {
        const entries = resources.flatMap((it, binding) =>
          it ? { binding, resource: it instanceof GPUBuffer ? { buffer: it } : it } : []
        );
        pass.setPipeline(pipeline);
        const layout = pipeline.getBindGroupLayout(0);
        pass.setBindGroup(
          0,
          groups.getOrInsert(resources, device.createBindGroup({ layout, entries })),
        );
        if (typeof grid === "number") pass.dispatchWorkgroups(grid);
        else pass.dispatchWorkgroupsIndirect(grid, 0);
      };
    },
    submit(record: (pass: GPUComputePassEncoder) => void) {
      const encoder = device.createCommandEncoder();
      const pass = encoder.beginComputePass();
      record(pass);
      pass.end();
      device.queue.submit([encoder.finish()]);
    },
    async finish(options: InspectionOptions & { isValid?: boolean } = {}) {
      const run = await inspection.finish(options);
      const error = await device.popErrorScope();
      assert.equal(error === null, options.isValid ?? true, error?.message);
      device.destroy();
      const summary = Object.fromEntries(run.results.map(({ id, status, findings = [] }) => [
        id.split("/").slice(1, -1).join("/").replace("/main", ""),
        [status, ...findings.map((it) => `${it.severity} ${it.kind} ${it.line}`)].join(", "),
      ]));
      return { ...run, summary };
    },
  };
}
