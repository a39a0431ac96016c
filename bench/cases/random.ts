import type { RandomFill } from "./case.ts";

const GOLDEN = 0x9e3779b9 | 0;

/** A one-to-one hash of 32 bits. */
export function scramble(value: number): number {
  value = Math.imul(value ^ (value >>> 16), 0x21f0aaad);
  value = Math.imul(value ^ (value >>> 15), 0x735a2d97);
  return value ^ (value >>> 15);
}

function startOf(seed: number, stream: string): number {
  let state = seed | 0;
  for (const character of stream) state = scramble(state + character.codePointAt(0)!);
  return scramble(state);
}

/** A seeded source of numbers from 0 up to 1. Each `stream` of one seed is independent. */
export function randomSource(seed: number, stream = ""): () => number {
  // A Weyl sequence through an integer hash: fast enough for hundreds of millions of elements.
  const counter = Int32Array.of(startOf(seed, stream));
  return () => (scramble(counter[0] += GOLDEN) >>> 0) / 2 ** 32;
}

/** Fills `block` from the numbers that `randomSource` gives after its first `skipped`. */
export function fillRandom(
  block: Float64Array,
  { range: [low, high], zeros = 0, step = 0 }: RandomFill,
  seed: number,
  stream: string,
  skipped: number,
): void {
  let counter = startOf(seed, stream) + Math.imul(skipped, GOLDEN) | 0;
  for (let i = 0; i < block.length; i++) {
    counter = counter + GOLDEN | 0;
    // One draw decides both whether the element is zero and, if not, its value.
    const draw = ((scramble(counter) >>> 0) * 2 ** -32 - zeros) / (1 - zeros);
    const value = draw < 0 ? 0 : low + draw * (high - low);
    block[i] = step > 0 ? Math.floor(value / step) * step : value;
  }
}

/** `count` distinct indices below `size`, ascending, with the first and the last among them. */
export function sampleIndices(size: number, count: number, seed: number): number[] {
  const next = randomSource(seed, "rows");
  const chosen = new Set([0, size - 1]);
  while (chosen.size < Math.min(count, size)) chosen.add(Math.floor(next() * size));
  return [...chosen].sort((left, right) => left - right);
}
