// What it means when a GPU and the CPU's run of the same kernel disagree.

import { type Gpu, type HostArray, type Plan, sizeOf } from "../../../../kernels/runtime/mod.ts";
import { isContiguous, toLayout } from "../../../../kernels/runtime/tensor/layout.ts";
import { faultsMetBy } from "../../../../wgsl/check/known_faults.ts";
import type { GpuContents } from "../../../../wgsl/compare.ts";
import type { Answers, AnyCase } from "../../../cases/case.ts";
import { resolveTolerance } from "../../../cases/tolerance.ts";
import { placed } from "../../../explain/explanation.ts";
import type { Finding } from "../../../results/results.ts";
import { compilerOf } from "../known_faults.ts";

const RIGHT_ON_CPU = "the same shader is right on the CPU, and nothing was found in it";

/** For a kernel that only the GPU gets wrong: the known faults that it meets, or what is left to say. */
export function compilerFindings(gpu: Gpu, plan: Plan): Finding[] {
  const compiler = compilerOf(gpu);
  const found = { kind: "compiler-fault", severity: "error" } as const;
  const known = plan.program.dispatches.flatMap((dispatch) =>
    faultsMetBy(dispatch.shader.code, compiler).map(({ fault, ...place }) => ({
      ...found,
      message: `${RIGHT_ON_CPU}. The likely cause is a known fault of the compiler, ${compiler}: ` +
        `${fault.symptom} (${fault.upstream[compiler!]}). To avoid it, ${fault.wayRound}`,
      ...placed(dispatch, place),
    }))
  );
  const message = `${RIGHT_ON_CPU}. Either the ` +
    "compiler or the driver is at fault, or it needs more accuracy than WGSL promises" +
    (gpu.info.software ? ". lavapipe ends an invocation's loops after 65,535 turns in all" : "");
  return known.length > 0 ? known : [{ ...found, message, file: plan.label }];
}

/** The GPU's contiguous outputs, to compare with the CPU's. Two right ones may be two tolerances apart. */
export function gpuContents(
  { outputs }: AnyCase,
  results: readonly HostArray[],
  answers?: Answers,
): Record<string, GpuContents> {
  const contents: Record<string, GpuContents> = {};
  for (const [position, [name, output]] of Object.entries(outputs).entries()) {
    const layout = toLayout(output);
    if (!isContiguous(layout)) continue;
    const { atol, rtol } = resolveTolerance(output.tolerance, answers?.[name] ?? []);
    const offset = layout.offset * sizeOf(layout.dtype);
    const packed = output.struct ? undefined : output.dtype;
    contents[name] = { bytes: results[position], offset, packed, atol: 2 * atol, rtol: 2 * rtol };
  }
  return contents;
}
