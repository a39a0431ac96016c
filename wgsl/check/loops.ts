import type { Site } from "../run/compile/program.ts";
import type { DispatchRun } from "../run/dispatch_run.ts";
import type { TrialRun } from "../run/execution.ts";
import { Stop, type Watcher } from "../run/watcher.ts";
import type { Check, Reporter } from "./check.ts";

/** The most places at which the first workgroup is held back, each in a trial of its own. */
const MOST_TRIALS = 4;
/** A wait that outlasts this many iterations is as good as unbounded. */
const LONGEST_WAIT = 2 ** 20;

function reportWait(dispatch: DispatchRun, reporter: Reporter, place: Site): void {
  const message = `${dispatch.nameOf()} waits in this loop for another workgroup, without bound; ` +
    "WGSL does not promise that one workgroup runs while another waits";
  reporter.add({ kind: "forward-progress", severity: "warning", place, message });
}

/**
 * Workgroups run here one after another, so one that waits for an earlier one never has to. These
 * trials stop the first workgroup before each of its atomic writes in turn, as a GPU may, and see
 * whether the others can still end.
 */
function* trialsOf({ program, grid }: DispatchRun, reporter: Reporter): Generator<TrialRun> {
  const total = grid[0] * grid[1] * grid[2];
  if (total < 2 || !program.sites.some(({ awaits }) => awaits?.otherWorkgroups)) return;
  let goesOn = true;
  for (let allowed = 0; allowed < MOST_TRIALS && goesOn; allowed++) {
    const passed = new Set<Site>();
    const watch = (trial: DispatchRun): Watcher => ({
      access(site, view) {
        const isWrite = site.access === "update" || site.access === "atomic store";
        if (!isWrite || view.variable.space !== "storage") return undefined;
        return (offset) => {
          if (trial.workgroup.index !== 0 || passed.add(site).size <= allowed) return;
          if (site.access === "atomic store") view.undoStore(offset);
          goesOn = true;
          throw new Stop("workgroup");
        };
      },
      stuck(site, cause) {
        goesOn = false;
        const mayPoll = site.awaits?.otherWorkgroups && trial.program.sites.some((it) => it.polls);
        if (cause === "waits" || cause === "overruns" && mayPoll) reportWait(trial, reporter, site);
      },
    });
    goesOn = false;
    yield { workgroups: [...new Set([0, 1, total - 1])], loopLimit: LONGEST_WAIT, watch };
  }
}

/** Loops that never end, and loops that end only if another workgroup gets to run. */
export const LOOPS: Check = {
  watch: (dispatch, reporter) => ({
    trials: trialsOf(dispatch, reporter),
    stuck(place, cause) {
      if (cause === "waits") return reportWait(dispatch, reporter, place);
      const { iterations } = dispatch.current;
      const message = cause === "repeats"
        ? `${dispatch.nameOf()} repeats a state of this loop, so it never leaves`
        : `${dispatch.nameOf()} is still running after ${iterations} iterations and calls`;
      const severity = cause === "repeats" ? "error" : "warning";
      reporter.add({ kind: "endless-loop", severity, place, message });
    },
  }),
};
