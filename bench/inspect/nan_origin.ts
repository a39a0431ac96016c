// Blames the kernels that made NaNs, and not those that only passed them on.

import { reflect } from "../../wgsl/read/reflect.ts";
import type { Finding } from "../results/results.ts";
import { checkCall, KERNEL_STEPS } from "./check_call.ts";
import type { InspectedKernel } from "./kernels.ts";
import type { CallData, NanEntry } from "./recording.ts";
import { floatsOfFormat, holdsNan, scalarAt } from "./scalars.ts";

/** The buffers and textures that held a NaN when a call began. Engines keep one in a uniform on purpose. */
function nanInputsOf({ shader }: InspectedKernel, { bindings, before }: CallData): string[] {
  return reflect(shader.code).entryPoint(shader.entryPoint).variables.filter(({ name, layout }) => {
    const bound = bindings[name];
    const typeAt = "format" in bound
      ? () => floatsOfFormat(bound.format)
      : (offset: number) => scalarAt(layout, offset);
    return name in before && holdsNan(before[name], typeAt);
  }).map(({ name }) => name);
}

/** What to say of a call that wrote a NaN. Nothing, if it passed on an earlier kernel's. */
async function findingsOf(
  kernel: InspectedKernel,
  { call, order, mayBeOld, inputs: kept }: NanEntry,
  signal?: AbortSignal,
): Promise<Finding[]> {
  const recorded = kernel.recordedCalls().find((it) => it.call === call);
  const caller = recorded?.caller ?? kernel.caller;
  const base = { kind: "non-finite", severity: "warning", file: kernel.name, caller } as const;
  const inputs = kept ?? (recorded && { ...recorded, after: undefined });
  if (!inputs) {
    const message = `call ${call} writes the program's first NaN; its inputs could not be kept, ` +
      "so it may have read one";
    return order === 0 ? [{ ...base, message }] : [];
  }
  const options = { stepBudget: KERNEL_STEPS, nonFinite: true, signal };
  const { findings, read } = await checkCall(kernel, inputs, options);
  const made = findings.find(({ kind }) => kind === "non-finite" || kind === "undefined-value");
  // A call that was recorded has had its errors reported.
  const errors = findings.filter(({ severity }) => severity === "error" && !recorded)
    .map((it) => ({ ...it, caller }));
  const held = nanInputsOf(kernel, inputs).filter((name) => read?.includes(name) ?? true);
  // A pool's buffers may hold old NaNs that nothing reads, which must not hide the first new one.
  if (held.length === 0 || made && order === 0) {
    const cause = made
      ? `: ${made.message}`
      : ", and its inputs hold none. The CPU's run did not make it, so suspect a built-in's " +
        "overflow on this GPU, or a workgroup that was not sampled" +
        (mayBeOld ? ". An upload or a copy to its outputs may also have put it there" : "");
    return [...errors, { ...made, ...base, message: `call ${call} writes a NaN${cause}` }];
  }
  const message = `call ${call} is the first to write a NaN, but ${held[0]} already held one, ` +
    "which no watched kernel made";
  return order > 0 ? errors : [...errors, { ...base, severity: "note", message }];
}

/** The findings of a kernel's first call that wrote a NaN, if it has one. */
export async function nanFindings(
  kernel: InspectedKernel,
  signal?: AbortSignal,
): Promise<Finding[]> {
  for (const report of kernel.nanReports()) {
    const findings = await findingsOf(kernel, report, signal);
    if (findings.length > 0) return findings;
  }
  return [];
}
