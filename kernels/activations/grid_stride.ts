import { sizeOf } from "../runtime/tensor/dtype.ts";
import {
  alignsInUnits,
  CHUNK_BYTES,
  CHUNK_SNIPPET,
  denseDispatches,
} from "../runtime/elementwise/dense.ts";
import type { ElementFunction } from "../runtime/elementwise/element_function.ts";
import { elementwiseProgram } from "../runtime/elementwise/elementwise_program.ts";
import { mergeDimensions } from "../runtime/elementwise/merge_dimensions.ts";
import type { Gpu } from "../runtime/tensor/gpu.ts";
import { chooseLaunch, type Launch } from "../runtime/device/launch.ts";
import type { Operand, Program } from "../runtime/plan/program.ts";
import basic from "./wgsl/basic.wgsl" with { type: "text" };
import float4 from "./wgsl/float4.wgsl" with { type: "text" };

/** lavapipe silently ends an invocation's loops after 65,535 iterations. */
const MOST_ITERATIONS = 32_768;

/** The `basic` or `float4` kernel. Layouts that they cannot walk go to the strided kernels. */
export function gridStrideProgram(
  gpu: Gpu,
  variant: "basic" | "float4",
  apply: ElementFunction,
  x: Operand,
  y: Operand,
  overrides?: Launch,
): Program {
  const tunable = chooseLaunch(gpu, {
    key: `activations/${apply.label}/${x.dtype}/${variant}`,
    launch: { workgroupSize: 256, workgroups: 64 },
    space: { workgroupSize: [64, 128, 256, 512], workgroups: [64, 256, 1024, 4096, 16384] },
  }, overrides);
  const unitBytes = variant === "float4" ? CHUNK_BYTES : Math.max(sizeOf(x.dtype), 4);
  const operands = mergeDimensions([x, y]);
  if (y.shape.includes(0) || !alignsInUnits(operands, unitBytes)) {
    return { ...elementwiseProgram(gpu, apply, [x], y), tunable: undefined };
  }
  const { workgroupSize, workgroups } = tunable.launch;
  const dispatches = denseDispatches(gpu, apply, operands, {
    name: variant,
    code: variant === "float4" ? `${CHUNK_SNIPPET}\n${float4}` : basic,
    unitBytes,
    constants: { WORKGROUP_SIZE: workgroupSize },
    unitsPerDispatch: workgroupSize * workgroups * MOST_ITERATIONS,
    // No binding has this many units, and more invocations would overflow their u32 index.
    workgroups: () => Math.min(workgroups, Math.ceil(2 ** 30 / workgroupSize)),
  });
  const covering = Math.ceil(operands[0].shape[0] * sizeOf(x.dtype) / unitBytes);
  return { kernel: variant, dispatches, tunable: { ...tunable, covering } };
}
