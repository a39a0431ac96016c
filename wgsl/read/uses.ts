// How a piece of WGSL uses a name. The piece need not be a whole shader.

import { tokenize } from "./syntax/tokens.ts";

/** The members of `variable` that the code names, as in `variable.member`, in order. */
export function membersUsed(code: string, variable: string): string[] {
  const words = tokenize(code).map(({ text }) => text);
  return words.filter((_, at) => words[at - 2] === variable && words[at - 1] === ".");
}

/** Replaces each call of the function `name` with what `change` makes of its arguments' text. */
export function replaceCalls(code: string, name: string, change: (text: string) => string): string {
  const tokens = tokenize(code);
  // The last call has no other among its arguments.
  const at = tokens.findLastIndex(({ text }, at) => text === name && tokens[at + 1]?.text === "(");
  if (at < 0) return code;
  let depth = 0;
  const close = tokens.slice(at + 1)
    .find(({ text }) => (depth += Number(text === "(") - Number(text === ")")) === 0)!;
  const call = change(code.slice(tokens[at + 1].end, close.start));
  return replaceCalls(code.slice(0, tokens[at].start) + call + code.slice(close.end), name, change);
}
