import { reflect } from "../../wgsl/read/reflect.ts";
import type { Finding } from "../results/results.ts";
import { type CallCheckOptions, checkCall } from "./check_call.ts";
import { type InspectedKernel, nameOf } from "./kernels.ts";
import type { CallData, NanEntry, Recording } from "./recording.ts";
import { holdsNan } from "./scalars.ts";

/** The storage variables that held a NaN when a call began. Engines keep one in a uniform on purpose. */
function nanInputsOf({ shader }: InspectedKernel, { before }: CallData): string[] {
  return reflect(shader.code).entryPoint(shader.entryPoint).variables
    .filter(({ name, layout }) => name in before && holdsNan(layout, before[name]))
    .map(({ name }) => name);
}

/** What to say of a call that wrote a NaN. Nothing, if it passed on an earlier kernel's. */
async function findingOf(
  kernel: InspectedKernel,
  { call, order, inputs }: NanEntry,
  options: CallCheckOptions,
): Promise<Finding | undefined> {
  const base = {
    kind: "non-finite",
    severity: "warning",
    file: nameOf(kernel),
    caller: kernel.caller,
  } as const;
  if (!inputs) {
    const message = `call ${call} writes the program's first NaN; its inputs could not be kept, ` +
      "so it may have read one";
    return order === 0 ? { ...base, message } : undefined;
  }
  const report = await checkCall(kernel, inputs, { ...options, nonFinite: true });
  const run = typeof report === "string" ? undefined : report;
  const made = run?.findings.find(({ kind }) =>
    kind === "non-finite" || kind === "undefined-value"
  );
  const tainted = nanInputsOf(kernel, inputs).filter((name) => run?.read.includes(name) ?? true);
  // A pool's buffers may hold old NaNs that nothing reads, which must not hide the first new one.
  if (tainted.length === 0 || made && order === 0) {
    const where = made
      ? `: ${made.message}`
      : ", and its inputs hold none. The CPU's run did not " +
        "make it, so suspect a built-in's overflow on this GPU, or a workgroup that was not sampled";
    return { ...base, ...made, message: `call ${call} writes a NaN${where}` };
  }
  if (order > 0) return undefined;
  const message = `call ${call} is the first to write a NaN, but ${tainted[0]} already held one, ` +
    "which no watched kernel made";
  return { ...base, severity: "note", message };
}

/** Blames the kernels that made NaNs, and not those that only passed them on. */
export async function nanFindings(
  kernels: readonly InspectedKernel[],
  recording: Recording,
  options: CallCheckOptions,
): Promise<Map<InspectedKernel, Finding[]>> {
  const findings = new Map<InspectedKernel, Finding[]>();
  for (const kernel of kernels) {
    for (const key of kernel.nanKeys) {
      const entry = recording.get(key);
      const finding = entry?.kind === "nan" && await findingOf(kernel, entry, options);
      if (finding && !findings.has(kernel)) findings.set(kernel, [finding]);
    }
  }
  return findings;
}
