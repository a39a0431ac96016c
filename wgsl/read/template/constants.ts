import { tokenize } from "../syntax/tokens.ts";
import { replaced, type Replacement } from "./macros.ts";
import type { ExpandedSource } from "./source.ts";

/** An initializer that has the type of `old`, and `value`. It takes as many lines as `old`. */
function initializer(old: string, value: number | string, isTyped: boolean): string {
  const lineEnds = old.replace(/[^\n]/g, "");
  if (typeof value === "string") return value + lineEnds;
  if (/^(true|false)$/.test(old)) return String(value !== 0);
  return isTyped ? value + lineEnds : `(${old}) * 0 + (${value})`;
}

/** A shader in which each `const` that `values` names, in a function too, has that value. */
export function withConstants(
  source: ExpandedSource,
  values: Readonly<Record<string, number | string>>,
): ExpandedSource {
  if (Object.keys(values).length === 0) return source;
  const { code } = source;
  const tokens = tokenize(code);
  const replacements: Replacement[] = [];
  for (let index = 1; index < tokens.length; index++) {
    const name = tokens[index].text;
    if (tokens[index - 1].text !== "const" || !Object.hasOwn(values, name)) continue;
    const equals = code.indexOf("=", tokens[index].end);
    const end = code.indexOf(";", equals);
    if (equals < 0 || end < 0) break;
    const start = equals + 1 + code.slice(equals + 1).search(/\S/);
    const isTyped = tokens[index + 1].text === ":";
    const text = initializer(code.slice(start, end), values[name], isTyped);
    replacements.push({ start, end, text });
  }
  return { ...source, code: replaced(code, replacements) };
}
