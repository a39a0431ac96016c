// What a check is, and how it reports. docs/executor.md says how to add one.

import type { Place } from "../read/syntax/error.ts";
import type { Instrumentation, Site } from "../run/compile/program.ts";
import type { DispatchRun } from "../run/dispatch_run.ts";
import type { WatcherWithTrials } from "../run/execution.ts";

/** A fault that the sanitizer found. docs/findings.md shows each kind. */
export interface SanitizerFinding extends Place {
  kind:
    | "out-of-bounds"
    | "race"
    | "non-uniform"
    | "undefined-value"
    | "unwritten-read"
    | "endless-loop"
    | "forward-progress"
    | "non-finite"
    | "uncoalesced"
    | "bank-conflict"
    | "divergence";
  severity: "error" | "warning" | "note";
  /** One line. It names any other line of the shader as `line N`. */
  message: string;
  /** The index of the dispatch that showed it. */
  dispatch: number;
}

/** A finding as a check gives it. Of those in one shader with one `key`, the gravest is kept. */
export interface DraftFinding extends Pick<SanitizerFinding, "kind" | "severity" | "message"> {
  place: Place;
  /** By default, the line and the column. */
  key?: string;
}

/** What one kind of doubtful value amounts to. */
export interface Suspicion extends Pick<DraftFinding, "kind"> {
  keyOf?(site: Site): string;
  /** Its severity if one of its values reaches an output: by default, an error. */
  reaching?: DraftFinding["severity"];
  /** Its severity if none does, and if too little ran to tell. With none, nothing is reported. */
  harmless?: DraftFinding["severity"];
  unsure?: DraftFinding["severity"];
  /** Its severity if only padding may be reached: by default, as if an output were. */
  padded?: DraftFinding["severity"];
  /** Whether an `if` may rightly test it, so that the other way can only lead to an acquittal. */
  mayBeFlag?: boolean;
  /** Whether its message should describe a value that does reach an output, at a cost in time. */
  pinpoints?: boolean;
}

/** A place in one dispatch that gives doubtful values. */
export interface Suspect {
  /** Returns the taint for one more of its values. If none are followed, the execution restarts. */
  taint(describe: () => string): number;
  /** Declares it to be no fault, wherever its values go, if `taint` depends on it. */
  acquitIfIn(taint: number): void;
}

/** Where a check puts what it finds in one dispatch. */
export interface Reporter {
  /** Whether values are being followed to the outputs, so that taints mean something. */
  readonly isFollowing: boolean;
  add(finding: DraftFinding): void;
  /** A place whose values are a fault only if an output depends on them. Asking again is cheap. */
  suspect(site: Site, suspicion: Suspicion): Suspect;
  /** Asks for the dispatches to be run once more when they have ended, following values. */
  runAgain(): void;
  /** Something of the check's own that lasts from one run of this dispatch to the next. */
  remember<T>(make: () => T): T;
}

/** Looks for one kind of fault. `watch` is called each time that a dispatch is about to run. */
export interface Check {
  /** What the shaders must be compiled with. */
  needs?: Instrumentation;
  watch(dispatch: DispatchRun, reporter: Reporter): WatcherWithTrials;
}
