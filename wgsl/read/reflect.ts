import { parseWithinLimits } from "./limits.ts";
import { fail, type Place, type Span } from "./syntax/error.ts";
import type { Declaration, Field, Module } from "./syntax/tree.ts";
import { ModuleScope, type Overrides } from "./values/module_scope.ts";
import {
  isSequence,
  leafOf,
  memberOf,
  roundUp,
  type ScalarName,
  type TypeLayout,
} from "./values/types.ts";
import { partOf, type Value } from "./values/value.ts";

/** A variable that the host binds. */
export interface ModuleVariable extends Place {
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
export interface Override extends Place {
  name: string;
  id?: number;
  /** Its key among a pipeline's constants: its `@id`, or else its name. */
  key: string;
  type: ScalarName;
  hasDefault: boolean;
}

/** A `const` at the module's top level. */
export interface Constant extends Place {
  name: string;
  /** The stated or inferred type, such as `u32`, `abstract-int` or `vec3<f32>`. */
  readonly type: string;
  /** The text between `=` and `;`. */
  initializer: Span;
}

/** A compute entry point. */
export interface EntryPoint extends Place {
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

/** A bool is 0 or 1. Vectors, matrices and arrays are lists. */
export type ConstantValue =
  | number
  | readonly ConstantValue[]
  | { readonly [member: string]: ConstantValue };

/** What a shader declares, whether or not it is used. */
export interface Reflection {
  enables: readonly string[];
  requires: readonly string[];
  entryPoints: readonly EntryPoint[];
  variables: readonly ModuleVariable[];
  overrides: readonly Override[];
  constants: readonly Constant[];
  /** The one called `name`, or else the only one. */
  entryPoint(name?: string): EntryPoint;
  /** The value of a `const` or an `override`. */
  valueOf(name: string, overrides?: Overrides): ConstantValue;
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
  const overrides = all.filter(({ kind }) => kind === "override").map((it) =>
    overrideOf(scope, it)
  );
  const constants = all.filter(({ kind }) => kind === "const").map((it): Constant => ({
    name: it.name,
    get type(): string {
      return scope.typeOf(it).name;
    },
    initializer: it.initializer!,
    ...scope.placeOf(it),
  }));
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
      ...scope.placeOf(entry),
    };
  });
  return {
    enables: module.enables,
    requires: module.requires,
    entryPoints,
    variables,
    overrides,
    constants,
    entryPoint: (name) => entryPoints[scope.entryPoints().indexOf(scope.entryPoint(name))],
    valueOf(name, given): ConstantValue {
      const declaration = module.declarations.get(name) ?? fail(`${name} is no constant`);
      return plain(new ModuleScope(module, given).valueOfDeclared(declaration));
    },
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
    ...scope.placeOf(declaration),
  };
}

function overrideOf(scope: ModuleScope, declaration: Declaration): Override {
  const { name, value } = declaration;
  const id = scope.attribute(declaration, "id");
  const type = scope.at(declaration, () => leafOf(scope.typeOf(declaration))) as ScalarName;
  const key = String(id ?? name);
  return { name, id, key, type, hasDefault: value !== undefined, ...scope.placeOf(declaration) };
}

function plain(value: Value): ConstantValue {
  const { type } = value;
  if (isSequence(type)) {
    const { element, count: length = 0 } = type;
    return Array.from({ length }, (_, i) => plain(partOf(value, element, i * element.width)));
  }
  if (type.kind !== "struct") return Number(value.scalars[0]);
  return Object.fromEntries(type.members.map(({ name }) => {
    const member = memberOf(type, name);
    return [name, plain(partOf(value, member.type, member.first))];
  }));
}
