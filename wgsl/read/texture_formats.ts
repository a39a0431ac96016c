import { InputError } from "./errors.ts";
import type { FieldEncoding } from "./values/packing.ts";

const FORMAT = /^(r|rg|rgba|bgra)(8|16|32)(unorm|snorm|uint|sint|float)(-srgb)?$/;

/** What a texel holds. */
export interface TexelLayout {
  /** In the order of memory, such as `rgba`. */
  readonly channels: string;
  /** Of one channel. */
  readonly bits: number;
  readonly encoding: FieldEncoding;
  readonly bytes: number;
  /** Whether its colours, but not its alpha, are stored with sRGB's curve. */
  readonly isSrgb: boolean;
}

/** Reads a format's name. Packed, compressed and depth formats are refused. */
export function texelLayoutOf(format: string): TexelLayout {
  const [, channels, bits, encoding, srgb] = FORMAT.exec(format) ?? [];
  if (!channels) {
    throw new InputError(
      `the texture format ${format} is not supported; use one whose channels all have 8, 16 or ` +
        "32 bits, such as rgba8unorm or r32float",
    );
  }
  return {
    channels,
    bits: Number(bits),
    encoding: encoding as FieldEncoding,
    bytes: channels.length * Number(bits) / 8,
    isSrgb: srgb !== undefined,
  };
}
