import type { Case } from "../../bench/harness/mod.ts";
import { type Gpu, Plan, windowOnto } from "../../kernels/mod.ts";

const X = { dtype: "f32", shape: [10, 10] } as const;

const KEPT = "@group(0) @binding(2) var<storage, read_write> kept: array<array<f32, 3>>;";

/** The input of `doubling`, drawn from the seed instead. */
export const RANDOM_INPUTS = { inputs: { x: X } };

/**
 * A case whose answer is 2x, for x from 0 to 99. Each variant is a statement about `i`, and may use
 * the scratch memory `kept[i]`, of three f32 values.
 */
export function doubling(bodies: Record<string, string>, changes: Partial<Case> = {}): Case {
  const planOf = (gpu: Gpu, body: string) => {
    // In a race, only kernels that cannot write x share their tensors.
    const access = /\bx\[[^\]]*\] [-+*]?= /.test(body) ? "read_write" : "read";
    const code = `
      @group(0) @binding(0) var<storage, ${access}> x: array<f32>;
      @group(0) @binding(1) var<storage, read_write> y: array<f32>;
      ${body.includes("kept") ? KEPT : ""}
      @compute @workgroup_size(100)
      fn main(@builtin(local_invocation_index) i: u32) { ${body} }`;
    return new Plan(gpu, {
      label: "double",
      inputs: { x: X },
      outputs: { y: X },
      build: ({ x, y }) => ({
        kernel: "double",
        scratch: body.includes("kept") ? { kept: 1200 } : undefined,
        dispatches: [{
          shader: { label: "double", code, workgroupSize: 100 },
          grid: [1, 1, 1],
          bindings: {
            x: windowOnto(x).window,
            y: windowOnto(y).window,
            kept: { tensor: "kept", offset: 0, size: 1200 },
          },
        }],
      }),
    });
  };
  return {
    family: "demo",
    operation: "double",
    dtype: "f32",
    name: "10x10",
    inputs: { x: { ...X, fill: () => Float32Array.from({ length: 100 }, (_, index) => index) } },
    outputs: { y: X },
    reference: ({ x }, rows) => ({
      y: Array.from(x.values, (value) => 2 * value)
        .filter((_, index) => rows?.includes(Math.floor(index / 10)) ?? true),
    }),
    flops: 100,
    variants: Object.fromEntries(
      Object.entries(bodies).map(([name, body]) => [name, (gpu: Gpu) => planOf(gpu, body)]),
    ),
    ...changes,
  };
}

/** The statement that is right. */
export const RIGHT = "y[i] = 2.0 * x[i];";
