import { isTimed } from "../../../bench/results/rates.ts";
import { heatmaps } from "../../output/heatmap.ts";
import type { Block } from "../../output/table.ts";
import { originOf, type Report } from "../model.ts";
import { joined } from "./block.ts";

/** A heatmap of verified times for each kernel that any run swept. */
export function sweepBlocks({ runs }: Report): Block[] {
  return runs.flatMap((run) =>
    heatmaps(run.saved.results.map((it) => isTimed(it) ? it : { ...it, medianNs: undefined }))
      // Where no point has a time, there is no verdict and nothing to shade.
      .filter(({ note }) => note)
      .map((block) => ({ ...block, note: joined(block.note, originOf(run)) }))
  );
}
