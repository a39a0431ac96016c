import { type Launch, OutOfMemoryError } from "../../kernels/runtime/mod.ts";
import type { AnyCase } from "../cases/case.ts";
import type { Outcome, Runner } from "./runner.ts";
import type { Kernel } from "./selection.ts";

/** One row of a run's results, and the work that gives it. */
export interface Job {
  /** The id of its result. */
  id: string;
  /** Its case, if that may be prepared ahead. */
  declared?: AnyCase;
  /** Verifies it, and times it if that is its purpose. A race gives several results. */
  run(runner: Runner): Promise<Outcome | Outcome[]>;
}

/** The job that puts one kernel through a step of the runner's. */
export function jobOf(
  { id, declared, variant }: Kernel<AnyCase>,
  step: "check" | "bench" | "profile",
  launch?: Launch,
): Job {
  return {
    id,
    declared,
    run: async (runner) => ({ ...await runner[step](declared, variant, launch), id }),
  };
}

/** Runs a job. One that is too large for the device is bypassed, so that the others still run. */
export async function runJob({ id, run }: Job, runner: Runner): Promise<Outcome[]> {
  try {
    return [await run(runner)].flat();
  } catch (error) {
    if (!(error instanceof OutOfMemoryError)) throw error;
    return [{ id, status: "bypassed", reason: error.message }];
  }
}
