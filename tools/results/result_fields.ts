import type { Result } from "../../bench/harness/results.ts";

/** A verified result with a time. */
export type TimedResult = Result & { medianNs: number };

/** The parts of `family/operation/dtype/case/variant`. Those that an id lacks are empty. */
export interface IdParts {
  /** All but the last part: what results for the same work share. */
  caseId: string;
  /** The first part. */
  family: string;
  /** The second part. */
  operation: string;
  /** The third part. */
  dtype: string;
  /** What lies between the dtype and the variant. */
  name: string;
  /** The last part. */
  variant: string;
}

/** Splits a result's id. */
export function partsOf(id: string): IdParts {
  const parts = id.split("/");
  const variant = parts.length > 1 ? parts.pop()! : "";
  const [family, operation = "", dtype = "", ...name] = parts;
  return { caseId: parts.join("/"), family, operation, dtype, name: name.join("/"), variant };
}

/** Whether a result has a time that counts: only a verified one does. */
export function isTimed(result?: Result): result is TimedResult {
  return result?.status === "pass" && result.medianNs !== undefined;
}

/** The result with the least time that counts, if there is one. */
export function fastestResult(results: readonly Result[]): TimedResult | undefined {
  return results.filter(isTimed).sort((left, right) => left.medianNs - right.medianNs)[0];
}
