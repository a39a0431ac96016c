import {
  type IntegerOperands,
  integers32,
  integers64,
  packedDots,
  unsignedRemainder,
} from "../../../../references/probes/integers.ts";
import type { ResultValue, Wants } from "../../../../references/probes/want.ts";
import { KNOWN_FAULTS } from "../../../harness/verify/known_faults.ts";
import { between, type Random, word } from "../draws.ts";
import { type CheckSpec, everyPair, laneByLane, withKnownFault } from "../check_spec.ts";

function integers<T extends ResultValue>(
  bits: number,
  convert: (value: bigint) => T,
  answers: (own: IntegerOperands<T>) => Wants,
): CheckSpec {
  const [top, half] = [1n << BigInt(bits - 1), 1n << BigInt(bits / 2)];
  const edges = [5n, -77n, 77n, -5n, 0n, 1n, -1n, 2n, half - 1n, half, -half, top - 1n, -top];
  // Every length is as likely as any other, or most quotients would be 0 or ±1.
  const draw = (next: Random): bigint =>
    BigInt.asIntN(64, BigInt(word(next)) << 32n | BigInt(word(next))) >>
    BigInt(between(next, 64 - bits, 62));
  const operands = (a: bigint, b: bigint, next: Random): IntegerOperands<T> => ({
    a: convert(a),
    b: convert(b),
    // WGSL defines a shift past the width, but has no 64-bit integers to define it for.
    shift: between(next, 0, bits === 32 ? 35 : 63),
    count: between(next, 0, 35),
  });
  // The first lanes divide by 5, so that a wrong sign is reported on the plainest of examples.
  const pairs = everyPair(edges, (b, a, next) => operands(a, b, next));
  return withKnownFault(
    laneByLane((next) => operands(draw(next), draw(next), next), answers, pairs),
    KNOWN_FAULTS["signed-remainder"],
    (own: IntegerOperands<T>) => ({
      ...answers(own),
      remainder: convert(unsignedRemainder(bits, BigInt(own.a), BigInt(own.b))),
    }),
  );
}

function dots(bits: number): CheckSpec {
  const edges = [0, 0x01010101, 0x7f7f7f7f, 0x80808080, 0x77777777, 0x88888888, 0xffffffff];
  return laneByLane(
    (next) => ({ a: word(next), b: word(next) }),
    ({ a, b }) => packedDots(a, b, bits),
    everyPair(edges, (a, b) => ({ a, b })),
  );
}

/** The specs of integer arithmetic, by shader. */
export const INTEGERS: Readonly<Record<string, CheckSpec>> = {
  "i32": integers(32, Number, integers32),
  "i64": integers(64, BigInt, integers64),
  "dot-bytes": dots(8),
  "dot-nibbles": dots(4),
};
