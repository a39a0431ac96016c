/** The results that WGSL's accuracy rules allow. It fixes no rounding mode, and may flush. */

import { ANYTHING, type Bounds, type Want } from "./want.ts";

/** An IEEE 754 format. */
export interface Format {
  /** The bits after the point. */
  fraction: number;
  /** The exponent of the least normal number. */
  minExponent: number;
}

export const F16: Format = { fraction: 10, minExponent: -14 };
export const F32: Format = { fraction: 23, minExponent: -126 };
export const F64: Format = { fraction: 52, minExponent: -1022 };

const double = new DataView(new ArrayBuffer(8));
const POWERS = Float64Array.from({ length: 2098 }, (_, index) => 2 ** (index - 1074));

/** 2 to a whole power, several times faster than `**`. */
export function power(exponent: number): number {
  return POWERS[exponent + 1074];
}

/** The spacing of a format's values at `value`. */
export function ulp({ fraction, minExponent }: Format, value: number): number {
  double.setFloat64(0, value);
  const exponent = (double.getUint16(0) >> 4 & 0x7ff) - 1023;
  return power(Math.max(exponent, minExponent) - fraction);
}

/** A format's greatest finite value. */
export function largest({ fraction, minExponent }: Format): number {
  return (2 - power(-fraction)) * power(1 - minExponent);
}

/** A subnormal result may be flushed to zero, and one that may overflow is left open. */
function allowed(format: Format, low: number, high: number, exact?: number): Want {
  if (!(Math.max(-low, high) <= largest(format))) return ANYTHING;
  const normal = power(format.minExponent);
  return {
    low: low > 0 && low < normal ? 0 : low,
    high: high < 0 && high > -normal ? 0 : high,
    exact,
  };
}

/** The neighbours of everything from `low` to `high`: what "correctly rounded" allows. */
export function rounded(format: Format, low: number, high = low): Want {
  const [lowStep, highStep] = [ulp(format, low), ulp(format, high)];
  // The host's own float64 result is already rounded, and either neighbour may be the other choice.
  if (format === F64) return allowed(format, low - lowStep, high + highStep);
  return allowed(
    format,
    Math.floor(low / lowStep) * lowStep,
    Math.ceil(high / highStep) * highStep,
  );
}

/**
 * Anything within `count` units in the last place of either neighbour of `exact`. That is how
 * WebGPU's conformance suite counts, and NVIDIA's `log` conforms only when counted so.
 */
function withinUlps(format: Format, exact: number, count: number): Want {
  const step = ulp(format, exact);
  const [below, above] = [Math.floor(exact / step), Math.ceil(exact / step)];
  return allowed(format, (below - count) * step, (above + count) * step, exact);
}

/** a + b. Where float64 loses a small term, it is nudged to the side on which the true sum lies. */
function sumOf(format: Format, a: number, b: number): number {
  const sum = a + b;
  const lost = Math.abs(a) > Math.abs(b) ? b - (sum - a) : a - (sum - b);
  return format === F64 || lost === 0 ? sum : sum + Math.sign(lost) * ulp(F64, sum);
}

/** What a + b may be. */
export function sum(format: Format, a: number, b: number): Want {
  return rounded(format, sumOf(format, a, b));
}

function quotient(format: Format, a: number, b: number): Want {
  const bounded = b !== 0 && Math.abs(b) <= power(-format.minExponent);
  return bounded ? withinUlps(format, a / b, 2.5) : ANYTHING;
}

/** What the five basic operations may give. `fma` may round its product, or not. */
export function arithmetic(format: Format, a: number, b: number, c: number): Record<string, Want> {
  const product = rounded(format, a * b);
  const { low, high } = product as Bounds;
  return {
    sum: sum(format, a, b),
    difference: sum(format, a, -b),
    product,
    quotient: quotient(format, a, b),
    multiply_add: product === ANYTHING
      ? ANYTHING
      : rounded(format, sumOf(format, low, c), sumOf(format, high, c)),
  };
}

function withinAbsolute(exact: number, error: number): Want {
  return { low: exact - error, high: exact + error, exact };
}

/** WGSL bounds `sqrt(x)` as it does `1.0 / inverseSqrt(x)`. */
function squareRoot(x: number): Want {
  const inverse = withinUlps(F32, 1 / Math.sqrt(x), 2) as Bounds;
  const { low } = quotient(F32, 1, inverse.high) as Bounds;
  const { high } = quotient(F32, 1, inverse.low) as Bounds;
  return { low, high, exact: Math.sqrt(x) };
}

/** What each f32 function may give. `sin` and `cos` are bounded only from −π to π. */
export const MATHS: Readonly<Record<string, (x: number) => Want>> = {
  "sin": (x) => withinAbsolute(Math.sin(x), 2 ** -11),
  "cos": (x) => withinAbsolute(Math.cos(x), 2 ** -11),
  "exp": (x) => withinUlps(F32, Math.exp(x), 3 + 2 * Math.abs(x)),
  "log": (x) =>
    x >= 0.5 && x <= 2 ? withinAbsolute(Math.log(x), 2 ** -21) : withinUlps(F32, Math.log(x), 3),
  "sqrt": squareRoot,
  "reciprocal": (x) => quotient(F32, 1, x),
  "inverse-sqrt": (x) => withinUlps(F32, 1 / Math.sqrt(x), 2),
};

/** The dual-issue chains, on whole numbers so small that nothing is rounded. */
export function interleavedChains(
  a: number,
  b: number,
  c: number,
  word: number,
): Record<string, Want> {
  let [multiplyAdds, greatest, words] = [c, c, word];
  for (let turn = 0; turn < 4; turn++) {
    multiplyAdds = multiplyAdds * a + b;
    greatest = Math.max(greatest - a, b);
    words = words * 8 + (words & word) >>> 0;
  }
  return { multiply_adds: multiplyAdds, sums: a + 4 * c, products: b * c ** 4, greatest, words };
}

/**
 * One element of A·B + C: exact for integers. In floats the terms may be added in any order, and
 * each of the products and sums may be off by one unit in the last place of the largest possible.
 */
export function productElement(
  row: readonly number[],
  column: readonly number[],
  addend: number,
  format?: Format,
): Want {
  let [sum, size] = [addend, Math.abs(addend)];
  for (let k = 0; k < row.length; k++) {
    sum += row[k] * column[k];
    size += Math.abs(row[k] * column[k]);
  }
  if (!format) return sum | 0;
  const error = 2 * row.length * ulp(format, size);
  return { low: sum - error, high: sum + error };
}

/** 2i + 1 to within 0.001. From 2²³ up f32 cannot hold it, and either neighbour is right. */
export function twiceAndOne(index: number): Bounds {
  const { low, high } = rounded(F32, 2 * index + 1) as Bounds;
  return { low: low - 0.001, high: high + 0.001 };
}
