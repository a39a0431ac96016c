// Rewrites standard WGSL for a runtime that lacks a part of it. Lines stay where they were.

import { tokenize } from "./syntax/tokens.ts";
import { replaced, type Replacement } from "./template/macros.ts";

/** The code with spaces in place of one name of its `enable` and `requires` directives. */
export function withoutExtension(code: string, name: string): string {
  const tokens = tokenize(code);
  const dropped = tokens.flatMap(({ text }, start) => {
    if (text !== "enable" && text !== "requires") return [];
    const end = tokens.findIndex(({ text }, index) => index > start && text === ";");
    const directive = tokens.slice(start, end + 1);
    const index = directive.findIndex(({ text }) => text === name);
    if (index < 0) return [];
    if (directive.filter(({ kind }) => kind === "name").length === 2) return directive;
    return directive.slice(index, index + (directive[index + 1].text === "," ? 2 : 1));
  });
  return replaced(code, dropped.map((it) => ({ ...it, text: " ".repeat(it.text.length) })));
}

/** The code with its immediates in a read-only buffer, which is `binding` of group 0. */
export function withoutImmediates(source: string, binding: number): string {
  const code = withoutExtension(source, "immediate_address_space");
  const tokens = tokenize(code);
  const replacements = tokens.flatMap(({ text, end }, index): Replacement[] => {
    const keyword = tokens[index - 2];
    if (keyword?.text !== "var" || text !== "immediate" && text !== "push_constant") return [];
    const between = code.slice(keyword.start, tokens[index].start);
    return [{
      start: keyword.start,
      end,
      text: `@group(0) @binding(${binding}) ${between}storage`,
    }];
  });
  return replaced(code, replacements);
}
