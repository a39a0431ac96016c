// llama.cpp's preprocessor is C++ and gpu.cpp's a string replacement. Neither is on npm, and
// neither keeps the way back to a line of the author's file, which every message here needs.

import { InputError } from "../errors.ts";
import { type Defines, Macros, replaced, type Replacement } from "./macros.ts";
import { CompileError, type ExpandedSource, type Origin } from "./source.ts";
import {
  declaredPlaceholders,
  includedPath,
  type Template,
  type TemplateFile,
} from "./template.ts";

const MOST_CHARACTERS = 2 ** 24;

interface Line {
  text: string;
  origin: Origin;
  replacements: readonly Replacement[];
}

/** An `#if` that has not ended. */
interface Branch {
  origin: Origin;
  isActive: boolean;
  /** No later `#elif` or `#else` can be taken. */
  isSettled: boolean;
  hasElse?: boolean;
}

/** The column that an expanded line's column had before expanding. */
function columnBefore({ replacements }: Line, column: number): number {
  let offset = column - 1;
  for (const { start, end, text } of replacements) {
    if (offset < start) break;
    if (offset < start + text.length) return start + 1;
    offset += end - start - text.length;
  }
  return offset + 1;
}

function nameIn(argument: string, directive: string): string {
  const name = /^[\p{XID_Start}_]\p{XID_Continue}*/u.exec(argument)?.[0];
  if (name) return name;
  throw new InputError(`#${directive} needs a name`);
}

function assertNoDeclarationReplaced(text: string, replacements: readonly Replacement[]): void {
  if (replacements.length === 0) return;
  const byStart = new Map(replacements.map((it) => [it.start, it]));
  for (const { 0: lead, 1: keyword, index } of text.matchAll(/\b(const|override)\s+/g)) {
    const found = byStart.get(index + lead.length);
    if (!found || /^[\p{XID_Start}_]/u.test(found.text)) continue;
    const name = text.slice(found.start, found.end);
    const flag = keyword === "const" ? "--sweep" : "--set";
    throw new InputError(`${name} is no define; change this ${keyword} with ${flag} ${name}=VALUE`);
  }
}

class Expander {
  readonly lines: Line[] = [];
  readonly files = new Set<string>();
  readonly #declared: ReadonlySet<string>;
  readonly #including: string[] = [];
  readonly #includedOnce = new Set<string>();
  #characters = 0;

  constructor(private readonly template: Template, private readonly macros: Macros) {
    this.#declared = declaredPlaceholders(template);
  }

  include(file: string): void {
    const contents = this.template.files.get(file) ??
      new InputError("#include needs one path, on one line");
    if (contents instanceof InputError) throw contents;
    if (this.#includedOnce.has(file)) return;
    if (this.#including.filter((it) => it === file).length > 1) {
      throw new InputError(`${file} includes itself`);
    }
    this.files.add(file);
    this.#including.push(file);
    this.#expand(file, contents);
    this.#including.pop();
  }

  #expand(file: string, { lines, bare }: TemplateFile): void {
    const branches: Branch[] = [];
    for (let index = 0; index < lines.length; index++) {
      let text = bare[index];
      const origin = {
        file,
        line: index + 1,
        column: text.search(/\S|$/) + 1,
        source: lines[index],
      };
      const isActive = branches.at(-1)?.isActive ?? true;
      try {
        if (text.trimStart().startsWith("#")) {
          const parts = [];
          for (; text.trimEnd().endsWith("\\"); text = bare[++index] ?? "") {
            parts.push(text.trimEnd().slice(0, -1));
          }
          text = [...parts, text].join(" ");
          const [, directive, argument] = /#\s*(\w*)\s*(.*)/.exec(text)!;
          const isBranch = this.#branch(branches, origin, directive, argument);
          if (!isBranch && isActive) this.#obey(file, directive, argument.trimEnd());
        } else if (isActive) {
          const replacements = this.macros.replacementsIn(text, (at) => origin.column = at + 1)
            .filter(({ start, end }) => !this.#declared.has(text.slice(start, end)));
          assertNoDeclarationReplaced(text, replacements);
          this.lines.push({ text: text = replaced(text, replacements), origin, replacements });
        }
        if ((this.#characters += text.length + 16) > MOST_CHARACTERS) {
          throw new InputError(`the shader expands to over ${MOST_CHARACTERS / 2 ** 20} MiB`);
        }
      } catch (error) {
        if (!(error instanceof InputError) || error instanceof CompileError) throw error;
        throw new CompileError(origin, error.message);
      }
    }
    const unended = branches.at(-1)?.origin;
    if (unended) throw new CompileError(unended, "this has no #endif");
  }

  /** Follows a conditional directive. Gives false for any other. */
  #branch(branches: Branch[], origin: Origin, directive: string, argument: string): boolean {
    if (!/^((el)?if(n?def)?|else|endif)$/.test(directive)) return false;
    if (directive.startsWith("if")) {
      branches.push({ origin, isActive: false, isSettled: branches.at(-1)?.isActive === false });
    }
    const branch = branches.at(-1);
    if (!branch) throw new InputError(`#${directive} has no #if before it`);
    if (directive === "endif") return Boolean(branches.pop());
    if (branch.hasElse) throw new InputError(`#${directive} comes after #else`);
    branch.hasElse = directive === "else";
    branch.isActive = !branch.isSettled && (branch.hasElse || this.#holds(directive, argument));
    branch.isSettled ||= branch.isActive;
    return true;
  }

  #holds(directive: string, argument: string): boolean {
    if (!directive.endsWith("def")) return this.macros.evaluate(argument) !== 0;
    return this.macros.has(nameIn(argument, directive)) !== directive.endsWith("ndef");
  }

  #obey(file: string, directive: string, argument: string): void {
    if (directive === "include") return this.include(includedPath(file, argument));
    if (directive === "undef") return this.macros.assign(nameIn(argument, directive));
    if (directive === "pragma" && argument === "once") return void this.#includedOnce.add(file);
    if (directive === "error") throw new InputError(`#error ${argument}`);
    if (directive !== "define") {
      throw new InputError(
        `#${directive} is unknown; a template has #include, #define, #undef, #if, #ifdef, ` +
          "#ifndef, #elif, #else, #endif and #error",
      );
    }
    const name = nameIn(argument, directive);
    if (argument[name.length] === "(") {
      throw new InputError(`${name} takes arguments, which a define cannot; make it a function`);
    }
    this.macros.assign(name, argument.slice(name.length).trim());
  }
}

/** Obeys a template's directives and fills its defines in. `sizes` fill `{{NAME}}` too. */
export function expand(
  template: Template,
  defines: Defines = {},
  sizes: ReadonlyMap<string, unknown> = new Map(),
): ExpandedSource {
  const macros = new Macros(defines, sizes);
  const expander = new Expander(template, macros);
  expander.include(template.name);
  const { lines, files } = expander;
  return {
    name: template.name,
    code: lines.map(({ text }) => text).join("\n"),
    files,
    macro: (name) => macros.valueOf(name),
    locate(line, column) {
      const found = lines[line - 1] ?? lines.at(-1);
      if (!found) return { file: template.name, line: 1, column: 1, source: "" };
      return { ...found.origin, column: columnBefore(found, Math.max(column, 1)) };
    },
  };
}
