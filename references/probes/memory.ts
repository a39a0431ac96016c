import { F32, rounded } from "./floats.ts";
import type { Bounds } from "./want.ts";

const SLOTS = 64;

/** 2i + 1 to within 0.001. From 2²³ up f32 cannot hold it, and either neighbour is right. */
export function twiceAndOne(index: number): Bounds {
  const { low, high } = rounded(F32, 2 * index + 1) as Bounds;
  return { low: low - 0.001, high: high + 0.001 };
}

/** The digest of a private array that is filled in one order and read in another. */
export function scratchDigest(value: number, source: number): number {
  const [step, start] = [(source | 1) >>> 0, source >>> 8];
  const scratch = new Array<number>(SLOTS);
  for (let slot = 0; slot < SLOTS; slot++) scratch[slot * step % SLOTS] = value * (slot + 1);
  let digest = 0;
  for (let slot = 0; slot < SLOTS; slot++) {
    digest = digest * 31 + scratch[(start + slot) % SLOTS] >>> 0;
  }
  return digest;
}
