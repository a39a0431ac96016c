import { parseWithinLimits } from "./limits.ts";
import type { Declaration, Field, Module } from "./syntax/tree.ts";
import { expressionsOf, statementsIn, visitParts } from "./syntax/walk.ts";
import type { ExpressionValue } from "./template/expression.ts";
import { ModuleScope, type Overrides } from "./values/module_scope.ts";
import { leafOf, partsOf, roundUp, type ScalarName, type TypeLayout } from "./values/types.ts";
import { partOf, type Value } from "./values/value.ts";

/** A variable that the host binds. */
export interface ModuleVariable {
  name: string;
  /** A `handle` is a texture or a sampler. */
  space: "storage" | "uniform" | "immediate" | "handle";
  access: "read" | "read_write";
  /** Absent for an immediate, as is `binding`. */
  group?: number;
  binding?: number;
  layout: TypeLayout;
}

/** An `override` declaration. */
interface Override {
  name: string;
  /** Its key among a pipeline's constants: its `@id`, or else its name. */
  key: string;
  type: ScalarName;
  hasDefault: boolean;
}

/** A compute entry point. */
export interface EntryPoint {
  name: string;
  /** The variables that it or its callees name, in the order of the source. */
  variables: readonly ModuleVariable[];
  /** The overrides, likewise. */
  overrides: readonly Override[];
  /** Whether it reaches a built-in function or value of subgroups or quads. */
  usesSubgroups: boolean;
  workgroupSize(overrides?: Overrides): [number, number, number];
  /** As WebGPU counts it: each variable that it uses, rounded up to 16 bytes. */
  workgroupBytes(overrides?: Overrides): number;
}

/** What a shader declares, whether or not it is used. */
export interface Reflection {
  enables: readonly string[];
  entryPoints: readonly EntryPoint[];
  variables: readonly ModuleVariable[];
  overrides: readonly Override[];
  /** The names of those at the top level. */
  constants: readonly string[];
  /** The one called `name`, or else the only one. */
  entryPoint(name?: string): EntryPoint;
  /** The value of a `const` or an `override`. A bool is 0 or 1. */
  valueOf(name: string, overrides?: Overrides): ExpressionValue;
}

const SUBGROUP_WORD = /^(subgroup[A-Z_]|quad(Broadcast|Swap)|num_subgroups$)/;

/**
 * Reads what a shader declares. Function bodies are parsed and no more, so a built-in that cannot
 * be run is no obstacle. Here and in the result, faults are thrown as `WgslError`.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * const shader = reflect("override n = 64; @compute @workgroup_size(n / 2, 2) fn main() {}");
 * assert.deepEqual(shader.entryPoint().workgroupSize({ n: 16 }), [8, 2, 1]);
 * ```
 */
export function reflect(code: string): Reflection {
  const module = parseWithinLimits(code);
  const scope = new ModuleScope(module);
  const all = [...module.declarations.values()];
  const variables = all
    .filter(({ kind, space }) => kind === "var" && !["private", "workgroup"].includes(space[0]))
    .map((it) => variableOf(scope, it));
  const ofKind = (kind: string): Declaration[] => all.filter((it) => it.kind === kind);
  const overrides = ofKind("override").map((it) => overrideOf(scope, it));
  const entryPoints = scope.entryPoints().map((entry): EntryPoint => {
    const reached = namesReached(module, entry);
    return {
      name: entry.name,
      variables: variables.filter(({ name }) => reached.has(name)),
      overrides: overrides.filter(({ name }) => reached.has(name)),
      usesSubgroups: usesSubgroups(module, entry),
      workgroupSize: (given) => new ModuleScope(module, given).workgroupSize(entry),
      workgroupBytes(given): number {
        const sized = new ModuleScope(module, given);
        return all.filter(({ name, space }) => space[0] === "workgroup" && reached.has(name))
          .reduce((sum, it) => sum + roundUp(sized.typeOf(it).size, 16), 0);
      },
    };
  });
  return {
    enables: module.enables,
    entryPoints,
    variables,
    overrides,
    constants: ofKind("const").map(({ name }) => name),
    entryPoint: (name) => entryPoints[scope.entryPoints().indexOf(scope.entryPoint(name))],
    valueOf: (name, given) =>
      plain(new ModuleScope(module, given).valueOfDeclared(scope.declared(name))),
  };
}

/** The built-in value that a parameter or a member stands for, if any. */
export function builtinOf({ attributes }: Field): string | undefined {
  const word = attributes.get("builtin")?.[0];
  return word?.kind === "name" ? word.name : undefined;
}

export function usesSubgroups(module: Module, entry: Declaration): boolean {
  return [...namesReached(module, entry)]
    .flatMap((name) => module.declarations.get(name)?.fields.map(builtinOf) ?? name)
    .some((word) => SUBGROUP_WORD.test(word ?? ""));
}

/** The names that an entry point uses, itself or through other declarations. */
export function namesReached({ declarations }: Module, entry: Declaration): Set<string> {
  const reached = new Set([entry.name]);
  for (const name of reached) declarations.get(name)?.uses.forEach((used) => reached.add(used));
  return reached;
}

function variableOf(scope: ModuleScope, declaration: Declaration): ModuleVariable {
  const { name, space: [stated, access] } = declaration;
  const isImmediate = stated === "immediate" || stated === "push_constant";
  const isBuffer = stated === "storage" || stated === "uniform";
  return {
    name,
    space: isBuffer ? stated : isImmediate ? "immediate" : "handle",
    access: stated === "storage" && access && access !== "read" ? "read_write" : "read",
    group: scope.attribute(declaration, "group"),
    binding: scope.attribute(declaration, "binding"),
    layout: scope.typeOf(declaration) as TypeLayout,
  };
}

function overrideOf(scope: ModuleScope, declaration: Declaration): Override {
  const { name, value } = declaration;
  const key = String(scope.attribute(declaration, "id") ?? name);
  const type = scope.at(declaration, () => leafOf(scope.typeOf(declaration))) as ScalarName;
  return { name, key, type, hasDefault: value !== undefined };
}

function plain(value: Value): ExpressionValue {
  if (value.type.kind === "scalar") return Number(value.scalars[0]);
  const parts = partsOf(value.type).map((it) => [it.name, plain(partOf(value, it))] as const);
  return value.type.kind === "struct" ? Object.fromEntries(parts) : parts.map(([, it]) => it);
}

/**
 * The names at a shader's top level whose values it may read. A variable that is not among them is
 * only stored to, or has its length taken. Taking an address counts as a read.
 */
export function namesRead(code: string): Set<string> {
  const read = new Set<string>();
  const functions = [...parseWithinLimits(code).declarations.values()];
  for (const statement of statementsIn(functions.flatMap(({ body }) => body))) {
    const stored = statement.kind === "assign" && !statement.operator && statement.target;
    for (const whole of expressionsOf(statement)) {
      visitParts(whole, whole !== stored, (part, parent, isParentRead) => {
        const isRead = isParentRead || parent?.kind === "index" && part === parent.index;
        if (isRead && part.kind === "name" && !part.local) read.add(part.name);
        return part.kind === "call" ? part.callee.name !== "arrayLength" : isRead;
      });
    }
  }
  return read;
}
