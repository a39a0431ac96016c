import { f32Bits, f32Value } from "../../../../references/probes/bits.ts";
import { arithmetic, F16, F32, rounded } from "../../../../references/probes/floats.ts";
import {
  decode,
  encode,
  magnitudes,
  packWord,
  pairwise,
  SMALL_FLOATS,
  type SmallFloat,
  withPositiveZeros,
} from "../../../../references/probes/small_floats.ts";
import { ANYTHING, type ResultValue, type Want } from "../../../../references/probes/want.ts";
import { between, float, type Random, several } from "../draws.ts";
import { type CheckSpec, laneByLane } from "../check_spec.ts";
import { edgesOf } from "./floats.ts";

const { f16, bf16 } = SMALL_FLOATS;
const EVERY_HALF = 2 ** 16;
const EXTREMES = [NaN, Infinity, -Infinity, 3.4e38, -3.4e38, 1e-45, -1e-45].map(f32Bits);

/** The bits of a magnitude, of the tie above it, or of an f32 on either side of that tie. */
function nearMagnitude(format: SmallFloat, index: number, which: number): number {
  const [value, above] = magnitudes(format).slice(index, index + 2);
  return which === 0 ? f32Bits(value) : f32Bits((value + above) / 2) + which - 2;
}

function float8(ocp: SmallFloat, fnuz: SmallFloat): CheckSpec {
  const edges = [ocp, fnuz].flatMap((format) =>
    several(
      8 * (magnitudes(format).length - 1),
      (it) => nearMagnitude(format, it >> 3, it % 4) + (it % 8 > 3 ? 2 ** 31 : 0),
    )
  ).concat(EXTREMES);
  return laneByLane(
    (next) => ({ code: between(next, 0, 255), bits: f32Bits(float(next, F32, -20, 18)) }),
    ({ code, bits }) => ({
      decoded_ocp: f32Bits(decode(ocp, code)),
      decoded_fnuz: f32Bits(decode(fnuz, code)),
      encoded_ocp: encode(ocp, f32Value(bits)),
      encoded_fnuz: encode(fnuz, f32Value(bits)),
    }),
    { count: edges.length, at: (index) => ({ code: index % 256, bits: edges[index] }) },
  );
}

/**
 * The bits of a value that has been an f32. WGSL may flush a subnormal and drop the sign of a zero,
 * and leaves open what becomes of infinities and NaNs.
 */
function throughFloat(value: number, bits: number, signBit: number): Want {
  if (!Number.isFinite(value)) return ANYTHING;
  if (Math.abs(value) >= 2 ** F32.minExponent) return bits;
  const admits = (got: ResultValue): boolean => got === bits || got === 0 || got === signBit;
  return { text: `0x${bits.toString(16)} or a zero`, admits };
}

function bf16Conversion(): CheckSpec {
  const value = (code: number): number => decode(bf16, code);
  const edge = (code: number, next: Random): number =>
    Number.isFinite(value(code))
      ? code * 2 ** 16 + 0x8000 + between(next, -1, 1)
      : EXTREMES[code % EXTREMES.length];
  return laneByLane(
    (next) => ({ code: between(next, 0, 0xffff), bits: f32Bits(float(next, F32, -126, 128)) }),
    ({ code, bits }) => ({
      widened: throughFloat(value(code), f32Bits(value(code)), 2 ** 31),
      round_trip: throughFloat(value(code), code, 2 ** 15),
      narrowed: throughFloat(f32Value(bits), encode(bf16, f32Value(bits)), 2 ** 15),
    }),
    { count: EVERY_HALF, at: (code, next) => ({ code, bits: edge(code, next) }) },
  );
}

function exactlyOrFlushed(value: number): Want {
  if (!Number.isFinite(value)) return ANYTHING;
  if (Math.abs(value) >= 2 ** F16.minExponent) return value;
  return { text: `${value} or 0`, admits: (got) => got === value || got === 0 };
}

function halfPrecision(): CheckSpec {
  const edges = edgesOf(F16);
  const operands = (code: number, next: Random, pair = Infinity): Record<string, number> => {
    const [a, b, c] = several(3, () => float(next, F16, -7, 7));
    const value = decode(f16, code);
    const single = float(next, F32, -26, 16);
    const chosen = pair < edges.length ** 2
      ? { a: edges[Math.floor(pair / edges.length)], b: edges[pair % edges.length] }
      : { a, b };
    return { code, as_single: value, as_half: value, single, c, ...chosen };
  };
  return laneByLane(
    (next) => operands(between(next, 0, 0xffff), next),
    ({ as_half: value, single, a, b, c }) => {
      const converted = exactlyOrFlushed(value);
      return Object.assign(arithmetic(F16, a, b, c), {
        unpacked: converted,
        widened: converted,
        round_trip: converted,
        narrowed: rounded(F16, single),
      });
    },
    { count: EVERY_HALF, at: (code, next) => operands(code, next, code) },
  );
}

/** Sums and products of these are exact in f32, so only the rounding to bfloat16 remains. */
function bf16Word(next: Random): number {
  return packWord(bf16, several(2, () => float(next, bf16, -7, 7)));
}

/** Where a pair's half cancels, its zero may have either sign. */
function withEitherZero(word: number): Want {
  const admits = (got: ResultValue): boolean => withPositiveZeros(bf16, Number(got)) === word;
  return { text: `0x${word.toString(16)}`, admits };
}

/** The specs of 8- and 16-bit formats, by shader. */
export const FORMATS: Readonly<Record<string, CheckSpec>> = {
  "e4m3": float8(SMALL_FLOATS.e4m3, SMALL_FLOATS.e4m3fnuz),
  "e5m2": float8(SMALL_FLOATS.e5m2, SMALL_FLOATS.e5m2fnuz),
  "f16": halfPrecision(),
  "bf16": bf16Conversion(),
  "bf16-pair": laneByLane((next) => ({ a: bf16Word(next), b: bf16Word(next) }), ({ a, b }) => ({
    sum: withEitherZero(pairwise(bf16, a, b, (x, y) => x + y)),
    product: pairwise(bf16, a, b, (x, y) => x * y),
  })),
};
