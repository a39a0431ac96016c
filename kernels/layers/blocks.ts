/** GGML's block formats. A block is an f16 scale, then 32 small integers that it multiplies. */
export type BlockFormat = "q4_0" | "q8_0";

export const BLOCK_VALUES = 32;

export const BITS_PER_VALUE: Readonly<Record<BlockFormat, number>> = { q4_0: 4, q8_0: 8 };

export function blockBytes(format: BlockFormat): number {
  return 2 + BLOCK_VALUES * BITS_PER_VALUE[format] / 8;
}
