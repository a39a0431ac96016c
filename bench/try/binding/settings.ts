import { InputError } from "../../../kernels/runtime/mod.ts";
import {
  evaluate,
  explaining,
  type ExpressionValue,
} from "../../../wgsl/read/template/expression.ts";
import type { Point } from "../../results/ids.ts";
import type { Assignments } from "../experiment.ts";
import { reading, type Reflected } from "./entry.ts";

/** `numel`, the sizes and the options, which fill fields and overrides of their names. */
export type Automatic = ReadonlyMap<string, number | readonly number[]>;

/** What expressions can name, beside the tensors and the shader's constants and defines. */
export interface Scope {
  entry: Reflected;
  /** `--set`, with the point's settings. */
  set: Assignments;
  /** Gains the names in `set` that are asked for. */
  used: Set<string>;
  automatic: Automatic;
  /** The values that a sweep now has. */
  point: Point;
}

/** The values of fields and overrides for one launch: `--set`, or else the automatic ones. */
export class PassSettings {
  readonly #evaluating = new Set<string>();

  /** `tensors` has each one's `shape`, `strides`, `numel`, `bytes` and `rank`. */
  constructor(readonly scope: Scope, readonly tensors: ReadonlyMap<string, ExpressionValue>) {}

  /** The numbers in the expressions of a flag. */
  evaluate(flag: string, text: string): number[] {
    const shown = JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
    return explaining(`${flag} ${shown}`, () => evaluate(text, (name) => this.#lookup(name)));
  }

  /** The one number in a flag's expression. */
  number(flag: string, text: string): number {
    const values = this.evaluate(flag, text);
    if (values.length === 1) return values[0];
    throw new InputError(`${flag} needs one number, but has ${values.length}`);
  }

  /** What `--set` gives the first of `names` that it mentions. */
  explicit(names: readonly string[]): number[] | undefined {
    const name = names.find((it) => Object.hasOwn(this.scope.set, it));
    if (name === undefined) return undefined;
    if (this.#evaluating.has(name)) throw new InputError(`${name} depends on itself`);
    this.scope.used.add(name);
    this.#evaluating.add(name);
    const values = this.evaluate(`--set ${name}`, this.scope.set[name]);
    this.#evaluating.delete(name);
    return values;
  }

  /** The value that a field of this name takes unless it is set. */
  automatic(name: string): number[] | undefined {
    const value = this.scope.automatic.get(name);
    return value === undefined ? undefined : [value].flat();
  }

  /** An override's value, if it is set or automatic. */
  override = (name: string): number | undefined => {
    const values = this.explicit([name]) ?? this.automatic(name);
    if (!values || values.length === 1) return values?.[0];
    throw new InputError(`the override ${name} takes one number, not ${values.length}`);
  };

  #lookup(name: string): ExpressionValue {
    const { tensors, scope: { automatic, point, entry: { source, module } } } = this;
    const given = automatic.get(name) ?? tensors.get(name) ?? this.explicit([name]);
    if (given !== undefined) return Array.isArray(given) && given.length === 1 ? given[0] : given;
    if (typeof point[name] === "number") return point[name];
    const constants = [...module.constants, ...module.overrides.map((it) => it.name)];
    if (constants.includes(name)) return reading(source, () => module.valueOf(name, this.override));
    const defined = source.macro(name);
    if (defined !== undefined) return defined;
    const offered = new Set([...automatic.keys(), ...tensors.keys(), ...constants]);
    const usable = [...offered].filter((it) => /^\p{XID_Continue}+$/u.test(it));
    throw new InputError(`${name} is unknown; the names on offer are ${usable.join(", ")}`);
  }
}
