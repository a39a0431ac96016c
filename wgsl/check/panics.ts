// Valid WGSL on which naga's SPIR-V writer panics. That ends Deno's process, with no word of the shader.

import { namesReached, reflect } from "../read/reflect.ts";
import type { Span } from "../read/syntax/error.ts";
import { parse } from "../read/syntax/parse.ts";
import type { Declaration, Expression, Local, Statement } from "../read/syntax/tree.ts";
import { blocksOf, expressionsOf } from "../read/syntax/walk.ts";
import type { TypeLayout } from "../read/values/types.ts";

/** A construct that is fatal, and what to write instead. */
interface Panic {
  at: Span;
  construct: string;
  wayRound: string;
}

const PART_AS_ARGUMENT = {
  construct: "a pointer to an element or a member as an argument",
  wayRound: "pass a pointer to the whole variable, or copy the part into a var of its own",
};

const WHOLE_UNIFORM = {
  construct: "loading a whole uniform struct that has a matCx2 beside other members",
  wayRound: "read its members one by one",
};

/** The memory that an expression names. */
interface NamedMemory {
  isPart: boolean;
  /** Known for uniforms alone. */
  type?: TypeLayout;
}

function isTwoRowed(type: TypeLayout): boolean {
  return type.kind === "array" &&
    (type.isMatrix ? type.element.width === 2 : isTwoRowed(type.element));
}

function isFatalToLoad(type?: TypeLayout): boolean {
  if (type?.kind === "array") return isFatalToLoad(type.element);
  if (type?.kind !== "struct") return false;
  const members = type.members.map((member) => member.type);
  return members.some(isTwoRowed) && !members.every(isTwoRowed);
}

class PanicSearch {
  readonly found: Panic[] = [];
  readonly #declarations: ReadonlyMap<string, Declaration>;
  readonly #uniforms: ReadonlyMap<string, TypeLayout>;
  /** What each `let` of a pointer points at. */
  readonly #pointers = new Map<Local | undefined, NamedMemory>();

  constructor(declarations: ReadonlyMap<string, Declaration>, uniforms: Map<string, TypeLayout>) {
    this.#declarations = declarations;
    this.#uniforms = uniforms;
  }

  block(statements: readonly Statement[]): void {
    for (const statement of statements) {
      for (const expression of expressionsOf(statement)) this.#value(expression);
      const pointee = statement.kind === "let" && this.#pointee(statement.value!);
      if (pointee) this.#pointers.set(statement.local, pointee);
      for (const block of blocksOf(statement)) this.block(block);
      if (["return", "break", "continue"].includes(statement.kind)) return;
    }
  }

  #pointee(expression: Expression): NamedMemory | undefined {
    if (expression.kind === "name") return this.#pointers.get(expression.local);
    const isAddress = expression.kind === "unary" && expression.operator === "&";
    return isAddress ? this.#path(expression.operand) : undefined;
  }

  #path(expression: Expression): NamedMemory {
    if (expression.kind === "unary") return this.#path(expression.operand);
    if (expression.kind === "name") {
      const type = expression.local ? undefined : this.#uniforms.get(expression.name);
      return this.#pointers.get(expression.local) ?? { isPart: false, type };
    }
    if (expression.kind !== "index" && expression.kind !== "member") return { isPart: false };
    const { type } = this.#path(expression.base);
    const member = type?.kind === "struct" && expression.kind === "member"
      ? type.members.find(({ name }) => name === expression.member)
      : undefined;
    return { isPart: true, type: type?.kind === "array" ? type.element : member?.type };
  }

  #value(at: Expression, isLoaded = true): void {
    if (isLoaded && !this.#pointee(at) && isFatalToLoad(this.#path(at).type)) {
      this.found.push({ at, ...WHOLE_UNIFORM });
    }
    if ("base" in at) this.#value(at.base, false);
    if (at.kind === "unary") this.#value(at.operand, false);
    if (at.kind === "index") this.#value(at.index);
    if (at.kind === "binary") { for (const side of [at.left, at.right]) this.#value(side); }
    if (at.kind !== "call") return;
    const isOwn = this.#declarations.get(at.callee.name)?.kind === "fn";
    for (const argument of at.args) {
      this.#value(argument);
      if (isOwn && this.#pointee(argument)?.isPart) {
        this.found.push({ at: argument, ...PART_AS_ARGUMENT });
      }
    }
  }
}

/** The first fatal construct that is compiled with an entry point. */
export function findPanic(code: string, entryPoint: string): Panic | undefined {
  const [module, { variables }] = [parse(code), reflect(code)];
  const { declarations } = module;
  const uniforms = variables.filter(({ space }) => space === "uniform");
  const search = new PanicSearch(declarations, new Map(uniforms.map((it) => [it.name, it.layout])));
  const reached = namesReached(module, declarations.get(entryPoint)!);
  // Even a function that nothing calls is compiled, unless it needs a variable that is left out.
  const isCompiled = (declaration: Declaration): boolean =>
    !declaration.attributes.has("compute") && namesReached(module, declaration).values()
      .every((name) => reached.has(name) || declarations.get(name)?.kind !== "var");
  for (const declaration of declarations.values()) {
    if (declaration.kind !== "fn") continue;
    if (reached.has(declaration.name) || isCompiled(declaration)) search.block(declaration.body);
  }
  return search.found[0];
}
