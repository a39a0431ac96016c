// How a report shows one result. Only a verified result shows a time or a rate.

import { isTimed } from "../../../bench/results/rates.ts";
import type { Result, Results } from "../../../bench/results/results.ts";
import { DRIFTED_ABOVE, noiseOf } from "../../../bench/results/statistics.ts";
import { formatNumber, formatShare, formatTime } from "../../../bench/results/units.ts";
import { hasWarning, withWarning } from "../../output/findings.ts";
import { countsLine } from "../../output/results_table.ts";
import type { Figure } from "../../output/table.ts";
import { causeOf } from "../problems.ts";

export const DOUBT_KEY =
  "≈ marks a measurement that was noisy or drifted, and ⚠ a result with a warning.";

/** A measured value with any doubt and the samples' spread, such as `≈1.20 ms ±4.0%`. */
export function measuredText(value: string, result: Result): string {
  const { noisy, drift = 0, noise, samplesNs = [] } = result;
  const doubt = noisy || Math.abs(drift) > DRIFTED_ABOVE ? "≈" : "";
  const spread = noise ?? (samplesNs.length > 1 ? noiseOf(samplesNs) : NaN);
  const hasSpread = samplesNs.length !== 1 && Number.isFinite(spread);
  return doubt + value + (hasSpread ? ` ±${formatShare(spread)}` : "");
}

/** A result's status, with a failure named by its cause. */
export function statusText(result: Result): string {
  return result.status === "fail" ? causeOf(result) : result.status;
}

export function statusFigure(result: Result): Figure {
  const { status, reason } = result;
  const rank = ["fail", "warning", "unchecked", "bypassed", "pass"]
    .indexOf(hasWarning(result) ? "warning" : status);
  return withWarning({ text: statusText(result), status, rank, hint: reason }, result);
}

/** A result's time, or else its status. */
export function timeFigure(result: Result): Figure {
  if (!isTimed(result)) return statusFigure(result);
  return withWarning({ text: measuredText(formatTime(result.medianNs), result) }, result);
}

/** A probe's rate, if it was verified. */
export function rateOf({ status, rate }: Result): Result["rate"] {
  return status === "pass" ? rate : undefined;
}

/** A probe's rate, or else as `timeFigure`. */
export function rateFigure(result: Result): Figure {
  const rate = rateOf(result);
  if (!rate) return timeFigure(result);
  const text = measuredText(`${formatNumber(rate.value)} ${rate.unit}`, result);
  return withWarning({ text }, result);
}

/** A share, over a bar of that length. */
export function shareFigure(share?: number): Figure | undefined {
  return share ? { text: formatShare(share), share: Math.min(share, 1) } : undefined;
}

/** A run's counts, with the causes of its failures: a bare "failed" reads as a faulty card. */
export function countsByCause(run: Results): string {
  const failed = Map.groupBy(run.results.filter(({ status }) => status === "fail"), causeOf);
  const causes = Array.from(failed, ([cause, { length }]) => `${cause}: ${length}`).join(", ");
  return countsLine(run).replace("failed", causes ? `failed (${causes})` : "failed");
}
