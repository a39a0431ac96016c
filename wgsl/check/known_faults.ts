// Miscompilations that the self-test has reproduced, and traced to a shader compiler.

import { parseWithinLimits } from "../read/limits.ts";
import { type Place, placeOf, type Span } from "../read/syntax/error.ts";
import { tokenize } from "../read/syntax/tokens.ts";
import { statementsIn } from "../read/syntax/walk.ts";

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
  /** The first place in a shader at which the construct may stand. */
  find(code: string): Span | undefined;
}

function uninitializedInLoop(code: string): Span | undefined {
  const bodies = [...parseWithinLimits(code).declarations.values()].flatMap(({ body }) => body);
  const loops = [...statementsIn(bodies)].filter(({ kind }) => kind === "loop");
  return statementsIn(loops).find((it) => it.kind === "var" && !it.value);
}

/** Tokens have no types, so this takes any `%` in a shader that names a signed integer. */
function remainderAmongSigned(code: string): Span | undefined {
  const tokens = tokenize(code);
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

/**
 * The known faults of `compiler` that a shader may meet, each at its first place. They are suspects
 * for a GPU's wrong answer, not proof: only the self-test knows what each gives exactly.
 */
export function faultsMetBy(code: string, compiler?: Compiler): (Place & { fault: KnownFault })[] {
  return Object.values(KNOWN_FAULTS).flatMap((fault) => {
    const span = compiler && fault.upstream[compiler] && fault.find(code);
    return span ? [{ fault, ...placeOf(code, span.start) }] : [];
  });
}

/** Whether a shader has a `bitcast` to a vector of f16s, or else might have one from such a vector. */
export function bitcastsHalves(code: string): "surely" | "perhaps" | undefined {
  const words = tokenize(code).map(({ text }) => text);
  const isToHalves = (word: string, index: number): boolean =>
    word === "bitcast" && /^<vec[24](h|<f16)/.test(words.slice(index + 1, index + 5).join(""));
  if (words.some(isToHalves)) return "surely";
  return words.includes("bitcast") && words.includes("f16") ? "perhaps" : undefined;
}
