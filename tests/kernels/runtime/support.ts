import { type Gpu, Plan, type Shader, type Tensor, windowOnto } from "../../../kernels/mod.ts";

/** A plan that runs `body` for each index `i` of `x`, with `x` and `y` bound as words. */
export function planOf(
  gpu: Gpu,
  [x, y]: readonly Tensor[],
  body: string,
  { library = "", ...changes }: Partial<Shader> & { library?: string } = {},
) {
  const code = `${library}
    @group(0) @binding(0) var<storage> x: array<u32>;
    @group(0) @binding(1) var<storage, read_write> y: array<u32>;
    @compute @workgroup_size(64)
    fn main(@builtin(global_invocation_id) id: vec3u) {
      let i = id.x;
      if i < ${x.numel}u { ${body} }
    }`;
  return new Plan(gpu, {
    label: "custom",
    inputs: { x },
    outputs: { y },
    build: (operands) => ({
      kernel: "custom",
      dispatches: [{
        shader: { label: "custom", code, ...changes },
        grid: [Math.ceil(x.numel / 64), 1, 1],
        bindings: { x: windowOnto(operands.x).window, y: windowOnto(operands.y).window },
      }],
    }),
  });
}
