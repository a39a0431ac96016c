// Cuts a shader down to what one entry point needs, and keeps its comments.

import { namesReached, reflect } from "./reflect.ts";
import { parse } from "./syntax/parse.ts";
import { type Token, tokenize, withoutComments } from "./syntax/tokens.ts";
import { replaced } from "./template/macros.ts";

/** A declaration, an assertion or a directive at a module's top level. */
interface Item {
  readonly tokens: readonly Token[];
  /** Its text, with the comment just above it and the one after it on its line. */
  readonly text: string;
  /** The last comment above it that stands alone, as a file's opening one does. */
  readonly heading?: { readonly text: string };
}

function itemsOf(code: string): Item[] {
  const bare = withoutComments(code);
  const restOfLine = / *$/my;
  const items: Item[] = [];
  let [tokens, depth, from]: [Token[], number, number] = [[], 0, 0];
  let heading: Item["heading"];
  for (const token of tokenize(code)) {
    tokens.push(token);
    depth += Number(token.text === "{") - Number(token.text === "}");
    if (depth > 0 || token.text !== ";" && token.text !== "}") continue;
    restOfLine.lastIndex = token.end;
    const end = restOfLine.test(bare) ? restOfLine.lastIndex : token.end;
    const comments = code.slice(from, tokens[0].start).split(/\n\s*\n/);
    const text = (comments.pop() + code.slice(tokens[0].start, end)).trim();
    const alone = comments.join("\n").trim();
    if (alone) heading = { text: alone };
    if (tokens.length > 1) items.push({ tokens, text, heading });
    [tokens, from] = [[], end];
  }
  return items;
}

/** Writes each alias out where it is used, unless something else has its name too. */
function withoutAliases(code: string): string {
  const tokens = tokenize(code);
  const isUse = ({ text }: Token, index: number, name: string): boolean =>
    text === name && ![".", "@", "alias"].includes(tokens[index - 1]?.text);
  const declares = (index: number): boolean =>
    ["let", "var", "const"].includes(tokens[index - 1]?.text) || tokens[index + 1]?.text === ":";
  for (const { kind, name, type } of parse(code).declarations.values()) {
    if (kind !== "alias") continue;
    const uses = [...tokens.keys()].filter((index) => isUse(tokens[index], index, name));
    if (uses.length === 0 || uses.some(declares)) continue;
    const text = code.slice(type!.start, type!.end);
    return withoutAliases(replaced(code, uses.map((index) => ({ ...tokens[index], text }))));
  }
  return code;
}

/** Joins items again. Those of one line and one kind stay together. */
function joined(items: readonly Item[]): string {
  const kindOf = ({ text, tokens }: Item): string | undefined =>
    text.includes("\n") ? undefined : tokens.find(({ kind }) => kind === "name")!.text;
  return items.map((item, index) => {
    const { heading, text } = item;
    const previous = items[index - 1];
    if (heading && heading !== previous?.heading) return `\n${heading.text}\n\n${text}\n`;
    const staysClose = previous && kindOf(item) && kindOf(item) === kindOf(previous);
    return `${staysClose ? "" : "\n"}${text}\n`;
  }).join("");
}

/** A shader's directives and assertions, its entry point, and the declarations that those need. */
export function pruned(wgsl: string, entryPoint?: string): string {
  const code = withoutAliases(wgsl.replaceAll("\r\n", "\n"));
  const module = parse(code);
  const nameAt = new Map([...module.declarations.values()].map((it) => [it.start, it.name]));
  const nameOf = ({ tokens }: Item): string | undefined =>
    tokens.map(({ start }) => nameAt.get(start)).find(Boolean);
  const items = itemsOf(code);
  const asserted = items.filter(({ tokens }) => tokens[0].text === "const_assert")
    .flatMap(({ tokens }) => tokens.map(({ text }) => text));
  const kept = new Set(
    [reflect(code).entryPoint(entryPoint).name, ...asserted]
      .flatMap((name) => module.declarations.get(name) ?? [])
      .flatMap((root) => [...namesReached(module, root)]),
  );
  return joined(items.filter((item) => nameOf(item) === undefined || kept.has(nameOf(item)!)));
}
