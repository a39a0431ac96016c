import { cached } from "../lookup.ts";
import { fail, type Place, placesIn, type Span } from "../syntax/error.ts";
import type { Declaration, Field, Local, Module, Name } from "../syntax/tree.ts";
import { conversion } from "./conversions.ts";
import { Evaluator } from "./evaluator.ts";
import type { Calculator } from "./operation.ts";
import { isFloat, leafOf, type ScalarName, structType, type Type } from "./types.ts";
import { concretize, FOLDER, scalarValue, type Value } from "./value.ts";

/** Values for overrides, by name or by `@id`. One that is left undefined keeps its default. */
export type Overrides = Readonly<Record<string, number>> | ((name: string) => number | undefined);

/** The types and values of a module's declarations, each worked out when it is first needed. */
export class ModuleScope extends Evaluator {
  readonly calculator: Calculator = FOLDER;
  readonly #overrides: Overrides;
  readonly #types = new Map<Declaration, Type>();
  readonly #values = new Map<Declaration, Value>();
  readonly #locals = new Map<Local, Value>();
  readonly #underWay = new Set<Declaration>();
  #places?: (offset: number) => Place;
  #typing?: ModuleScope;

  constructor(readonly module: Module, overrides: Overrides = {}) {
    super();
    this.#overrides = overrides;
  }

  placeOf({ start }: Span): Place {
    return (this.#places ??= placesIn(this.module.code))(start);
  }

  declared(name: string): Declaration {
    return this.module.declarations.get(name) ?? fail(`${name} is not declared`);
  }

  /** The compute entry point called `name`, or else the only one. */
  entryPoint(name?: string): Declaration {
    const entries = this.entryPoints();
    const chosen = entries.filter((entry) => name === undefined || entry.name === name);
    if (chosen.length === 1) return chosen[0];
    if (entries.length === 0) fail("the shader has no @compute entry point");
    const names = entries.map((entry) => entry.name).join(", ");
    if (name === undefined) fail(`the shader has several entry points: ${names}`);
    fail(`the shader has no entry point ${name}; it has ${names}`);
  }

  entryPoints(): Declaration[] {
    return [...this.module.declarations.values()]
      .filter(({ kind, attributes }) => kind === "fn" && attributes.has("compute"));
  }

  workgroupSize(entry: Declaration): [number, number, number] {
    const sizes = entry.attributes.get("workgroup_size") ?? [];
    if (sizes.length === 0) fail(`${entry.name} has no @workgroup_size`, this.placeOf(entry));
    const [x, y = 1, z = 1] = sizes.map((it) => this.integer(it, 1));
    return [x, y, z];
  }

  /** The number in an attribute such as `@group(0)`. */
  attribute(owner: Declaration | Field, name: string, least = 0): number | undefined {
    const args = owner.attributes.get(name);
    return args && this.at(owner, () => this.integer(args[0], least));
  }

  declaredType({ name }: Name): Type | undefined {
    const declaration = this.module.declarations.get(name);
    const isType = declaration?.kind === "alias" || declaration?.kind === "struct";
    return isType ? this.typeOf(declaration) : undefined;
  }

  /** The type of anything but a function. */
  typeOf(declaration: Declaration): Type {
    const { kind, name, type, value, fields } = declaration;
    if (kind === "const") return this.valueOfDeclared(declaration).type;
    if (kind === "override" && !type && this.#typing !== this) {
      // Its default may use overrides that have no value, and any value gives the same type.
      this.#typing ??= new ModuleScope(this.module, () => 1);
      this.#typing.#typing = this.#typing;
      return this.#typing.typeOf(declaration);
    }
    return this.#once(this.#types, declaration, () => {
      if (kind !== "struct") return type ? this.type(type) : concretize(this.value(value!)).type;
      const members = fields.map((field) => ({
        name: field.local.name,
        type: this.type(field.type),
        align: this.attribute(field, "align", 1),
        size: this.attribute(field, "size", 1),
      }));
      return structType(name, members);
    });
  }

  /** The value of a `const` or an `override`. */
  valueOfDeclared(declaration: Declaration): Value {
    const { kind, name, type, value } = declaration;
    if (kind !== "const" && kind !== "override") fail(`${name} is no constant`);
    const stated = kind === "override" && this.typeOf(declaration);
    return this.#once(this.#values, declaration, () => {
      if (!stated) return this.valueAs(value!, type && this.type(type));
      const given = this.#given(declaration);
      if (given !== undefined) return overrideValue(name, leafOf(stated) as ScalarName, given);
      return value ? this.valueAs(value, stated) : fail(`the override ${name} has no default`);
    });
  }

  protected named({ name, local }: Name): Value {
    if (!local) return this.valueOfDeclared(this.declared(name));
    const value = local.constant ?? fail(`${name} is no constant`);
    return cached(this.#locals, local, () => this.value(value));
  }

  #given(override: Declaration): number | undefined {
    const overrides = this.#overrides;
    if (typeof overrides === "function") return overrides(override.name);
    const key = [override.name, String(this.attribute(override, "id") ?? override.name)]
      .find((it) => Object.hasOwn(overrides, it));
    return key === undefined ? undefined : overrides[key];
  }

  #once<T>(known: Map<Declaration, T>, declaration: Declaration, work: () => T): T {
    return cached(known, declaration, () => {
      if (this.#underWay.has(declaration)) fail(`${declaration.name} is defined by itself`);
      this.#underWay.add(declaration);
      try {
        return this.at(declaration, work);
      } finally {
        this.#underWay.delete(declaration);
      }
    });
  }
}

/** Converts as WebGPU does: an integer drops its fraction, and must be in range. */
function overrideValue(name: string, leaf: ScalarName, given: number): Value {
  const value = conversion("f64", leaf).run(given);
  const fits = isFloat(leaf) || leaf === "bool"
    ? Number.isFinite(value)
    : Number(value) === Math.trunc(given);
  if (!fits) fail(`the override ${name} is ${leaf}, which cannot hold ${given}`);
  return scalarValue(leaf, value);
}
