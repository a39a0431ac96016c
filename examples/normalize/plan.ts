import { type Gpu, Plan, type Window } from "@kgauge/kgauge/runtime";
import code from "./normalize.wgsl" with { type: "text" };

/** The shader's SIZE. */
const SIZE = 256;

/** Plans y = x / ‖x‖ for `length` f32 values: two dispatches, with scratch memory between. */
export function planNormalize(gpu: Gpu, length: number): Plan {
  const vector = { dtype: "f32", shape: [length] } as const;
  const all = (tensor: string, count: number): Window => ({ tensor, offset: 0, size: 4 * count });
  return new Plan(gpu, {
    label: "normalize",
    inputs: { x: vector },
    outputs: { y: vector },
    build: () => ({
      kernel: "two-pass",
      scratch: { partials: 4 * SIZE },
      dispatches: ["sum_squares", "rescale"].map((entryPoint) => ({
        shader: { label: entryPoint, code, entryPoint, workgroupSize: SIZE },
        grid: [SIZE, 1, 1],
        bindings: { x: all("x", length), partials: all("partials", SIZE), y: all("y", length) },
      })),
    }),
  });
}
