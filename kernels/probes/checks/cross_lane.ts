import { subgroupKernel } from "./kernel.ts";
import laneIndex from "./wgsl/cross_lane/lane_index.wgsl" with { type: "text" };
import permute from "./wgsl/cross_lane/permute.wgsl" with { type: "text" };
import reduction from "./wgsl/cross_lane/reduction.wgsl" with { type: "text" };
import shuffle from "./wgsl/cross_lane/shuffle.wgsl" with { type: "text" };
import vote from "./wgsl/cross_lane/vote.wgsl" with { type: "text" };
import waveWidth from "./wgsl/cross_lane/wave_width.wgsl" with { type: "text" };

/** The checks of subgroup operations. */
export const CROSS_LANE = {
  "shuffle": subgroupKernel([shuffle]),
  "vote": subgroupKernel([vote]),
  "permute": subgroupKernel([permute]),
  "reduction": subgroupKernel([reduction]),
  "lane-index": subgroupKernel([laneIndex]),
  "wave-width": subgroupKernel([waveWidth]),
};
