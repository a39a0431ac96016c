import {
  arithmetic,
  F16,
  F32,
  F64,
  type Format,
  interleavedChains,
  largest,
  MATHS,
  sum,
} from "../../../../references/probes/floats.ts";
import { between, float, type Random, several, word } from "../draws.ts";
import { type CheckSpec, everyPair, laneByLane } from "../check_spec.ts";

/** Zero, the ends of the normal range, and values whose sums cancel or round, with both signs. */
export function edgesOf(format: Format): number[] {
  const step = 2 ** -format.fraction;
  return [0, 1, 1 + step, 2 - step, 3, step / 2, 2 ** format.minExponent, largest(format)]
    .flatMap((magnitude) => [magnitude, -magnitude]);
}

function scalars(format: Format, reach: number): CheckSpec {
  // Operands of like size test rounding and cancelling; the others, the exponent's range.
  const draw = (next: Random): number =>
    next() < 0.75 ? float(next, format, -4, 4) : float(next, format, -reach, reach);
  return laneByLane(
    (next) => ({ a: draw(next), b: draw(next), c: draw(next) }),
    ({ a, b, c }) => arithmetic(format, a, b, c),
    everyPair(edgesOf(format), (a, b, next) => ({ a, b, c: draw(next) })),
  );
}

function pair(next: Random, format: Format): number[] {
  return several(2, () => float(next, format, -7, 7));
}

function halfPairs(): CheckSpec {
  return laneByLane(
    (next) => ({ a: pair(next, F16), b: pair(next, F16), c: pair(next, F16) }),
    ({ a, b, c }) => {
      const [low, high] = several(2, (half) => arithmetic(F16, a[half], b[half], c[half]));
      return Object.fromEntries(Object.keys(low).map((name) => [name, [low[name], high[name]]]));
    },
    everyPair(edgesOf(F16), (a, b, next) => ({ a: [a, b], b: [b, -a], c: pair(next, F16) })),
  );
}

function maths(name: string, draw: (next: Random) => number, edges: number[]): CheckSpec {
  return laneByLane(
    (next) => ({ x: Math.fround(draw(next)) }),
    ({ x }) => ({ y: MATHS[name](x) }),
    { count: edges.length, at: (index) => ({ x: Math.fround(edges[index]) }) },
  );
}

/** The greatest f32 under π. */
const HALF_TURN = 3.141592502593994;
const ANGLES = [0, 1e-20, 1, Math.PI / 2, HALF_TURN].flatMap((angle) => [angle, -angle]);
const POSITIVE = [2 ** -126, 0.5, 1 - 2 ** -24, 1, 1 + 2 ** -23, 2, 4, 2 ** 125];

function angle(next: Random): number {
  return (2 * next() - 1) * HALF_TURN;
}

function exponent(next: Random): number {
  return (2 * next() - 1) * (next() < 0.5 ? 2 : 87);
}

function anySize(next: Random): number {
  return next() < 0.5 ? float(next, F32, -3, 3) : float(next, F32, -125, 125);
}

function positive(next: Random): number {
  return Math.abs(anySize(next));
}

function small(next: Random): number {
  return between(next, -15, 15);
}

/** The specs of floating-point arithmetic and functions, by shader. */
export const FLOATS: Readonly<Record<string, CheckSpec>> = {
  "f32": scalars(F32, 60),
  "f64": scalars(F64, 500),
  "f16-pair": halfPairs(),
  "pairwise-add": laneByLane(
    (next) => ({ a: pair(next, F32), b: pair(next, F32), c: pair(next, F16), d: pair(next, F16) }),
    ({ a, b, c, d }) => ({
      singles: several(2, (i) => sum(F32, a[i], b[i])),
      halves: several(2, (i) => sum(F16, c[i], d[i])),
    }),
  ),
  "dual-issue": laneByLane(
    (next) => ({ a: small(next), b: small(next), c: small(next), word: word(next) }),
    (own) => interleavedChains(own.a, own.b, own.c, own.word),
  ),
  "sin": maths("sin", angle, ANGLES),
  "cos": maths("cos", angle, ANGLES),
  "exp": maths("exp", exponent, [0, 1, -1, 1e-20, -87, 88]),
  "log": maths("log", positive, POSITIVE),
  "sqrt": maths("sqrt", positive, POSITIVE),
  "reciprocal": maths("reciprocal", anySize, POSITIVE.flatMap((x) => [x, -x])),
  "inverse-sqrt": maths("inverse-sqrt", positive, POSITIVE),
};
