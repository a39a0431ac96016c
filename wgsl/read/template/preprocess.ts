// Lets one of kgauge's own shaders serve several kernels, in the template language of `try`.

import { withoutComments } from "../syntax/tokens.ts";
import { expand } from "./expand.ts";

/** Values for a shader's `#if`s, and text for its upper-case placeholders. */
export type DefineValues = Readonly<Record<string, string | number | boolean>>;

/** Obeys a shader's `#if` and `#define`, and fills `defines` in. Its comments are kept. */
export function preprocess(wgsl: string, defines: DefineValues): string {
  const source = wgsl.replaceAll("\r\n", "\n");
  const text = withoutComments(source);
  const file = { lines: source.split("\n"), bare: text.split("\n") };
  const { code, locate } = expand(
    { name: "shader", files: new Map([["shader", file]]), text },
    Object.fromEntries(Object.entries(defines).map(([name, value]) => [name, String(value)])),
  );
  return code.split("\n").map((line, index) => {
    const at = locate(index + 1, 1).line - 1;
    return line.trimEnd() + file.lines[at].slice(file.bare[at].trimEnd().length);
  }).join("\n");
}
