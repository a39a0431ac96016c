import { type BoundPlan, type Gpu, Plan, windowOnto } from "../../kernels/runtime/mod.ts";
import code from "./control.wgsl" with { type: "text" };

const WORKGROUP_SIZE = 256;

/** The kernel whose time shows whether the device's clock has moved. */
export function bindControlKernel(gpu: Gpu, owner: DisposableStack): BoundPlan {
  // With few workgroups, the time would jump with how they happen to be shared out.
  const workgroups = gpu.info.software ? 64 : 16_384;
  const sink = owner.use(gpu.zeros([1], "u32"));
  const plan = new Plan(gpu, {
    label: "control",
    inputs: {},
    outputs: { sink },
    build: (operands) => ({
      kernel: "control",
      dispatches: [{
        shader: { label: "control", code, workgroupSize: WORKGROUP_SIZE },
        grid: [workgroups, 1, 1],
        bindings: { sink: windowOnto(operands.sink).window },
      }],
    }),
  });
  return owner.use(plan).bind({ sink });
}
