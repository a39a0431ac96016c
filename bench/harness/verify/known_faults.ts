// Which compiler a device has, and what its known faults mean for a result.

import type { Gpu, Plan } from "../../../kernels/runtime/mod.ts";
import { type Compiler, faultsMetBy, type KnownFault } from "../../../wgsl/check/known_faults.ts";
import { placed } from "../../explain/explanation.ts";
import type { Finding, Results } from "../../results/results.ts";

export { KNOWN_FAULTS, type KnownFault } from "../../../wgsl/check/known_faults.ts";

const RIGHT_ON_CPU = "the same shader is right on the CPU, and nothing was found in it";

/** The compiler of a device's shaders, unless it is another, such as Safari's. */
export function compilerOf({ info, device }: Gpu): Compiler | undefined {
  const { runtime = "browser" } = info as Results["device"];
  if (runtime !== "browser") return runtime === "deno" || runtime === "firefox" ? "naga" : "Tint";
  const { userAgent } = navigator;
  // A program under Deno may have loaded Dawn, whose devices are of another class.
  if (/^Deno|Firefox\//.test(userAgent) && device instanceof GPUDevice) return "naga";
  return /^Deno|^Node|Chrome\//.test(userAgent) ? "Tint" : undefined;
}

/** The finding for a wrong answer that `fault` accounts for; none if `compiler` is free of it. */
export function findingOf(fault: KnownFault, compiler?: Compiler): Finding | undefined {
  const upstream = compiler && fault.upstream[compiler];
  if (!upstream) return undefined;
  return {
    kind: "compiler-fault",
    severity: "error",
    message: `The shader compiler, ${compiler}, is at fault and not the card: ${fault.symptom} ` +
      `(${upstream}). To avoid it, ${fault.wayRound}.`,
  };
}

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
