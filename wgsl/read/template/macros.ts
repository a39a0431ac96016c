import { InputError } from "../errors.ts";
import { evaluate } from "./expression.ts";

const MOST_DEPTH = 64;
const MOST_REPLACEMENTS = 1_000_000;
/** The most text that all the uses of defines may give together. */
const MOST_CHARACTERS = 2 ** 24;

/** `{{NAME}}`, or `${NAME}` as in a shader that was cut from JavaScript. */
export const PLACEHOLDER = /\{\{\s*(\w+)\s*\}\}|\$\{\s*(\w+)\s*\}/g;

/** A placeholder, a number (whose letters are no name), or a name. */
const WORD = new RegExp(
  String.raw`${PLACEHOLDER.source}|\d[\w.]*|[\p{XID_Start}_]\p{XID_Continue}*`,
  "gu",
);

/** The defines that come from outside a file. One with no text stays undefined. */
export type Defines = Readonly<Record<string, string | undefined>>;

/** Text that stands where a name stood. Offsets count from the start of the line. */
export interface Replacement {
  start: number;
  end: number;
  text: string;
}

/** Arithmetic that is given from outside stands for its value, as a host would have passed that. */
function whole(text: string): string {
  const isArithmetic = /^[\w\s.()]+(?:[-+*/%][\w\s.()]+)+$/.test(text);
  return isArithmetic && !/^[\d.]+e[-+]\d+[fh]?$/i.test(text) ? `(${text})` : text;
}

/** The defines in force at some point of a template. */
export class Macros {
  readonly #texts: Map<string, string | undefined>;
  readonly #expanding: string[] = [];
  #replaced = 0;
  #characters = 0;

  /** `given` come from outside and win over the file's own. `sizes` fill `{{NAME}}` alone. */
  constructor(readonly given: Defines, readonly sizes: ReadonlyMap<string, unknown>) {
    this.#texts = new Map(Object.entries(given).map(([name, text]) => [name, text && whole(text)]));
  }

  has(name: string): boolean {
    return this.#texts.get(name) !== undefined;
  }

  /** Defines a name, or with no text, forgets it. */
  assign(name: string, text?: string): void {
    if (!Object.hasOwn(this.given, name)) this.#texts.set(name, text);
  }

  /** The value of a condition. As in C, a name that is not defined is 0. */
  evaluate(condition: string): number {
    const text = condition
      .replace(
        /\bdefined\b\s*(?:\(\s*(\w+)\s*\)|(\w+))/g,
        (_, enclosed, bare) => this.has(enclosed ?? bare) ? "1" : "0",
      )
      .replace(
        PLACEHOLDER,
        (word, braced, dollared) => this.#placeholder(braced ?? dollared, word),
      );
    return evaluate(text, (name) => this.valueOf(name) ?? 0, true)[0];
  }

  /** A define's value as an expression. One with no text is 1. */
  valueOf(name: string): number | undefined {
    if (!this.has(name) || this.#expanding.includes(name)) return undefined;
    return this.#within(name, (text) => this.evaluate(text || "1"));
  }

  /** What expanding changes in a line. `onWord` learns each offset first, for errors. */
  replacementsIn(line: string, onWord?: (offset: number) => void): Replacement[] {
    return [...line.matchAll(WORD)].flatMap(({ 0: word, 1: braced, 2: dollared, index: start }) => {
      const placeholder = braced ?? dollared;
      if (!placeholder && (!this.has(word) || this.#expanding.includes(word))) return [];
      onWord?.(start);
      const text = placeholder ? this.#placeholder(placeholder, word) : this.#expand(word);
      return { start, end: start + word.length, text };
    });
  }

  #placeholder(name: string, written: string): string {
    if (this.has(name) && !this.#expanding.includes(name)) return this.#expand(name);
    if (this.sizes.has(name)) return String(this.sizes.get(name));
    throw new InputError(`nothing defines ${written}; give it with --define ${name}=VALUE`);
  }

  #expand(name: string): string {
    return this.#within(name, (text) => replaced(text, this.replacementsIn(text)));
  }

  #within<T>(name: string, use: (text: string) => T): T {
    if (this.#expanding.length >= MOST_DEPTH || ++this.#replaced > MOST_REPLACEMENTS) {
      throw new InputError(
        `defines may nest ${MOST_DEPTH} deep and expand ${MOST_REPLACEMENTS} times, no more`,
      );
    }
    const text = this.#texts.get(name)!;
    if ((this.#characters += text.length) > MOST_CHARACTERS) {
      throw new InputError(`the defines expand to over ${MOST_CHARACTERS / 2 ** 20} MiB`);
    }
    this.#expanding.push(name);
    try {
      return use(text);
    } finally {
      this.#expanding.pop();
    }
  }
}

/** A text with its replacements, which are in order, made. */
export function replaced(text: string, replacements: readonly Replacement[]): string {
  const pieces = replacements
    .map((it, index) => text.slice(replacements[index - 1]?.end ?? 0, it.start) + it.text);
  return pieces.join("") + text.slice(replacements.at(-1)?.end ?? 0);
}
