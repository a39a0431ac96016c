import type { Numeric } from "../read/values/operation.ts";
import { operationOn } from "../read/values/scalars.ts";
import { isBig, isFloat, type Leaf } from "../read/values/types.ts";
import { numberOf } from "../read/values/value.ts";
import {
  COMBINERS,
  EXCHANGE_SLOT,
  LANE_SLOT,
  LOOSE,
  type Site,
  widened,
} from "./compile/program.ts";
import type { Invocation } from "./invocation.ts";

/**
 * How invocations become lanes, which WGSL leaves open. `linear` goes by the local index,
 * `reversed` turns each of those subgroups round, and `shuffled` deals them out by the seed.
 */
export type LaneOrder = "linear" | "reversed" | "shuffled";

/** For each subgroup, the local index of each lane. */
export function dealLanes(
  count: number,
  width: number,
  order: LaneOrder,
  random: () => number,
): number[][] {
  const indices = Array.from({ length: count }, (_, i) => i);
  for (let i = count - 1; order === "shuffled" && i > 0; i--) {
    const j = Math.floor(random() * (i + 1));
    [indices[i], indices[j]] = [indices[j], indices[i]];
  }
  return Array.from({ length: Math.ceil(count / width) }, (_, subgroup) => {
    const lanes = indices.slice(subgroup * width, (subgroup + 1) * width);
    return order === "reversed" ? lanes.reverse() : lanes;
  });
}

/** The lane that each lane reads. */
const SOURCES: Readonly<Record<string, (lane: number, argument: number, first: number) => number>> =
  {
    subgroupBroadcastFirst: (_lane, _argument, first) => first,
    subgroupBroadcast: (_lane, source) => source,
    subgroupShuffle: (_lane, source) => source,
    subgroupShuffleXor: (lane, mask) => lane ^ mask,
    subgroupShuffleUp: (lane, delta) => lane - delta,
    subgroupShuffleDown: (lane, delta) => lane + delta,
    quadBroadcast: (lane, source) => (lane & ~3) + source,
    quadSwapX: (lane) => lane ^ 1,
    quadSwapY: (lane) => lane ^ 2,
    quadSwapDiagonal: (lane) => lane ^ 3,
  };

/** Gives the taint of what `reader` gets from a lane that is not active. */
type InactiveRead = (reader: Invocation, lane: number) => number;

/** What an inactive lane gives is indeterminate. This value spoils any answer that uses it. */
function poison(leaf: Leaf): Numeric {
  return isFloat(leaf) ? NaN : numberOf(leaf, leaf === "bool" ? 1 : 0x5eadbeef);
}

function get(invocation: Invocation, slot: number, leaf: Leaf): Numeric {
  if (!isBig(leaf)) return invocation.values[slot];
  return leaf === "u64" ? BigInt.asUintN(64, invocation.longs[slot]) : invocation.longs[slot];
}

function put(invocation: Invocation, slot: number, value: Numeric, taint: number): void {
  if (typeof value === "bigint") invocation.longs[slot] = value;
  else invocation.values[slot] = value;
  invocation.taints[slot] = taint;
}

/** Carries out a subgroup function among the active lanes, which come in the order of their ids. */
export function exchange(
  { text: name, exchange: data }: Site,
  active: readonly Invocation[],
  readInactive: InactiveRead,
): void {
  const { leaf, width } = data!;
  if (name === "subgroupBallot") return ballot(active);
  if (name === "subgroupElect") {
    return active.forEach((it, i) => put(it, EXCHANGE_SLOT, Number(i === 0), 0));
  }
  for (let slot = EXCHANGE_SLOT; slot < EXCHANGE_SLOT + width; slot++) {
    if (name in SOURCES) shuffle(name, active, slot, leaf, readInactive);
    else combine(name, active, slot, leaf);
  }
}

function ballot(active: readonly Invocation[]): void {
  const words = new Uint32Array(4);
  let taint = 0;
  for (const it of active) {
    words[it.lane >> 5] |= it.values[EXCHANGE_SLOT] << it.lane;
    taint |= it.taints[EXCHANGE_SLOT];
  }
  for (const it of active) words.forEach((word, i) => put(it, EXCHANGE_SLOT + i, word, taint));
}

function shuffle(
  name: string,
  active: readonly Invocation[],
  slot: number,
  leaf: Leaf,
  readInactive: InactiveRead,
): void {
  const values: Numeric[] = [];
  const taints: number[] = [];
  for (const it of active) {
    values[it.lane] = get(it, slot, leaf);
    taints[it.lane] = it.taints[slot];
  }
  const sourceOf = SOURCES[name];
  for (const it of active) {
    const source = sourceOf(it.lane, it.values[LANE_SLOT], active[0].lane);
    const chooser = sourceOf.length === 2 ? widened(it.taints[LANE_SLOT]) : 0;
    // A lane that was chosen by a doubtful number is not to blame.
    const taint = chooser | (taints[source] ?? (chooser & ~LOOSE ? 0 : readInactive(it, source)));
    put(it, slot, values[source] ?? poison(leaf), taint);
  }
}

function combine(name: string, active: readonly Invocation[], slot: number, leaf: Leaf): void {
  const [, scan, action] = /^subgroup(Inclusive|Exclusive)?(.*)/.exec(name)!;
  const { run } = operationOn(leaf, COMBINERS[action]);
  let total = numberOf(leaf, action === "Mul" ? 1 : 0);
  let taint = 0;
  active.forEach((it, i) => {
    const [value, own] = [get(it, slot, leaf), it.taints[slot]];
    if (scan === "Exclusive") put(it, slot, total, taint);
    total = i === 0 ? value : run(total, value);
    taint |= widened(own);
    if (scan === "Inclusive") put(it, slot, total, taint);
  });
  if (scan) return;
  for (const it of active) put(it, slot, total, taint);
}
