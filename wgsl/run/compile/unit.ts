import { cached } from "../../read/lookup.ts";
import { fail, type Span } from "../../read/syntax/error.ts";
import { withoutComments } from "../../read/syntax/tokens.ts";
import type { Declaration } from "../../read/syntax/tree.ts";
import type { ModuleScope } from "../../read/values/module_scope.ts";
import {
  FIRST_FREE_SLOT,
  type Instrumentation,
  type SharedVariable,
  type Site,
} from "./program.ts";

const MOST_LINES = 500_000;
const MOST_SLOTS = 2 ** 17;
const MOST_TEXT = 60;

/** What the functions of one program share while they are compiled. */
export class Unit {
  readonly sites: Site[] = [{ id: 0, text: "", line: 0, column: 0 }];
  readonly variables: SharedVariable[] = [];
  readonly rowLayouts: number[][] = [];
  /** The first slot of each `var<private>`. */
  readonly privates: Map<Declaration, number> = new Map();
  /** The JavaScript of each function. */
  readonly functions: string[] = [];
  slots: number = FIRST_FREE_SLOT;
  readonly #imports = new Map<unknown, string>();
  #lines = 0;

  constructor(readonly scope: ModuleScope, readonly instruments: Instrumentation) {}

  /** The name under which the code can use a function, a table or a number of ours. */
  import(value: unknown): string {
    return cached(this.#imports, value, () => `h${this.#imports.size}`);
  }

  /** Sites are numbered in the order of execution, which is how lanes find each other again. */
  site(span: Span, details: Partial<Site> = {}): number {
    const id = this.sites.length;
    this.sites.push({ id, text: "", ...this.scope.placeOf(span), ...details });
    return id;
  }

  /** The source of `span`, on one short line. */
  textOf({ start, end }: Span): string {
    const source = this.scope.module.code.slice(start, Math.min(end, start + 8 * MOST_TEXT));
    const text = withoutComments(source).replace(/[\s\p{C}]+/gu, " ");
    return text.length > MOST_TEXT ? `${text.slice(0, MOST_TEXT)}…` : text;
  }

  /** Reserves slots in each invocation's own memory. With no recursion, nothing needs a stack. */
  allocate(count: number): number {
    this.slots += count;
    if (this.slots > MOST_SLOTS) fail(`an invocation's variables hold over ${MOST_SLOTS} numbers`);
    return this.slots - count;
  }

  /** The index of a shared variable, which is added on first use. */
  share(declaration: Declaration): number {
    const { name, space: [stated, access] } = declaration;
    const known = this.variables.findIndex((it) => it.name === name);
    if (known >= 0) return known;
    const type = this.scope.typeOf(declaration);
    const isShared = stated === "storage" || stated === "workgroup";
    const space = isShared ? stated : type.kind === "opaque" ? "handle" : "uniform";
    const isWritable = space === "workgroup" || access === "read_write";
    return this.variables.push({ name, type, space, grain: 4, isWritable, isWritten: false }) - 1;
  }

  countLine(): void {
    if (++this.#lines > MOST_LINES) fail(`the shader has over ${MOST_LINES} operations`);
  }

  /** Turns the functions into a real one. Only numbers and names of our own are in the text. */
  link(entry: string): unknown {
    const imports = [...this.#imports.values()].map((name, i) => `const ${name}=imports[${i}];`);
    const source = ['"use strict";', ...imports, ...this.functions, `return ${entry};`].join("\n");
    try {
      return new Function("imports", source)([...this.#imports.keys()]);
    } catch (error) {
      if (error instanceof EvalError) fail("this page's security policy forbids compiling code");
      throw error;
    }
  }
}
