// Judges two results by what `explain` counted, which is the same on every machine.

import { InputError } from "../../../kernels/runtime/mod.ts";
import type { Result } from "../results.ts";
import { costOf } from "../traffic.ts";
import { formatPercent } from "../units.ts";
import type { Pair } from "./pair_results.ts";

/** The two counts that are judged, and the passes of which the second is a part. */
export interface TrafficTotals {
  sectors: number;
  excessPasses: number;
  passes: number;
}

/** A result's traffic, if it was counted. */
export function trafficOf(result?: Result): TrafficTotals | undefined {
  if (!result?.accesses) return undefined;
  const { transactions: passes, ideal } = costOf(result.accesses, "workgroup");
  const sectors = costOf(result.accesses, "storage").transactions;
  return { sectors, excessPasses: passes - ideal, passes };
}

/** Refuses runs whose counts could never fail the comparison, or would mislead it. */
export function assertCounted(pairs: readonly Pair[]): void {
  for (const [side, name] of [["before", "first"], ["after", "second"]] as const) {
    const results = pairs.flatMap((pair) => pair[side] ?? []);
    const ran = results.some(({ status }) => status === "pass" || status === "unchecked");
    if (!ran || results.some(trafficOf)) continue;
    throw new InputError(`the ${name} file has no counts; make it with --explain`);
  }
  for (const { id, before, after } of pairs) {
    const [old, now] = [before, after].map((it) => it?.counts?.model)
      .map((model) => model && `${model.lanes} lanes and ${model.banks} banks`);
    if (old && now && old !== now) {
      throw new InputError(`${id} was counted for ${old}, and then for ${now}`);
    }
  }
}

/** Whether storage sectors or excess bank passes have changed by more than `threshold`. */
export function judgeCounts(
  old: TrafficTotals,
  now: TrafficTotals,
  threshold: number,
): { verdict: "more traffic" | "less traffic" | "same"; reason?: string } {
  const sectors = (now.sectors - old.sectors) / (old.sectors || 1);
  // A right kernel has no excess, so its growth is measured against all that the kernel did.
  const conflicts = (now.excessPasses - old.excessPasses) / (old.passes || old.sectors || 1);
  // Going through workgroup memory to save sectors is a gain, even if that has conflicts.
  const isNewlyTiled = old.passes === 0 && sectors < -threshold;
  const reason = [
    sectors > threshold && `storage sectors grew by ${formatPercent(sectors, 1)}`,
    conflicts > threshold && !isNewlyTiled &&
    `excess bank passes grew from ${old.excessPasses} to ${now.excessPasses}`,
  ].filter(Boolean).join(", and ");
  if (reason) return { verdict: "more traffic", reason };
  return { verdict: Math.min(sectors, conflicts) < -threshold ? "less traffic" : "same" };
}
