// Valid WGSL on which naga's SPIR-V writer panics. That ends Deno's process, with no word of the shader.

import { parseWithinLimits } from "../read/limits.ts";
import { namesReached, reflect } from "../read/reflect.ts";
import type { Span } from "../read/syntax/error.ts";
import type { Declaration, Expression, Local, Statement } from "../read/syntax/tree.ts";
import { blocksOf, expressionsOf, visitParts } from "../read/syntax/walk.ts";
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

/** The first fatal construct that is compiled with an entry point. */
export function findPanic(code: string, entryPoint: string): Panic | undefined {
  const module = parseWithinLimits(code);
  const { declarations } = module;
  const uniforms = reflect(code).variables.filter(({ space }) => space === "uniform");
  /** What each `let` of a pointer points at. */
  const pointers = new Map<Local | undefined, NamedMemory>();
  let found: Panic | undefined;

  function pointeeOf(it: Expression): NamedMemory | undefined {
    if (it.kind === "name") return pointers.get(it.local);
    return it.kind === "unary" && it.operator === "&" ? memoryOf(it.operand) : undefined;
  }

  function memoryOf(it: Expression): NamedMemory {
    if (it.kind === "unary") return memoryOf(it.operand);
    if (it.kind === "name") {
      const uniform = uniforms.find(({ name }) => !it.local && name === it.name);
      return pointers.get(it.local) ?? { isPart: false, type: uniform?.layout };
    }
    if (it.kind !== "index" && it.kind !== "member") return { isPart: false };
    const { type } = memoryOf(it.base);
    const member = type?.kind === "struct" && it.kind === "member"
      ? type.members.find(({ name }) => name === it.member)
      : undefined;
    return { isPart: true, type: type?.kind === "array" ? type.element : member?.type };
  }

  function check(at: Expression, parent?: Expression): void {
    const isLoaded = !parent ||
      parent.kind !== "unary" && !("base" in parent && parent.base === at);
    const isPassed = parent?.kind === "call" && declarations.get(parent.callee.name)?.kind === "fn";
    const pointee = pointeeOf(at);
    if (isLoaded && !pointee && isFatalToLoad(memoryOf(at).type)) {
      found ??= { at, ...WHOLE_UNIFORM };
    }
    if (isPassed && pointee?.isPart) found ??= { at, ...PART_AS_ARGUMENT };
  }

  function search(block: readonly Statement[]): void {
    for (const statement of block) {
      for (const expression of expressionsOf(statement)) visitParts(expression, undefined, check);
      const pointee = statement.kind === "let" && pointeeOf(statement.value!);
      if (pointee) pointers.set(statement.local, pointee);
      blocksOf(statement).forEach(search);
      if (["return", "break", "continue"].includes(statement.kind)) return;
    }
  }

  const reached = namesReached(module, declarations.get(entryPoint)!);
  // Even a function that nothing calls is compiled, unless it needs a variable that is left out.
  const isCompiled = (declaration: Declaration): boolean =>
    !declaration.attributes.has("compute") && namesReached(module, declaration).values()
      .every((name) => reached.has(name) || declarations.get(name)?.kind !== "var");
  for (const it of declarations.values()) {
    if (it.kind === "fn" && (reached.has(it.name) || isCompiled(it))) search(it.body);
  }
  return found;
}
