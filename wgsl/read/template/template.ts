import { InputError } from "../errors.ts";
import { withoutComments } from "../syntax/tokens.ts";
import { PLACEHOLDER } from "./macros.ts";

const MOST_FILES = 256;

/** One file of a template. */
export interface TemplateFile {
  /** As written. */
  readonly lines: readonly string[];
  /** The same lines, with spaces in place of comments. */
  readonly bare: readonly string[];
}

/** A shader's file and all that it may include. A file that cannot be read matters only if used. */
export interface Template {
  readonly name: string;
  readonly files: ReadonlyMap<string, TemplateFile | InputError>;
  /** The text of all the files, without comments. */
  readonly text: string;
}

/** `path` as seen from the folder of the file `from`. */
export function pathBeside(from: string, path: string): string {
  if (/^([a-z]:)?[\\/]/i.test(path)) return path;
  const parts = (from.replace(/[^\\/]*$/, "") + path).split(/[\\/]/);
  const kept: string[] = [];
  for (const part of parts) {
    if (part === ".." && ![undefined, "", ".."].includes(kept.at(-1))) kept.pop();
    else if (part !== ".") kept.push(part);
  }
  return kept.join("/");
}

/** The path in an `#include` of the file `from`. */
export function includedPath(from: string, argument: string): string {
  return pathBeside(from, argument.trim().replace(/^["<](.*)[">]$/, "$1"));
}

/** Reads a shader, and whatever it includes under any defines. */
export async function loadTemplate(
  name: string,
  from: { text(path: string): Promise<string> },
): Promise<Template> {
  const files = new Map<string, TemplateFile | InputError>();
  const texts: string[] = [];
  const paths = new Set([name]);
  for (const path of paths) {
    try {
      const text = (await from.text(path)).replace(/\r\n?/g, "\n");
      const bare = withoutComments(text);
      files.set(path, { lines: text.split("\n"), bare: bare.split("\n") });
      texts.push(bare);
      for (const [, argument] of bare.matchAll(/^[ \t]*#[ \t]*include\b(.*)/gm)) {
        paths.add(includedPath(path, argument));
      }
    } catch (error) {
      if (path === name || !(error instanceof InputError)) throw error;
      files.set(path, error);
    }
    if (paths.size > MOST_FILES) throw new InputError(`${name} includes over ${MOST_FILES} files`);
  }
  return { name, files, text: texts.join("\n") };
}

/** The names in a text. */
export function wordsOf(text: string): string[] {
  return text.split(/[^\p{XID_Continue}]+/u);
}

/** What a name is in a template. A `setting` is an override, a field or a variable. */
export function roleOf(
  { text }: Template,
  name: string,
): "define" | "const" | "setting" | undefined {
  if (!/^\p{XID_Continue}+$/u.test(name)) return undefined;
  const word = String.raw`(?<!\p{XID_Continue})${name}(?!\p{XID_Continue})`;
  const has = (pattern: string): boolean => new RegExp(pattern, "mu").test(text);
  if (has(String.raw`^[ \t]*#[ \t]*(?:define[ \t]+|(?:el)?if.*)${word}`)) return "define";
  if (text.matchAll(PLACEHOLDER).some((found) => found.includes(name))) return "define";
  const beforeSetting = String
    .raw`\boverride\s+|\bstruct\s+[^{};\s]+\s*\{[^{};]*|\bvar\s*<[^<>]*>\s*`;
  if (has(String.raw`(?:${beforeSetting})${word}\s*[:=;]`)) return "setting";
  if (has(String.raw`\bconst\s+${word}`)) return "const";
  if (has(String.raw`(?<!\bcase )${word}\s*:|\b(?:let|var)\s+${word}`)) return "setting";
  return has(word) ? "define" : undefined;
}

/** The names that stand bare as well as in placeholders, as in `const size = {{size}}`. */
export function declaredPlaceholders({ text }: Template): Set<string> {
  const declared = text.matchAll(/\b(?:const|override|let|var)\s+(\w+)|\b(\w+)\s*:/g);
  const [names, filled] = [declared, text.matchAll(PLACEHOLDER)]
    .map((found) => new Set(found.map(([, first, second]) => first ?? second)));
  return names.intersection(filled);
}

/** Whether a define only picks branches, so that its text never reaches the shader. */
export function isSwitch({ text }: Template, name: string): boolean {
  const rest = text.replace(/^[ \t]*#[ \t]*(?:(?:el)?if.*|(?:define|undef)[ \t]+\w+)/gm, "");
  return wordsOf(text).includes(name) && !wordsOf(rest).includes(name);
}
