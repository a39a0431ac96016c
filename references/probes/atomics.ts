/** Atomic updates may land in any order, but each must find what exactly one other left. */

import { refusal, type ResultValue, type Want } from "./want.ts";

/** One kind of atomic update. */
export interface Update {
  /** What a cell holds after an update. */
  apply(held: ResultValue, operand: ResultValue): ResultValue;
  /** Whether the last value depends on the order. */
  ordered?: boolean;
}

/** One lane's update of a cell. */
export interface CellAccess {
  operand: ResultValue;
  /** What it says that the cell held. */
  found: ResultValue;
}

/** What the lanes of one cell may have found, and what the cell must hold in the end. */
export interface History {
  /** In the order of the accesses. */
  found: Want[];
  last: Want;
}

const NEVER_HELD = refusal("a value that the cell held at some time");
const ALREADY_REPLACED = refusal("a value that no other lane had already replaced");

/**
 * Judges a cell's accesses. Each value, the first or one that a lane left, is replaced at most
 * once, and the one that nobody replaced is the last. A lost update replaces one twice.
 */
export function historyOf(
  update: Update,
  first: ResultValue,
  accesses: readonly CellAccess[],
): History {
  const left = accesses.map(({ found, operand }) => update.apply(found, operand));
  const unreplaced = new Map<ResultValue, number>([[first, 1]]);
  left.forEach((value, index) => {
    if (value !== accesses[index].found) unreplaced.set(value, (unreplaced.get(value) ?? 0) + 1);
  });
  const found = accesses.map(({ found }, index): Want => {
    const copies = unreplaced.get(found);
    if (copies === undefined) return NEVER_HELD;
    if (left[index] === found) return found;
    if (copies === 0) return ALREADY_REPLACED;
    unreplaced.set(found, copies - 1);
    return found;
  });
  const last = update.ordered
    ? [...unreplaced].find(([, copies]) => copies > 0)![0]
    : accesses.reduce((held, { operand }) => update.apply(held, operand), first);
  return { found, last };
}

/** An update of numbers that a cell stores in another form, such as a float's bits. */
export function updateOf<Stored extends ResultValue>(
  operation: (held: number, operand: number) => number,
  store: (value: number) => Stored,
  load: (stored: Stored) => number = Number,
): Update {
  return {
    apply: (held, operand) => store(operation(load(held as Stored), load(operand as Stored))),
  };
}

/** The operations of atomic updates, before their results wrap or round. */
export const OPERATIONS: Readonly<Record<string, (held: number, operand: number) => number>> = {
  add: (held, operand) => held + operand,
  subtract: (held, operand) => held - operand,
  min: Math.min,
  max: Math.max,
  and: (held, operand) => held & operand,
  or: (held, operand) => held | operand,
  xor: (held, operand) => held ^ operand,
};

export const EXCHANGE: Update = { apply: (_, operand) => operand, ordered: true };

/** `atomicCompareExchangeWeak`, with its spurious failures retried. */
export function compareAndSwap(expected: number): Update {
  return { apply: (held, operand) => held === expected ? operand : held, ordered: true };
}
