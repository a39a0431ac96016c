/** Subgroup operations. Each takes the operands of a subgroup's lanes in order, and one lane. */

import type { Wants } from "./want.ts";

/** The operands of a shuffle or a permutation. */
export interface Routed {
  /** What the lane offers. */
  value: number;
  /** The lane that it reads, modulo the width. */
  source: number;
}

/** Values by index, by XOR with 3, from one lane below and from two above, wrapping. */
export function shuffle(lanes: readonly Routed[], member: number): Wants {
  const at = (index: number): number => lanes.at(index % lanes.length)!.value;
  return {
    by_index: at(lanes[member].source),
    by_xor: at(member ^ 3),
    up: at(member - 1),
    down: at(member + 2),
  };
}

/** The mask of the lanes that vote, and whether any and all do. */
export function vote(lanes: readonly { vote: number }[]): Wants {
  const ballot = [0, 0, 0, 0];
  lanes.forEach(({ vote }, member) => ballot[member >> 5] += vote ? 2 ** (member % 32) : 0);
  return {
    ballot,
    any_voted: Number(lanes.some(({ vote }) => vote)),
    all_voted: Number(lanes.every(({ vote }) => vote)),
  };
}

/** The value that a lane pulls, and the one pushed to it. The first lane picks the permutation. */
export function permute(lanes: readonly Routed[], member: number): Wants {
  const [width, draw] = [lanes.length, lanes[0].source];
  const step = draw - draw % 2 + 1;
  const sender = lanes.find((_, from) => (from * step + (draw >>> 8)) % width === member)!;
  return { pulled: lanes[lanes[member].source % width].value, pushed: sender.value };
}

/** The wrapped total, by either route. */
export function reduction(lanes: readonly { value: number }[]): Wants {
  const total = lanes.reduce((sum, { value }) => sum + value | 0, 0);
  return { by_tree: total, by_builtin: total };
}

/** A lane's index counts the lanes before it, and leads a shuffle back to itself. */
export function laneIndex(lanes: readonly { value: number }[], member: number): Wants {
  return { lanes_before: member, own_value: lanes[member].value };
}

/**
 * Each lane's subgroup, as its lanes' indices in order, from what the lanes report: the index in
 * the workgroup of their subgroup's first lane, and their own in the subgroup. A lane has none if
 * those reports contradict each other.
 */
export function subgroupsOf(
  places: readonly (readonly number[])[],
  blockSize: number,
): (number[] | undefined)[] {
  const subgroups = new Array<number[] | undefined>(places.length);
  const firstOf = (lane: number): number => lane - lane % blockSize + places[lane][0];
  for (const [first, lanes] of Map.groupBy(places.keys(), firstOf)) {
    lanes.sort((left, right) => places[left][1] - places[right][1]);
    const isWhole = lanes.length >= 4 && Number.isInteger(Math.log2(lanes.length)) &&
      lanes[0] === first && lanes.every((lane, member) => places[lane][1] === member);
    if (isWhole) { for (const lane of lanes) subgroups[lane] = lanes; }
  }
  return subgroups;
}
