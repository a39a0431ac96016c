import type { Launch, LaunchSpace } from "../../kernels/runtime/mod.ts";
import { combinations } from "../harness/selection.ts";
import { formatLaunch } from "../results/ids.ts";
import { beats, type Score } from "../results/ranking.ts";

/** A space with no more launches than this is searched whole. */
const MOST_EXHAUSTIVE = 24;
const MOST_ROUNDS = 3;

/**
 * Tries a small space whole, and a large one a parameter at a time from `start`. `measure` is called
 * once for each launch, and gives nothing for one that is refused or wrong. The result is the
 * launches that beat `start`, fastest first. Every parameter is tried once, but no more after
 * `budget` launches have been timed.
 */
export async function search(
  start: Launch,
  space: LaunchSpace,
  measure: (launch: Launch) => Promise<Score | undefined>,
  budget = Infinity,
): Promise<Launch[]> {
  const tried = new Set<string>();
  const ranking: (Score & { launch: Launch })[] = [];
  const tryEach = async (base: Launch, changes: readonly Launch[]): Promise<void> => {
    for (const launch of changes.map((change) => ({ ...base, ...change }))) {
      if (tried.has(formatLaunch(launch))) continue;
      tried.add(formatLaunch(launch));
      const score = await measure(launch);
      if (score) ranking.push({ ...score, launch });
    }
    ranking.sort((left, right) => left.medianNs - right.medianNs);
  };

  await tryEach(start, [{}]);
  const [holder] = ranking;
  if (!holder) return [];
  const size = Object.values(space).reduce((product, { length }) => product * length, 1);
  if (size <= MOST_EXHAUSTIVE) await tryEach(start, combinations(space));
  else {
    // Only a clear win moves the search, so rounds soon find every neighbour already tried.
    let leader = holder;
    for (let round = 0; round < MOST_ROUNDS; round++) {
      for (const [name, values] of Object.entries(space)) {
        if (round > 0 && ranking.length >= budget) break;
        await tryEach(leader.launch, combinations({ [name]: values }));
        if (beats(ranking[0], leader)) leader = ranking[0];
      }
    }
  }
  return ranking.filter((score) => beats(score, holder)).map(({ launch }) => launch);
}
