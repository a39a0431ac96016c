import { type Format, power } from "../../../references/probes/floats.ts";

/** A seeded source of numbers from 0 up to 1. */
export type Random = () => number;

/** A whole number from `low` to `high`. */
export function between(next: Random, low: number, high: number): number {
  return low + Math.floor(next() * (high - low + 1));
}

/** 32 random bits. */
export function word(next: Random): number {
  return next() * 2 ** 32;
}

/** A lane's one word. */
export function oneWord(next: Random): { value: number } {
  return { value: word(next) };
}

/** A word that a lane offers, and one that picks where it reads. */
export function routed(next: Random): { value: number; source: number } {
  return { value: word(next), source: word(next) };
}

/** A normal float of either sign, from 2^`least` up to 2^`most`, its scale uniform. */
export function float(
  next: Random,
  { fraction }: Pick<Format, "fraction">,
  least: number,
  most: number,
): number {
  const steps = power(fraction);
  const share = fraction > 32 ? (word(next) + next()) / 2 ** 32 : next();
  const significand = (steps + Math.min(Math.floor(share * steps), steps - 1)) / steps;
  return (next() < 0.5 ? -significand : significand) * power(between(next, least, most - 1));
}

/** `length` values, each drawn anew. */
export function several<T>(length: number, draw: (index: number) => T): T[] {
  const values: T[] = [];
  for (let index = 0; index < length; index++) values.push(draw(index));
  return values;
}
