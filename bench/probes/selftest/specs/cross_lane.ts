import * as reference from "../../../../references/probes/cross_lane.ts";
import { ANYTHING, refusal, type Wants } from "../../../../references/probes/want.ts";
import { oneWord, type Random, routed, word } from "../draws.ts";
import { type CheckSpec, spec } from "../check_spec.ts";

const CONSISTENT_PLACE = refusal("a place that agrees with those of the subgroup's other lanes");

const SIZES = [4, 8, 16, 32, 64, 128];

/** A spec in which a lane's results follow from the operands of its subgroup. */
function bySubgroup<Operands>(
  draw: CheckSpec<Operands>["draw"],
  answers: (subgroup: reference.Subgroup<Operands>) => Wants,
): CheckSpec {
  return spec({
    draw,
    expect({ operands, results, blockSize, limits }) {
      const unknown = Object.fromEntries(Object.keys(results[0]).map((name) => [name, ANYTHING]));
      const { minSubgroupSize: least, maxSubgroupSize: most } = limits;
      // All lanes must share the size that the first reports.
      const size = SIZES.find((it) => it === results[0].size && it >= least && it <= most);
      if (!size) {
        const allowed = refusal(`a power of two from ${least} to ${most}`);
        return { lane: () => ({ ...unknown, size: allowed }) };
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
  "lane-index": bySubgroup(oneWord, reference.laneIndex),
  "wave-width": bySubgroup(
    () => ({ one: 1 }),
    ({ lanes }) => ({ counted: reference.running(lanes).length }),
  ),
};
