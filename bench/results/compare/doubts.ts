import { sameDeviceName } from "../../../kernels/runtime/mod.ts";
import { isTimed } from "../rates.ts";
import type { Result, Results } from "../results.ts";
import { TOO_FEW_SAMPLES } from "./judge_times.ts";
import { type Match, type Pair, runtimeOf } from "./pair_results.ts";

type JudgedPair = Pair & { ratio?: number; reason?: string };

function present(lines: readonly (string | false | undefined)[]): string[] {
  return [...new Set(lines.filter((line) => typeof line === "string"))];
}

function runtimeWarning(before: Results, after: Results): string | false {
  const hasVersions = before.device.runtimeVersion && after.device.runtimeVersion;
  const [first, second] = [before, after]
    .map((run) => runtimeOf(run) + (hasVersions ? ` ${run.device.runtimeVersion}` : ""));
  return first !== second && `the runtimes differ: ${first} against ${second}`;
}

function runWarnings({ before, after }: Match, isPeer: boolean): string[] {
  if (!before || !after) return [];
  const [first, second] = [before.device, after.device];
  return present([
    !sameDeviceName(first.name, second.name) &&
    `the devices differ: ${first.name} against ${second.name}`,
    // A peer's file names no runtime, and did not run on Deno's.
    (!isPeer || first.runtime && second.runtime) && runtimeWarning(before, after),
    before.interrupted && "the first run was interrupted",
    after.interrupted && "the second run was interrupted",
    before.failure && `the first run's program failed: ${before.failure}`,
    after.failure && `the second run's program failed: ${after.failure}`,
  ]);
}

function hasTimes({ before, after }: Pick<Pair, "before" | "after">): boolean {
  return isTimed(before) && isTimed(after);
}

/** The ways in which the two times of some pairs were not taken alike. */
export function differencesOf(pairs: readonly Pick<Pair, "before" | "after">[]): string[] {
  const timed = pairs.filter(hasTimes);
  const difference = (field: keyof Result, subject: string): string | false => {
    const differing = timed.filter(({ before, after }) =>
      before![field] && after![field] && before![field] !== after![field]
    );
    const [first] = differing;
    return differing.length > 0 &&
      `${subject} in ${differing.length} of the cases: ` +
        `${first.before![field]} against ${first.after![field]}`;
  };
  const bytes = difference("bytes", "the bytes moved differ");
  return present([
    difference("timer", "the timer differs"),
    difference("cache", "the cache state differs"),
    bytes && `${bytes}, so those ids may not name the same work`,
  ]);
}

/** Reasons to distrust a whole comparison. Counts do not depend on the device or the timer. */
export function warningsOf(
  matches: readonly Match[],
  pairs: readonly Pair[],
  hasVariants: boolean,
  byCounts = false,
): string[] {
  const isDisjoint = !pairs.some(({ before, after }) => before && after);
  return present([
    ...byCounts ? [] : matches.flatMap((match) => runWarnings(match, hasVariants)),
    ...byCounts ? [] : differencesOf(pairs),
    isDisjoint && "no id is in both files; to pair two variants, give --variants OLD,NEW",
    !isDisjoint && !byCounts && !pairs.some(hasTimes) &&
    "no case has a verified time in both files",
  ]);
}

function isJudged(result?: Result): boolean {
  return result?.status === "pass" || result?.status === "fail";
}

function hasCounts({ before, after }: Pair): boolean {
  return Boolean(before?.accesses && after?.accesses);
}

/** Why a pair could hide a regression, if it could. A new case, or a newly served one, cannot. */
function lossOf(pair: JudgedPair, byCounts: boolean): string | undefined {
  const { before, after, ratio, reason } = pair;
  const isCounted = byCounts && hasCounts(pair);
  if (!after) return "removed";
  if (after.status === "fail") return undefined;
  if (after.status !== "pass") {
    if (isJudged(before)) return `now ${after.status}`;
    if (after.status !== "unchecked") return undefined;
    // Its counts are judged, but it may have saved traffic by becoming wrong.
    return isCounted ? "unchecked, except in counts" : "unchecked";
  }
  if (isCounted) return undefined;
  if (before?.status === "unchecked") return "unchecked before";
  if (before?.status !== "pass") return undefined;
  if (byCounts) return "not counted";
  if (isTimed(before) !== isTimed(after)) {
    return isTimed(before) ? "no longer timed" : "not timed before";
  }
  return reason === TOO_FEW_SAMPLES && ratio! > 1 ? "slower on too few samples" : undefined;
}

/** The ways in which a regression could have gone unseen. */
export function gapsOf(matches: Match[], pairs: JudgedPair[], byCounts = false): string[] {
  const losses = Map.groupBy(pairs.flatMap((pair) => lossOf(pair, byCounts) ?? []), (loss) => loss);
  const compared = new Set(
    pairs.filter((it) => isJudged(it.before) && isJudged(it.after) || byCounts && hasCounts(it))
      .map(({ runtime }) => runtime),
  );
  const blind = matches.map(({ runtime }) => runtime).filter((it) => !compared.has(it));
  return present([
    ...Array.from(losses, ([loss, { length }]) => `${length} ${loss}`),
    matches.some(({ before }) => before?.interrupted) && "the rest of the interrupted old run",
    matches.some(({ after }) => after?.interrupted) && "the rest of the interrupted new run",
    matches.some(({ before, after }) => before?.failure ?? after?.failure) &&
    "the rest of a program that failed",
    blind.length > 0 &&
    `anything ${compared.size > 0 ? `on ${blind.join(" or ")}` : "at all"}, ` +
      "as no id is verified in both files",
  ]);
}
