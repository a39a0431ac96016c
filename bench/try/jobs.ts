import { type Gpu, InputError, type Launch, OutOfMemoryError } from "../../kernels/runtime/mod.ts";
import { type AnyCase, caseId } from "../cases/case.ts";
import { type Job, runJob } from "../harness/job.ts";
import type { Outcome, Runner } from "../harness/runner.ts";
import { bytesMoved } from "../harness/time/workload.ts";
import { applyFilters } from "../results/filters.ts";
import { resultId } from "../results/ids.ts";
import { type Heat, heatsOf, type ShaderCandidate } from "./candidates.ts";
import type { Experiment } from "./experiment.ts";
import { explained } from "./hints.ts";
import { DISPLACED_LIBRARY, LIBRARY } from "./lineup.ts";
import { eachExperiment, type Loaded } from "./load.ts";
import { inAuthorsFiles } from "./origins.ts";
import { shaderCase } from "./shader_case.ts";
import { atLeast, withTolerance } from "../cases/default_tolerances.ts";

/** Kernels that are raced all hold their tensors at once. */
const MOST_RACED = 8;

const LARGE_BYTES = 4 * 2 ** 20;

/** Which of an experiment's results to make, and from which inputs. */
export interface JobOptions {
  /** The runner's. Default 1. */
  seed?: number;
  /** Substrings of the ids to keep. */
  filters?: readonly string[];
  /** Takes fewer samples, for a quick answer. By default, a lone shader's default sizes do. */
  brief?: boolean;
}

/** One result to come: a kernel to verify and time, or an outcome that is already known. */
type Row =
  & { id: string; heat: Heat; isLibrary?: boolean }
  & (
    | { declared: AnyCase; variant: string; finish(it: Outcome, runner: Runner): Promise<Outcome> }
    | { known: Outcome }
  );

function candidateRow(candidate: ShaderCandidate, heat: Heat, extremes?: AnyCase): Row {
  const { id, point } = candidate;
  const numbers = Object.entries(point).filter(([, value]) => typeof value === "number");
  const launch = numbers.length > 0 ? Object.fromEntries(numbers) as Launch : undefined;
  if ("refusal" in candidate) {
    const [reason] = candidate.refusal.message.split("\n");
    return { id, heat, known: { id, status: "bypassed", reason, launch } };
  }
  const { kit } = candidate;
  // The smaller default sizes have been run whole, and they are the ragged ones.
  const isLarge = !heat.requested && bytesMoved(candidate.declared) >= LARGE_BYTES;
  const declared: AnyCase = { ...candidate.declared, sanitize: isLarge ? "glance" : undefined };
  const finish = async (outcome: Outcome, runner: Runner): Promise<Outcome> => {
    const result = { ...inAuthorsFiles(outcome, kit.passes), launch };
    if (result.status === "fail") {
      return { ...result, reason: await explained(result, runner, kit, heat.subject) };
    }
    if (!extremes || result.status !== "pass") return result;
    const onExtremes = { ...shaderCase(kit, { declared: extremes }), sanitize: false } as const;
    const { status, reason, excused } = await runner.check(onExtremes, kit.variant);
    const { findings, sanitized } = result;
    return status === "fail"
      ? { id, status, reason, excused, launch, findings, sanitized }
      : { ...result, excused };
  };
  return { id, heat, declared, variant: kit.variant, finish };
}

/** The library's kernel is there for comparison, so where it does not apply it is no failure. */
function libraryRow(gpu: Gpu, heat: Heat, experiment: Experiment): Row {
  const { usual, candidates } = heat;
  const variant = candidates.some(({ contender }) => contender.name === LIBRARY)
    ? DISPLACED_LIBRARY
    : LIBRARY;
  const row = { id: resultId(caseId(usual), variant), heat, isLibrary: true };
  const bypassed = (why?: string): Outcome => (
    {
      id: row.id,
      status: "bypassed",
      reason: `the library's kernel does not fit this case: ${why}`,
    }
  );
  try {
    usual.variants[LIBRARY](gpu).dispose();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { ...row, known: bypassed(error.message) };
  }
  const isOwnCase = usual.options !== undefined && !experiment.range && !experiment.in;
  const declared: AnyCase = {
    ...withTolerance(usual, ({ tolerance }) => atLeast(tolerance, experiment)),
    sanitize: false,
    variants: { [variant]: usual.variants[LIBRARY] },
  };
  const finish = (outcome: Outcome): Promise<Outcome> =>
    Promise.resolve(outcome.status === "fail" && !isOwnCase ? bypassed(outcome.reason) : outcome);
  return { ...row, declared, variant, finish };
}

/** Each shader meets the extreme inputs once, at the first size that it can run. */
function rowsOf(gpu: Gpu, heats: readonly Heat[], experiment: Experiment): Row[] {
  const hasRun = new Set<string>();
  return heats.flatMap((heat) => {
    const { extremes } = heat.subject;
    const tolerated = extremes &&
      withTolerance(extremes, (it) => atLeast(it.tolerance, experiment));
    const rows = heat.candidates.map((candidate) => {
      const isFirst = "kit" in candidate && !hasRun.has(candidate.kit.variant);
      if (isFirst) hasRun.add(candidate.kit.variant);
      return candidateRow(candidate, heat, isFirst ? tolerated : undefined);
    });
    const hasRival = LIBRARY in heat.usual.variants && rows.some((row) => "declared" in row);
    return hasRival ? [...rows, libraryRow(gpu, heat, experiment)] : rows;
  });
}

/** Several rows are timed in turns, so that the device's drift cancels in their ratios. */
function jobOf(rows: readonly Row[], brief?: boolean): Job {
  const run = async (runner: Runner): Promise<Outcome[]> => {
    const kernels = rows.filter((row) => "declared" in row);
    const outcomes: Outcome[] = [];
    const timed = await runner.race(kernels, { brief }).catch((error) => {
      if (!(error instanceof OutOfMemoryError) || rows.length === 1) throw error;
    });
    if (!timed) {
      // Each may still fit alone.
      for (const row of rows) outcomes.push(...await runJob(jobOf([row], brief), runner));
      return outcomes;
    }
    for (const row of rows) {
      outcomes.push("known" in row ? row.known : await row.finish(timed.shift()!, runner));
    }
    return outcomes;
  };
  return { id: rows[0].id, run };
}

function jobsOfHeat(rows: readonly Row[], options: JobOptions): Job[] {
  const { requested, candidates } = rows[0].heat;
  const { brief = !requested && candidates.length === 1 } = options;
  const isRace = rows.filter((row) => "declared" in row).length <= MOST_RACED;
  const jobs = isRace ? [jobOf(rows, brief)] : rows.map((row) => jobOf([row], brief));
  // The rest share the first one's inputs and answers.
  return jobs.with(0, { ...jobs[0], declared: rows.find((row) => "declared" in row)?.declared });
}

/**
 * The jobs that verify and time experiments: at each size, the shaders and then the library's
 * kernel. Every fault in an experiment's description is thrown here, before anything runs.
 */
export async function experimentJobs(
  gpu: Gpu,
  experiments: readonly Loaded[],
  options: JobOptions = {},
): Promise<Job[]> {
  const { seed = 1, filters = [] } = options;
  const rows = new Map<string, Row>();
  await eachExperiment(experiments, async (loaded) => {
    for (const row of rowsOf(gpu, await heatsOf(gpu, loaded, seed), loaded.experiment)) {
      if (!rows.has(row.id)) rows.set(row.id, row);
      else if (!row.isLibrary) {
        throw new InputError(`two results would be ${row.id}; give each kernel its own name`);
      }
    }
  });
  const kept = applyFilters([...rows.values()], filters);
  return [...Map.groupBy(kept, ({ heat }) => heat).values()].flatMap((it) =>
    jobsOfHeat(it, options)
  );
}
