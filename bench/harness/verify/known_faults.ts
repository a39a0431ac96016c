// Which compiler a device has, and what its known faults mean for a result.

import type { Gpu } from "../../../kernels/runtime/mod.ts";
import type { Compiler, KnownFault } from "../../../wgsl/check/known_faults.ts";
import type { Finding, Results } from "../../results/results.ts";

export { KNOWN_FAULTS, type KnownFault } from "../../../wgsl/check/known_faults.ts";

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
