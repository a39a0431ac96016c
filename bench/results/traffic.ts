// Totals of a result's `accesses`.

import type { Access, Finding, Result } from "./results.ts";

/** What some accesses cost together. */
export type Cost = Pick<Access, "requests" | "transactions" | "ideal">;

/** The accesses that one line makes to one address space. */
export interface LineTraffic extends Cost, Pick<Access, "file" | "line" | "source" | "space"> {
  /** Its part of all the kernel's transactions, from 0 to 1. */
  share: number;
  accesses: Access[];
}

const NOTE_KINDS: readonly Finding["kind"][] = ["uncoalesced", "bank-conflict", "divergence"];

/** Whether a finding is about speed. */
export function isSpeedNote({ kind }: Finding): boolean {
  return NOTE_KINDS.includes(kind);
}

/** The sum of the accesses' costs: of all, or of those to one address space. */
export function costOf(accesses: readonly Access[], space?: Access["space"]): Cost {
  const chosen = accesses.filter((it) => it.space === (space ?? it.space));
  const sum = (key: keyof Cost): number => chosen.reduce((total, it) => total + it[key], 0);
  return { requests: sum("requests"), transactions: sum("transactions"), ideal: sum("ideal") };
}

/** Whether accesses cost enough over their ideal to be pointed out. */
export function isWasteful({ transactions, ideal }: Cost): boolean {
  return transactions >= 1.5 * ideal;
}

/** An entry for each line that ran and address space that it touches, in the order of the source. */
export function trafficByLine({ accesses = [] }: Pick<Result, "accesses">): LineTraffic[] {
  const all = costOf(accesses).transactions;
  const lines = Map.groupBy(
    accesses.filter(({ transactions }) => transactions > 0),
    ({ file, line, source, space }) => JSON.stringify([file, line, source, space]),
  );
  return Array.from(lines.values(), (accesses) => {
    const [[{ file, line, source, space }], cost] = [accesses, costOf(accesses)];
    return { file, line, source, space, ...cost, share: cost.transactions / all, accesses };
  });
}
