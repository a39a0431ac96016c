import * as reference from "../../../../references/probes/cross_lane.ts";
import { ANYTHING, type Rule, type Wants } from "../../../../references/probes/want.ts";
import { type Random, word } from "../draws.ts";
import { type CheckBatch, type CheckSpec, spec } from "../check_spec.ts";

const CONSISTENT_PLACE: Rule = {
  text: "a place that agrees with those of the subgroup's other lanes",
  admits: () => false,
};

const SIZES = [4, 8, 16, 32, 64, 128];

/** The size that the first lane reports, if WGSL and the adapter allow it. All must share it. */
function sizeOf({ results, limits }: CheckBatch<unknown>): number | undefined {
  const allowed = SIZES.filter((it) =>
    it >= limits.minSubgroupSize && it <= limits.maxSubgroupSize
  );
  return allowed.find((size) => size === results[0].size);
}

/** A spec in which a lane's results follow from the operands of its subgroup. */
function bySubgroup<Operands>(
  draw: CheckSpec<Operands>["draw"],
  answers: (subgroup: reference.Subgroup<Operands>) => Wants,
): CheckSpec {
  return spec({
    draw,
    expect(batch) {
      const { operands, results, blockSize, limits } = batch;
      const unknown = Object.fromEntries(Object.keys(results[0]).map((name) => [name, ANYTHING]));
      const size = sizeOf(batch);
      if (!size) {
        const text = `a power of two from ${limits.minSubgroupSize} to ${limits.maxSubgroupSize}`;
        return { lane: () => ({ ...unknown, size: { text, admits: () => false } }) };
      }
      const places = results.map(({ place }) => place as number[]);
      const subgroups = reference.subgroupsOf(places, blockSize, size);
      const lane = (index: number): Wants => {
        const [place, lanes] = [places[index], subgroups[index]?.map((it) => operands[it])];
        if (!lanes) return { ...unknown, place: [ANYTHING, CONSISTENT_PLACE] };
        const subgroup = { lanes, member: place[1], width: Math.min(size, blockSize) };
        return { ...answers(subgroup), place, size };
      };
      return { lane };
    },
  });
}

function routed(next: Random): reference.Routed {
  return { value: word(next), source: word(next) };
}

/** Runs of 128 lanes vote with chance ½, 1, 0 and 0.95, so that `any` and `all` go both ways. */
function voter(next: Random, index: number): { vote: number } {
  return { vote: Number(next() < [0.5, 1, 0, 0.95][(index >> 7) % 4]) };
}

/** The specs of subgroup operations, by shader. */
export const CROSS_LANE: Readonly<Record<string, CheckSpec>> = {
  "shuffle": bySubgroup(routed, reference.shuffle),
  "vote": {
    ...bySubgroup(voter, reference.vote),
    edges: { count: 512, at: (index, next) => voter(next, index) },
  },
  "permute": bySubgroup(routed, reference.permute),
  "reduction": bySubgroup((next) => ({ value: word(next) | 0 }), reference.reduction),
  "lane-index": bySubgroup((next) => ({ value: word(next) }), reference.laneIndex),
  "wave-width": bySubgroup(
    () => ({ one: 1 }),
    ({ lanes }) => ({ counted: reference.running(lanes).length }),
  ),
};
