import type { Span } from "./error.ts";

/** A word of WGSL. */
export interface Token extends Span {
  /** `other` is a character that WGSL does not have, or a comment that never closes. */
  kind: "name" | "number" | "symbol" | "other";
  text: string;
}

const HEX_FLOAT = /0[xX](?:[\da-fA-F]+\.?[\da-fA-F]*|\.[\da-fA-F]+)[pP][+-]?\d+(?:lf|[fh])?/;
const HEX = /0[xX](?:[\da-fA-F]*\.[\da-fA-F]+|[\da-fA-F]+(?:\.|l?[iu])?)/;
const DECIMAL = /(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?(?:l[iuf]|[iufh])?/;
/** Looking ahead for the exponent first keeps a long run of digits from being tried twice over. */
const HAS_EXPONENT = /(?=0[xX][\da-fA-F.]+[pP][+-]?\d)/;
const NUMBER = `${HAS_EXPONENT.source}${HEX_FLOAT.source}|${HEX.source}|${DECIMAL.source}`;
const NAME = /[\p{XID_Start}_]\p{XID_Continue}*/u.source;
const SYMBOL = /<<=?|>>=?|&&|\|\||\+\+|--|->|[-+*\/%&|^<>=!]=?|[()[\]{}@,.:;~]/.source;
const TOKEN = `(${NAME})|(${NUMBER})|(${SYMBOL})|[^\\s\\u0085\\u200e\\u200f]`;

/** Where the block comment that opens at `start` ends, or -1. Block comments nest. */
function endOfBlock(code: string, start: number): number {
  const marks = /\/\*|\*\//g;
  marks.lastIndex = start;
  for (let depth = 0, mark; (mark = marks.exec(code));) {
    depth += mark[0] === "/*" ? 1 : -1;
    if (depth === 0) return marks.lastIndex;
  }
  return -1;
}

/** WGSL with spaces for its comments, so that lines and columns stay where they were. */
export function withoutComments(code: string): string {
  const openers = /\/\/[^\n-\r\u0085\u2028\u2029]*|\/\*/g;
  let [kept, from] = ["", 0];
  for (let found; (found = openers.exec(code));) {
    const end = found[0] === "/*" ? endOfBlock(code, found.index) : openers.lastIndex;
    if (end < 0) break;
    const blanked = code.slice(found.index, end).replace(
      /[^\r\n]+/g,
      (it) => " ".repeat(it.length),
    );
    kept += code.slice(from, found.index) + blanked;
    from = openers.lastIndex = end;
  }
  return kept + code.slice(from);
}

/** Splits any text into tokens, taking the longest that fits. It never throws. */
export function tokenize(code: string): Token[] {
  const bare = withoutComments(code);
  const tokens: Token[] = [];
  for (const found of bare.matchAll(new RegExp(TOKEN, "gu"))) {
    const [text, start] = [found[0], found.index];
    if (text === "/" && code.startsWith("/*", start)) {
      return [...tokens, { kind: "other", text: "/*", start, end: code.length }];
    }
    const kind = found[1] ? "name" : found[2] ? "number" : found[3] ? "symbol" : "other";
    tokens.push({ kind, text, start, end: start + text.length });
  }
  return tokens;
}
