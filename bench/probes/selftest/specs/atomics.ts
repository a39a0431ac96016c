import {
  compareAndSwap,
  EXCHANGE,
  historyOf,
  OPERATIONS,
  type Update,
  updateOf,
} from "../../../../references/probes/atomics.ts";
import { f32Bits, f32Value, f64Bits, f64Value } from "../../../../references/probes/bits.ts";
import { F32, F64 } from "../../../../references/probes/floats.ts";
import {
  packWord,
  pairwise,
  SMALL_FLOATS,
  type SmallFloat,
  withPositiveZeros,
} from "../../../../references/probes/small_floats.ts";
import type { ResultValue, Want } from "../../../../references/probes/want.ts";
import { between, float, type Random, several, word } from "../draws.ts";
import { type CheckBatch, type CheckSpec, spec } from "../check_spec.ts";

/** The lanes that contend for a cell in storage. Retries grow with the square of this. */
const LANES_PER_CELL = 64;

interface UpdateKind extends Update {
  name: string;
  draw(next: Random): ResultValue;
  /** What a cell in storage starts as; by default, another operand. */
  first?: ResultValue;
  /** For the bits of floats: the same with −0 as +0, since WGSL may drop the sign of a zero. */
  canonical?(stored: ResultValue): ResultValue;
}

interface Operands {
  value: ResultValue[];
}

/** What each lane may have found, by kind, and what each cell must end as. */
function judgeCells(
  kinds: readonly UpdateKind[],
  { operands, results }: CheckBatch<Operands>,
  cellOf: (lane: number) => number,
  firstOf: (index: number) => ResultValue,
): { before: Want[][]; last: Want[] } {
  const before = operands.map((): Want[] => []);
  const last: Want[] = [];
  for (const [cell, lanes] of Map.groupBy(operands.keys(), cellOf)) {
    kinds.forEach((kind, slot) => {
      const index = cell * kinds.length + slot;
      const { canonical = (stored: ResultValue) => stored } = kind;
      const allow = (want: Want): Want =>
        typeof want === "object" || !kind.canonical
          ? want
          : { text: `0x${want.toString(16)}`, admits: (got) => canonical(got) === want };
      const accesses = lanes.map((lane) => ({
        operand: operands[lane].value[slot],
        found: canonical((results[lane].before as ResultValue[])[slot]),
      }));
      const history = historyOf(kind, canonical(firstOf(index)), accesses);
      lanes.forEach((lane, turn) => before[lane][slot] = allow(history.found[turn]));
      last[index] = allow(history.last);
    });
  }
  return { before, last };
}

function drawing(kinds: readonly UpdateKind[]): Pick<CheckSpec<Operands>, "draw" | "kinds"> {
  return {
    kinds: kinds.map(({ name }) => name),
    draw: (next) => ({ value: kinds.map(({ draw }) => draw(next)) }),
  };
}

function inStorage(...kinds: UpdateKind[]): CheckSpec {
  return spec({
    ...drawing(kinds),
    cells: (lanes, next) =>
      several(lanes / LANES_PER_CELL, () => kinds.map(({ first, draw }) => first ?? draw(next)))
        .flat(),
    expect(batch) {
      const cellOf = (lane: number): number =>
        (lane >> 2) % (batch.operands.length / LANES_PER_CELL);
      const { before, last } = judgeCells(kinds, batch, cellOf, (it) => batch.firstCells[it]);
      return { lane: (lane) => ({ before: before[lane] }), cells: last };
    },
  });
}

function inWorkgroup(zero: ResultValue, ...kinds: UpdateKind[]): CheckSpec {
  return spec({
    ...drawing(kinds),
    expect(batch) {
      const cellOf = (lane: number): number => Math.floor(lane / batch.blockSize);
      const { before, last } = judgeCells(kinds, batch, cellOf, () => zero);
      const after = (cell: number): Want[] =>
        last.slice(cell * kinds.length, (cell + 1) * kinds.length);
      return { lane: (lane) => ({ before: before[lane], after: after(cellOf(lane)) }) };
    },
  });
}

const signed = (value: number): number => value | 0;
const unsigned = (value: number): number => value >>> 0;

function integer(name: string, wrap = signed, load?: (stored: number) => number): UpdateKind {
  // One bit at a time, or the first few lanes would leave the others nothing to change.
  const bit = (next: Random): number => 1 << between(next, 0, 31);
  const draw = { and: (next: Random) => ~bit(next), or: bit }[name] ?? word;
  return { name, ...updateOf(OPERATIONS[name], wrap, load), draw: (next) => wrap(draw(next)) };
}

/** Addends lie on a grid on which even 256 of them add up exactly, in any order. */
function floatOperand(next: Random, name: string, format: typeof F32): number {
  if (name !== "add") return float(next, format, -20, 20);
  return Math.round(float(next, format, format.fraction - 14, format.fraction - 9)) / 64;
}

function f32(name: string): UpdateKind {
  const draw = (next: Random): ResultValue => f32Bits(floatOperand(next, name, F32));
  const canonical = (bits: ResultValue): ResultValue => bits === f32Bits(-0) ? 0 : bits;
  return { name, draw, canonical, ...updateOf(OPERATIONS[name], f32Bits, f32Value) };
}

function f64(name: string): UpdateKind {
  const draw = (next: Random): ResultValue => f64Bits(floatOperand(next, name, F64));
  const canonical = (bits: ResultValue): ResultValue => bits === f64Bits(-0) ? 0n : bits;
  return { name, draw, canonical, ...updateOf(OPERATIONS[name], f64Bits, f64Value) };
}

/** The sums of a cell's lanes stay whole numbers that the format holds. */
function pairs(format: SmallFloat): UpdateKind {
  const most = Math.floor(2 ** (format.fraction + 1) / (LANES_PER_CELL + 1));
  return {
    name: "add",
    draw: (next) => packWord(format, several(2, () => between(next, -most, most))),
    canonical: (word) => withPositiveZeros(format, Number(word)),
    apply: (held, operand) => pairwise(format, Number(held), Number(operand), OPERATIONS.add),
  };
}

function swap(name: string, expected: number): UpdateKind {
  const draw = (next: Random): ResultValue => between(next, 2, 2 ** 32 - 1);
  return { name, draw, first: 0, ...compareAndSwap(expected) };
}

const NATIVE_F32_ADD: UpdateKind = {
  name: "add",
  draw: (next) => floatOperand(next, "add", F32),
  ...updateOf(OPERATIONS.add, Math.fround),
};

export const ATOMICS: Readonly<Record<string, CheckSpec>> = {
  "atomic-f32-add": inStorage(NATIVE_F32_ADD),
  "atomic-f32-min": inStorage(f32("min")),
  "atomic-f32-max": inStorage(f32("max")),
  "atomic-f64-add": inStorage(f64("add")),
  "atomic-f64": inStorage(...["add", "min", "max"].map(f64)),
  "atomic-i32": inStorage(
    ...Object.keys(OPERATIONS).map((name) => integer(name)),
    { name: "exchange", draw: (next) => signed(word(next)), ...EXCHANGE },
  ),
  "atomic-u32": inStorage(...["add", "subtract", "min", "max"].map((it) => integer(it, unsigned))),
  "atomic-f16-pair": inStorage(pairs(SMALL_FLOATS.f16)),
  "atomic-bf16-pair": inStorage(pairs(SMALL_FLOATS.bf16)),
  "compare-and-swap": inStorage(swap("matching", 0), swap("differing", 1)),
  "workgroup-counter": inWorkgroup(0, { ...integer("add", unsigned), draw: () => 1 }),
  "workgroup-atomic-i32": inWorkgroup(
    0,
    integer("add"),
    integer("min"),
    integer("max", signed, unsigned),
  ),
  "workgroup-atomic-f32": inWorkgroup(0, f32("add"), f32("min")),
  "workgroup-atomic-f64": inWorkgroup(0n, f64("add")),
};
