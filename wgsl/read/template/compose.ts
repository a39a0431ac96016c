// Joins the files of one of kgauge's own kernels into a shader.

import { withoutComments } from "../syntax/tokens.ts";

/** Values for a shader's constants. Numbers become `u32`. */
export type Constants = Readonly<Record<string, number | boolean>>;

const UNROLLED_LOOP = /for \(var (\w+) = 0u; \1 < (\w+); \1\+\+\) \{ \/\/ unrolled\n/;
const DIRECTIVE = /^(?:(?:enable|requires) [\w, ]+|diagnostic ?\([\w,. ]+\));.*\n?/gm;

/** Where the block that `code` begins within ends. */
function closingBrace(code: string): number {
  let depth = 1;
  for (const { 0: brace, index } of withoutComments(code).matchAll(/[{}]/g)) {
    if ((depth += brace === "{" ? 1 : -1) === 0) return index;
  }
  throw new TypeError("a loop that is marked as unrolled is never closed");
}

/** Writes out each loop that is marked `// unrolled`, so that its arrays stay in registers. */
function unroll(code: string, constants: Constants): string {
  const loop = UNROLLED_LOOP.exec(code);
  if (!loop) return code;
  const [header, counter, bound] = loop;
  const rest = code.slice(loop.index + header.length);
  const bodyEnd = closingBrace(rest);
  const body = unroll(rest.slice(0, bodyEnd), constants);
  const count = Number(constants[bound] ?? bound.replace(/u$/, ""));
  if (!Number.isInteger(count)) throw new TypeError(`cannot unroll a loop up to ${bound}`);
  const indent = body.slice(body.lastIndexOf("\n") + 1).replace(/\S.*/, "");
  const copies = Array.from(
    { length: count },
    (_, i) => `{\n${indent}  const ${counter} = ${i}u;\n${body}}`,
  );
  return code.slice(0, loop.index) + copies.join(`\n${indent}`) +
    unroll(rest.slice(bodyEnd + 1), constants);
}

/** Joins texts under their directives and the declarations of `constants`, and unrolls loops. */
export function joinWgsl(constants: Constants, texts: readonly string[]): string {
  const declarations = Object.entries(constants)
    .map(([name, value]) => `const ${name} = ${value}${typeof value === "number" ? "u" : ""};\n`);
  const body = texts.join("\n").replaceAll("\r\n", "\n");
  const directives = new Set(body.match(DIRECTIVE)?.map((line) => line.trimEnd() + "\n"));
  return [...directives, ...declarations, unroll(body.replace(DIRECTIVE, ""), constants)].join("");
}
