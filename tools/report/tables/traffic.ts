import { partsOf } from "../../../bench/results/ids.ts";
import { explainedResults, kernelTable, lineTable, modelNote } from "../../output/explanation.ts";
import type { Block } from "../../output/table.ts";
import { originOf, type Report, type Run } from "../model.ts";
import { joined } from "./block.ts";

function runBlocks(run: Run): Block[] {
  const counted = explainedResults(run.saved.results).filter(({ counts }) => counts);
  return [...Map.groupBy(counted, ({ id }) => partsOf(id).caseId)].flatMap(([caseId, rivals]) => [
    ...rivals.map((result) => {
      const lines = lineTable(result);
      return {
        ...lines,
        title: result.id,
        note: joined(result.diagnosis, lines.title, lines.note),
      };
    }),
    {
      ...kernelTable(rivals, run.saved),
      title: caseId,
      note: joined(originOf(run), modelNote(rivals[0].counts!)),
    },
  ]);
}

/** What `--explain` counted: a block for each kernel's lines, then one for the kernels of a case. */
export function trafficBlocks({ runs }: Pick<Report, "runs">): Block[] {
  return runs.flatMap(runBlocks).filter(({ rows }) => rows.length > 0);
}
