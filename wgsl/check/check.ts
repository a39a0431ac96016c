import type { Instrumentation } from "../run/compile/program.ts";
import type { RunningDispatch, Watcher } from "../run/watcher.ts";
import type { DraftFinding } from "./findings.ts";
import type { Suspect, Suspicion } from "./suspects.ts";

/** Where a check puts what it finds in one dispatch. */
export interface Reporter {
  /** Whether values are being followed to the outputs, so that taints mean something. */
  readonly isFollowing: boolean;
  add(finding: DraftFinding): void;
  /** A place whose values are a fault only if an output depends on them. */
  suspect(suspicion: Suspicion): Suspect;
  /** Asks for the dispatches to be run once more when they have ended, following values. */
  runAgain(): void;
  /** Something of the check's own that lasts from one run of this dispatch to the next. */
  remember<T>(make: () => T): T;
}

/** Looks for one kind of fault. `watch` is called each time that a dispatch is about to run. */
export interface Check {
  /** What the shaders must be compiled with. */
  needs?: Instrumentation;
  watch(dispatch: RunningDispatch, reporter: Reporter): Watcher;
}
