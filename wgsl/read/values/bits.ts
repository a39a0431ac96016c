// Floats are JavaScript numbers. Widening a NaN would change its bits, and shaders do carry
// integers through floats, so a NaN keeps its original bits in the low word of the double.

const buffer = new ArrayBuffer(8);
const doubles = new Float64Array(buffer);
const singles = new Float32Array(buffer);
const words = new Int32Array(buffer);
const shorts = new Uint16Array(buffer);

/** Made on first use, so that shaders can be read where there is no such class. */
let halves: Float16Array | undefined;

const QUIET_NAN = 0x7ff80000;

export function f64FromWords(low: number, high: number): number {
  words[0] = low;
  words[1] = high;
  return doubles[0];
}

/** Word 0 is the low one. */
export function wordOfF64(value: number, word: number): number {
  doubles[0] = value;
  return words[word];
}

export function f32FromBits(bits: number): number {
  if ((bits & 0x7fffffff) > 0x7f800000) return f64FromWords(bits, QUIET_NAN);
  words[0] = bits;
  return singles[0];
}

/** The bits, as a signed integer. */
export function bitsOfF32(value: number): number {
  if (value !== value) {
    const kept = wordOfF64(value, 0);
    return (kept & 0x7fffffff) > 0x7f800000 ? kept : 0x7fc00000;
  }
  singles[0] = value;
  return words[0];
}

export function f16FromBits(bits: number): number {
  if ((bits & 0x7fff) > 0x7c00) return f64FromWords(bits & 0xffff, QUIET_NAN);
  shorts[0] = bits;
  return (halves ??= new Float16Array(buffer))[0];
}

export function bitsOfF16(value: number): number {
  if (value !== value) {
    const kept = wordOfF64(value, 0);
    return kept >>> 16 === 0 && (kept & 0x7fff) > 0x7c00 ? kept : 0x7e00;
  }
  (halves ??= new Float16Array(buffer))[0] = value;
  return shorts[0];
}

export function countOnes(bits: number): number {
  bits -= bits >>> 1 & 0x55555555;
  bits = (bits & 0x33333333) + (bits >>> 2 & 0x33333333);
  return Math.imul(bits + (bits >>> 4) & 0x0f0f0f0f, 0x01010101) >>> 24;
}
