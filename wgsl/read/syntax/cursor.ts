import { fail, LimitError, placeOf, type Span } from "./error.ts";
import { type Token, tokenize } from "./tokens.ts";
import type { Local } from "./tree.ts";

/** The brackets of a template list, which no token of the source can be mistaken for. */
export const [TEMPLATE_START, TEMPLATE_END] = ["<template", "template>"];

/** How deep brackets and blocks may go. Each link of `- - a`, `a.b.c` or `else if` counts too. */
const MOST_DEPTH = 600;
const TOO_DEEP = `this is nested more than ${MOST_DEPTH} deep`;

const KEYWORDS = new Set(
  ("alias break case const const_assert continue continuing default diagnostic discard else " +
    "enable false fn for if let loop override requires return struct switch true var while _")
    .split(" "),
);

/** Tells the `<` and `>` of template lists from comparisons, as the specification does. */
function markTemplates(tokens: readonly Token[]): Token[] {
  const marked: Token[] = [];
  let pending: { opener: Token; depth: number }[] = [];
  let depth = 0;
  tokens.forEach((token, index) => {
    while (token.text[0] === ">" && pending.at(-1)?.depth === depth) {
      pending.pop()!.opener.text = TEMPLATE_START;
      marked.push({ ...token, text: TEMPLATE_END, end: token.start + 1 });
      token = { ...token, text: token.text.slice(1), start: token.start + 1 };
    }
    const { text } = token;
    if (text === "<" && tokens[index - 1]?.kind === "name") pending.push({ opener: token, depth });
    else if (text === "(" || text === "[") depth++;
    else if (text === ")" || text === "]" || text === "&&" || text === "||") {
      while (pending.length > 0 && pending.at(-1)!.depth >= depth) pending.pop();
      if (text.length === 1) depth = Math.max(depth - 1, 0);
    } else if (text === ";" || text === "{" || text === ":" || text === "=") {
      [pending, depth] = [[], 0];
    }
    // In `a--b` the two signs are separate.
    if (text === "--" && ![";", ")"].includes(tokens[index + 1]?.text)) {
      marked.push({ ...token, text: "-" }, { ...token, text: "-", start: token.start + 1 });
    } else if (text) marked.push(token);
  });
  return marked;
}

/** Reads a shader's tokens in order, and keeps track of the names in scope. */
export class Cursor {
  /** The names met since this was last replaced that no local hides. */
  uses: Set<string> = new Set();
  /** The rules that any `diagnostic` has named so far. */
  readonly filteredRules: Set<string> = new Set();
  readonly #code: string;
  readonly #tokens: Token[];
  readonly #scopes: Map<string, Local>[] = [];
  #position = 0;
  #depth = 0;

  constructor(code: string) {
    this.#code = code;
    this.#tokens = markTemplates(tokenize(code));
    // A compiler may get past syntax that stops this parser, and on to the brackets after it.
    let depth = 0;
    for (const { text, start } of this.#tokens) {
      if (text === "(" && ++depth > MOST_DEPTH) {
        throw new LimitError(TOO_DEEP, placeOf(code, start));
      }
      if (text === ")" && depth > 0) depth--;
    }
    this.#tokens.push({ kind: "other", text: "", start: code.length, end: code.length });
  }

  /** The next token, which stays unread. At the end, its text is empty. */
  get token(): Token {
    return this.#tokens[this.#position];
  }

  /** The span from `start` to the end of the last token read. */
  since(start: number): Span {
    return { start, end: this.#tokens[this.#position - 1].end };
  }

  next(): Token {
    return this.token.text ? this.#tokens[this.#position++] : this.unexpected("more");
  }

  /** Reads `text` if it comes next. */
  accept(text: string): boolean {
    const isNext = this.token.text === text;
    if (isNext) this.#position++;
    return isNext;
  }

  expect(text: string): void {
    if (!this.accept(text)) this.unexpected(quoted(text));
  }

  /** Reads an identifier. */
  name(wanted = "a name"): Token {
    const { kind, text } = this.token;
    return kind === "name" && !KEYWORDS.has(text) ? this.next() : this.unexpected(wanted);
  }

  /** Reads items with commas between them, and perhaps after them, and then `closer`. */
  list<T>(closer: string, read: () => T): T[] {
    const items: T[] = [];
    while (this.token.text !== closer) {
      items.push(read());
      if (!this.accept(",")) break;
    }
    this.expect(closer);
    return items;
  }

  /** Counts one more level, until the `nested` that is under way ends. */
  deepen(): void {
    if (++this.#depth <= MOST_DEPTH) return;
    throw new LimitError(TOO_DEEP, placeOf(this.#code, this.token.start));
  }

  nested<T>(read: () => T): T {
    const depth = this.#depth;
    this.deepen();
    const result = read();
    this.#depth = depth;
    return result;
  }

  /** Runs `read` in a new scope. */
  scoped<T>(read: () => T): T {
    this.#scopes.push(new Map());
    const result = this.nested(read);
    this.#scopes.pop();
    return result;
  }

  declare(local: Local): void {
    this.#scopes.at(-1)!.set(local.name, local);
  }

  /** The local that `name` means here. Any other name is added to `uses`. */
  resolve(name: string): Local | undefined {
    const local = this.#scopes.findLast((scope) => scope.has(name))?.get(name);
    if (!local) this.uses.add(name);
    return local;
  }

  unexpected(wanted: string): never {
    const { text } = this.token;
    if (text === "/*") this.fail("this comment is never closed");
    this.fail(`expected ${wanted}, but found ${text ? quoted(text) : "the end of the shader"}`);
  }

  fail(message: string, offset: number = this.token.start): never {
    fail(message, placeOf(this.#code, offset));
  }
}

function quoted(text: string): string {
  return JSON.stringify(
    text.replace(/^<template$|^template>$/, (it) => it.replace(/\w+/, "")).slice(0, 40),
  );
}
