import { bytesMoved, caseId, type Kernel } from "../../bench/cases/case.ts";
import { SCHEMA } from "../../bench/results/results.ts";

/** The items' ids, one a line or as a JSON list. */
export function listIds(items: readonly { id: string }[], json = false): string {
  const ids = items.map(({ id }) => id);
  return json ? JSON.stringify(ids) : ids.join("\n");
}

/** The jobs' ids, one a line; or as JSON, their cases in the detail that a peer needs. */
export function listJobs(jobs: readonly Kernel[], json = false): string {
  if (!json) return listIds(jobs);
  const cases = Array.from(Map.groupBy(jobs, ({ declared }) => declared), ([declared, ofCase]) => {
    const { family, operation, dtype, group, options, inputs, outputs, flops = 0 } = declared;
    return {
      id: caseId(declared),
      ids: ofCase.map(({ id }) => id),
      ...{ family, operation, dtype, group, options, inputs, outputs },
      bytes: bytesMoved(declared),
      flops,
    };
  });
  // A fill that is code cannot travel, and is marked as such.
  return JSON.stringify(
    { schema: SCHEMA, cases },
    (_key, value) => typeof value === "function" ? "custom" : value,
  );
}
