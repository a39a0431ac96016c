/**
 * GGML's block formats. A block is an f16 scale, then 32 small integers that it multiplies.
 *
 * @module
 */

/** The values in one block. */
export const BLOCK_VALUES = 32;

/** The bytes in one block. */
export const BLOCK_BYTES = { q4_0: 18, q8_0: 34 } as const;

/** A block format. */
export type Quantisation = keyof typeof BLOCK_BYTES;

const HALF = BLOCK_VALUES / 2;

/** Packs values, whose number is a multiple of 32. */
export function quantise(values: Float32Array, format: Quantisation): Uint8Array {
  const bytes = new Uint8Array(values.length / BLOCK_VALUES * BLOCK_BYTES[format]);
  const view = new DataView(bytes.buffer);
  for (let start = 0, at = 0; at < bytes.length; start += BLOCK_VALUES, at += BLOCK_BYTES[format]) {
    const block = values.subarray(start, start + BLOCK_VALUES);
    const extreme = block.reduce((most, value) => Math.abs(value) > Math.abs(most) ? value : most);
    // GGML works in f32, and multiplies by the reciprocal. Its q8_0 rounds ties away from zero.
    const scale = Math.fround(format === "q4_0" ? extreme / -8 : Math.abs(extreme) / 127);
    const scaled = (i: number): number => Math.fround(block[i] * Math.fround(scale && 1 / scale));
    const step = (i: number): number => Math.sign(scaled(i)) * Math.round(Math.abs(scaled(i)));
    const nibble = (i: number): number => Math.min(Math.trunc(Math.fround(scaled(i) + 8.5)), 15);
    view.setFloat16(at, scale, true);
    for (let i = 0; i < BLOCK_BYTES[format] - 2; i++) {
      bytes[at + 2 + i] = format === "q4_0" ? nibble(i) | nibble(i + HALF) << 4 : step(i);
    }
  }
  return bytes;
}

/** The exact values of blocks. In q4_0 a byte's low half is value i, and its high half i + 16. */
export function dequantise(bytes: Uint8Array, format: Quantisation): Float32Array {
  const values = new Float32Array(bytes.length / BLOCK_BYTES[format] * BLOCK_VALUES);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (let start = 0, at = 0; at < bytes.length; start += BLOCK_VALUES, at += BLOCK_BYTES[format]) {
    const scale = view.getFloat16(at, true);
    for (let i = 0; i < BLOCK_VALUES; i++) {
      const step = format === "q8_0"
        ? view.getInt8(at + 2 + i)
        : (bytes[at + 2 + i % HALF] >> (i < HALF ? 0 : 4) & 15) - 8;
      values[start + i] = scale * step;
    }
  }
  return values;
}
