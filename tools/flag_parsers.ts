import { InvalidArgumentError } from "commander";
import { shapeIn } from "../bench/cases/options.ts";
import { MAX_RANK } from "../kernels/runtime/mod.ts";

/** A parser for a whole number within bounds. */
export function integerIn(low: number, high: number): (text: string) => number {
  return (text) => {
    const value = /^-?\d+$/.test(text) ? Number(text) : NaN;
    if (value >= low && value <= high) return value;
    throw new InvalidArgumentError(`It must be a whole number from ${low} to ${high}.`);
  };
}

export function finiteNumber(text: string): number {
  if (text.trim() !== "" && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError("It must be a finite number.");
}

/** Parses a shape such as `6144x4096`, `6144×4096` or `6144,4096`. */
export function shape(text: string): number[] {
  const sizes = shapeIn(text);
  if (sizes) return sizes;
  throw new InvalidArgumentError(
    `It must be 1 to ${MAX_RANK} positive sizes joined by x, such as 6144x4096.`,
  );
}

export const seed: (text: string) => number = integerIn(0, 2 ** 32 - 1);
