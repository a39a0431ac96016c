/** Miscompilations that the self-test has reproduced, and traced to a shader compiler. */

import type { Gpu } from "../../../kernels/runtime/mod.ts";
import { type Place, placeOf, type Token, tokenize } from "../../../wgsl/mod.ts";
import type { Finding, Results } from "../../results/results.ts";

/** naga compiles for Deno and Firefox, and Tint for Dawn and Chrome. */
export type Compiler = "naga" | "Tint";

/** One construct that is compiled wrongly. */
export interface KnownFault {
  /** The compilers that have the fault, each with where it is reported. */
  upstream: Partial<Record<Compiler, string>>;
  /** What goes wrong, as a clause. */
  symptom: string;
  /** What to write instead, as a clause. */
  wayRound: string;
  /** The first token of a shader at which the construct may stand. */
  find(tokens: readonly Token[]): Token | undefined;
}

function uninitializedInLoop(tokens: readonly Token[]): Token | undefined {
  const blocksAreLoops: boolean[] = [];
  let opensLoop = false;
  return tokens.find(({ text }, index) => {
    if (["for", "while", "loop"].includes(text)) opensLoop = true;
    if (text === "{") {
      blocksAreLoops.push(opensLoop);
      opensLoop = false;
    }
    if (text === "}") blocksAreLoops.pop();
    if (text !== "var" || !blocksAreLoops.includes(true)) return false;
    // The `=` may have been read as one token with the `>` that ends a type.
    let end = index;
    while (end < tokens.length - 1 && !/[=;]$/.test(tokens[end].text)) end++;
    return tokens[end].text === ";";
  });
}

/** Tokens have no types, so this takes any `%` in a shader that names a signed integer. */
function remainderAmongSigned(tokens: readonly Token[]): Token | undefined {
  if (!tokens.some(({ text }) => /^(i32|i64|vec[234]i|\d+i)$/.test(text))) return undefined;
  return tokens.find(({ text }) => text === "%" || text === "%=");
}

/** By the construct that goes wrong. */
export const KNOWN_FAULTS: Readonly<Record<"loop-variable" | "signed-remainder", KnownFault>> = {
  "loop-variable": {
    // Dawn 0.6.2's SPIR-V zeroes the variable once, at the function's entry, just as naga's does.
    upstream: { naga: "wgpu 9489", Tint: "as naga in wgpu 9489; no report of its own is known" },
    symptom: "a var with no initializer keeps its value from one iteration of a loop to the next",
    wayRound: "give it one, as in var sum = 0.0",
    find: uninitializedInLoop,
  },
  "signed-remainder": {
    upstream: { naga: "wgpu 9674" },
    symptom: "a signed % becomes an instruction that Vulkan leaves undefined for negative operands",
    wayRound: "write a - b * (a / b)",
    find: remainderAmongSigned,
  },
};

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

/**
 * The known faults of `compiler` that a shader may meet, each at its first place. They are suspects
 * for a GPU's wrong answer, not proof: only the self-test knows what each gives exactly.
 */
export function faultsMetBy(code: string, compiler?: Compiler): (Place & { fault: KnownFault })[] {
  const tokens = tokenize(code);
  return Object.values(KNOWN_FAULTS).flatMap((fault) => {
    const token = compiler && fault.upstream[compiler] ? fault.find(tokens) : undefined;
    return token ? [{ fault, ...placeOf(code, token.start) }] : [];
  });
}
