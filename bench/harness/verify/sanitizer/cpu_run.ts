import { type HostArray, type Plan, sizeOf, type Window } from "../../../../kernels/runtime/mod.ts";
import { bytesOf, hostArray } from "../../../../kernels/runtime/tensor/dtype.ts";
import { gather } from "../../../../kernels/runtime/tensor/gather.ts";
import { byteSpan, roundUp, toLayout } from "../../../../kernels/runtime/tensor/layout.ts";
import {
  type BufferRange,
  type Launches,
  sanitizeAsync,
  type Sanitized,
  type SanitizedBuffer,
  type SanitizeOptions,
  type Unsanitized,
} from "../../../../wgsl/mod.ts";
import type { AnyCase } from "../../../cases/case.ts";
import type { HostBuffers } from "../../../cases/host_inputs.ts";
import { POISON } from "../judge.ts";

/** A first look, which is all that a large launch gets: its first, last and some seeded workgroups. */
const GLANCE_MS = 200;

/** A launch that a glance shows to fit in this is run whole. */
const WHOLE_MS = 1800;

/** A kernel on its inputs. */
export interface Specimen {
  declared: AnyCase;
  plan: Plan;
  buffers: HostBuffers;
}

/** How one run on the CPU is made. */
export type CpuOptions = SanitizeOptions & { signal?: AbortSignal };

/** A plan's dispatches, over the bytes that the GPU's first launch finds. */
export function launchesOf({ declared, plan, buffers: host }: Specimen): Launches {
  const { dispatches, scratch = {} } = plan.program;
  const buffers: Record<string, SanitizedBuffer> = {};
  // The library's kernels may load whole vectors from the padding that its tensors have.
  const padded = (bytes: Uint8Array): Omit<SanitizedBuffer, "role"> => ({
    bytes,
    size: roundUp(bytes.length, 32),
  });
  for (const name of Object.keys(plan.inputs)) {
    buffers[name] = { role: "input", ...padded(bytesOf(host[name])) };
  }
  for (const [name, layout] of Object.entries(plan.outputs)) {
    const under = declared.overwrites?.[name];
    const bytes = under
      ? bytesOf(host[under])
      : new Uint8Array(roundUp(byteSpan(layout).end, 4)).fill(POISON);
    buffers[name] = { role: "output", ...padded(bytes) };
  }
  for (const [name, size] of Object.entries(scratch)) {
    buffers[name] = { role: "scratch", size: roundUp(size, 32) };
  }
  return {
    buffers,
    dispatches: dispatches.map(
      ({ shader: { code, entryPoint, overrides }, grid, bindings }, index) => {
        const ranges = Object.entries(bindings).map(([name, bound]): [string, BufferRange] => {
          if (!ArrayBuffer.isView(bound)) {
            return [name, { ...bound as Window, buffer: (bound as Window).tensor }];
          }
          const buffer = `(uniform ${index} ${name})`;
          buffers[buffer] = {
            role: "uniform",
            bytes: bytesOf(bound),
            size: roundUp(bound.byteLength, 16),
          };
          return [name, { buffer }];
        });
        return { code, entryPoint, overrides, grid, bindings: Object.fromEntries(ranges) };
      },
    ),
  };
}

/** Runs a launch whole if that takes about 2 s or less, and otherwise a sample of it. */
export async function runQuickly(
  launches: Launches,
  options: CpuOptions & { glanceOnly?: boolean },
): Promise<Sanitized | Unsanitized> {
  const start = performance.now();
  const glance = await sanitizeAsync(launches, { ...options, budgetMs: GLANCE_MS });
  if (!glance.ran || glance.coverage.whole) return glance;
  const { run, total, dispatches } = glance.coverage;
  // A cold compiler makes the glance the slowest part, so the projection is halved.
  const projectedMs = (performance.now() - start) * total / run / 2;
  const sawEnds = dispatches.every((it) => it.run >= Math.min(it.total, 2));
  if (sawEnds && (options.glanceOnly || projectedMs > WHOLE_MS)) return glance;
  return await sanitizeAsync(launches, { ...options, budgetMs: WHOLE_MS });
}

/** Each output as a run left it, in row-major order. */
export function outputsOf({ outputs }: AnyCase, { buffers }: Sanitized): HostArray[] {
  return Object.entries(outputs).map(([name, output]) => {
    const layout = toLayout(output);
    const bytes = buffers[name].read(0, roundUp(byteSpan(layout).end, sizeOf(layout.dtype)));
    return gather(hostArray(layout.dtype, bytes.buffer as ArrayBuffer), layout);
  });
}
