import { partsOf, splitPoint } from "../results/ids.ts";
import { leadersOf, LEAST_MARGIN } from "../results/ranking.ts";
import type { Result } from "../results/results.ts";
import { ratioOf } from "../results/statistics.ts";
import { DISPLACED_LIBRARY, LIBRARY } from "./variants.ts";

function variantOf({ id }: Result): string {
  return partsOf(id).variant;
}

/** Two decimals, or two digits of a small ratio. */
function ratioText(ratio: number, round = Math.round): string {
  const decimals = ratio > 0 ? Math.max(2, 1 - Math.floor(Math.log10(ratio))) : 2;
  return (round(ratio * 10 ** decimals) / 10 ** decimals).toFixed(decimals);
}

/** Such as "tiled takes 0.51× (0.49–0.53) the time of naive". */
export function describeRatio(result: Result, baseline: Result): string {
  const { ratio, ...bounds } = ratioOf(result.samplesNs!, baseline.samplesNs!);
  const low = Math.min(bounds.low, ratio / (1 + LEAST_MARGIN));
  const high = Math.max(bounds.high, ratio * (1 + LEAST_MARGIN));
  const claim = `${variantOf(result)} takes ${ratioText(ratio)}×`;
  const against = `the time of ${variantOf(baseline)}`;
  if (!Number.isFinite(high)) return `${claim} ${against}, from too few samples to be sure`;
  const interval = `(${ratioText(low, Math.floor)}–${ratioText(high, Math.ceil)})`;
  const doubt = low <= 1 && high >= 1 ? ", which is within the noise" : "";
  return `${claim} ${interval} ${against}${doubt}`;
}

/** Each shader's best time at one size. A time with no answers behind it is compared as well. */
function bestOfEach(results: readonly Result[]): Result[] {
  const timed = results.filter(({ samplesNs }) => samplesNs)
    .map((result): Result => ({ ...result, status: "pass" }));
  const byShader = Map.groupBy(timed, (result) => splitPoint(result.id).kernel);
  return Array.from(byShader.values(), (points) => leadersOf(points)[0]);
}

/**
 * For each size, how every shader stands to the first, and the quickest of them to the library's
 * kernel.
 */
export function describeRatios(results: readonly Result[]): string[] {
  return [...Map.groupBy(results, ({ id }) => partsOf(id).caseId)].flatMap(([work, rivals]) => {
    const library = rivals.some((it) => variantOf(it) === DISPLACED_LIBRARY)
      ? DISPLACED_LIBRARY
      : LIBRARY;
    const { ours = [], theirs = [] } = Object.groupBy(
      bestOfEach(rivals),
      (result) => variantOf(result) === library ? "ours" : "theirs",
    );
    const claims = [
      ...theirs.slice(1).map((result) => describeRatio(result, theirs[0])),
      ...ours.flatMap((tuned) =>
        leadersOf(theirs).slice(0, 1).map((it) => describeRatio(it, tuned))
      ),
    ];
    const unchecked = rivals.some(({ status }) => status === "unchecked") ? " (unchecked)" : "";
    return claims.map((claim) => `On ${work}, ${claim}${unchecked}.`);
  });
}
