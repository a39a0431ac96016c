/** A seeded source of numbers from 0 up to 1. Each `stream` of one seed is independent. */
export function randomSource(seed: number, stream = ""): () => number {
  let state = seed | 0;
  for (const character of stream) state = mix(state + character.codePointAt(0)!);
  // A Weyl sequence through an integer hash: fast enough for hundreds of millions of elements.
  const counter = Int32Array.of(mix(state));
  return () => (mix(counter[0] += 0x9e3779b9 | 0) >>> 0) / 2 ** 32;
}

function mix(value: number): number {
  value = Math.imul(value ^ (value >>> 16), 0x21f0aaad);
  value = Math.imul(value ^ (value >>> 15), 0x735a2d97);
  return value ^ (value >>> 15);
}

/** `count` distinct indices below `size`, ascending, with the first and the last among them. */
export function sampleIndices(size: number, count: number, seed: number): number[] {
  const next = randomSource(seed, "rows");
  const chosen = new Set([0, size - 1]);
  while (chosen.size < Math.min(count, size)) chosen.add(Math.floor(next() * size));
  return [...chosen].sort((left, right) => left - right);
}
