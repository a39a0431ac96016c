import { InputError } from "./errors.ts";
import type { Gpu } from "./gpu.ts";

/** A kernel's launch parameters by name, such as `{ workgroupSize: 256 }`. */
export type Launch = Readonly<Record<string, number>>;

/** Launch parameters by tuning key. A plan's `tunable.key` names its entry. */
export type Tuning = Readonly<Record<string, Launch>>;

/** The values worth trying for each launch parameter. */
export type LaunchSpace<L extends Launch = Launch> = {
  readonly [Name in keyof L]: readonly number[];
};

/** What can be tuned in a plan. */
export interface Tunable<L extends Launch = Launch> {
  /** Shared by the plans that one choice of parameters should serve. */
  readonly key: string;
  /** The parameters in use. */
  readonly launch: L;
  /** The values worth trying. */
  readonly space: LaunchSpace<L>;
}

/** Lays the `Gpu`'s tuning, and then the caller's `overrides`, over a kernel's defaults. */
export function chooseLaunch<L extends Launch>(
  gpu: Gpu,
  defaults: Tunable<L>,
  overrides: Launch = {},
): Tunable<L> {
  const { key, space } = defaults;
  const launch = { ...defaults.launch, ...gpu.tuning[key], ...overrides };
  for (const [name, value] of Object.entries(launch)) {
    if (!Object.hasOwn(defaults.launch, name)) {
      const known = Object.keys(defaults.launch).join(", ");
      const remedy = name in overrides ? "" : ". The tuning is stale or damaged: tune again";
      throw new InputError(
        `${key} has no launch parameter ${JSON.stringify(name)}; it takes ${known}${remedy}`,
      );
    }
    if (!Number.isSafeInteger(value) || value < 1) {
      throw new InputError(`${name} must be a whole number, 1 or more, but is ${value}`);
    }
  }
  return { key, space, launch };
}

/** Throws unless each named parameter has one of the values that its kernel declares. */
export function assertInSpace({ key, launch, space }: Tunable, names = Object.keys(space)): void {
  for (const name of names) {
    if (space[name].includes(launch[name])) continue;
    throw new InputError(
      `${name} of ${key} must be one of ${space[name].join(", ")}, but is ${launch[name]}`,
    );
  }
}
