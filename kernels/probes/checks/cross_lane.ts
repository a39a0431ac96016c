import type { CheckSources } from "./check_source.ts";
import permute from "./wgsl/cross_lane/permute.wgsl" with { type: "text" };
import shuffle from "./wgsl/cross_lane/shuffle.wgsl" with { type: "text" };
import sums from "./wgsl/cross_lane/sums.wgsl" with { type: "text" };
import vote from "./wgsl/cross_lane/vote.wgsl" with { type: "text" };

/**
 * The checks of subgroup operations. WGSL does not say which lanes share a subgroup, so each lane
 * tells the host its `place`. A subgroup may be wider than the workgroup.
 */
export const CROSS_LANE: CheckSources = {
  "shuffle": { code: shuffle, needs: ["subgroups"] },
  "vote": { code: vote, needs: ["subgroups"] },
  "permute": { code: permute, needs: ["subgroups"] },
  "reduction": { code: sums, defines: { TOTAL: true }, needs: ["subgroups"] },
  "lane-index": { code: sums, defines: { INDEX: true }, needs: ["subgroups"] },
  "wave-width": { code: sums, needs: ["subgroups"] },
};
