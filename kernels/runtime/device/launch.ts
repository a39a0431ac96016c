import type { Device } from "./device.ts";
import { InputError } from "./errors.ts";
import type { Launch } from "./tuning_file.ts";

export type { Launch };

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
  /** For a grid-stride kernel, the invocations that would each take exactly one step. */
  readonly covering?: number;
}

/** A fault in the tuning itself. `withTuningFallback` reports it, and does not fall back. */
class StaleTuningError extends InputError {}

/** The `Gpu`s on which a program is now being built without the tuning. */
const untuned = new WeakSet<Device>();

/**
 * Builds a program. One key serves many shapes, and parameters that were tuned on one may be
 * refused for another, so after a refusal `build` runs again with the kernels' defaults.
 */
export function withTuningFallback<T>(gpu: Device, build: () => T): T {
  try {
    return build();
  } catch (error) {
    const isRefusal = error instanceof InputError && !(error instanceof StaleTuningError);
    if (!isRefusal || Object.keys(gpu.tuning).length === 0) throw error;
  }
  untuned.add(gpu);
  try {
    return build();
  } finally {
    untuned.delete(gpu);
  }
}

/** Lays the `Gpu`'s tuning, and then the caller's `overrides`, over a kernel's defaults. */
export function chooseLaunch<L extends Launch>(
  gpu: Device,
  defaults: Tunable<L>,
  overrides: Launch = {},
): Tunable<L> {
  const { key, space } = defaults;
  const tuned = untuned.has(gpu) ? {} : gpu.tuning[key];
  const launch = { ...defaults.launch, ...tuned, ...overrides };
  for (const [name, value] of Object.entries(launch)) {
    const refusal = (problem: string): InputError =>
      Object.hasOwn(overrides, name)
        ? new InputError(problem)
        : new StaleTuningError(`${problem}. The tuning is stale or damaged: tune again`);
    if (!Object.hasOwn(defaults.launch, name)) {
      const known = Object.keys(defaults.launch).join(", ");
      throw refusal(`${key} has no launch parameter ${JSON.stringify(name)}; it takes ${known}`);
    }
    if (!Number.isSafeInteger(value) || value < 1) {
      throw refusal(`${name} must be a whole number, 1 or more, but is ${value}`);
    }
  }
  return { key, space, launch };
}

/** Throws unless each named parameter has one of the values that its kernel declares. */
export function assertInSpace(
  { key, launch, space }: Tunable,
  names: readonly string[] = Object.keys(space),
): void {
  for (const name of names) {
    if (space[name].includes(launch[name])) continue;
    throw new InputError(
      `${name} of ${key} must be one of ${space[name].join(", ")}, but is ${launch[name]}`,
    );
  }
}
