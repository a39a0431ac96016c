import type { Place } from "../read/syntax/error.ts";

/** A fault that the sanitizer found. docs/sanitizer.md shows each kind. */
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

const MOST_FINDINGS = 50;
const RANKS = { error: 0, warning: 1, note: 2 };

/** The findings of one execution. */
export class Findings {
  /** For each dispatch, the first that has the same shader. */
  readonly #firsts: number[];
  readonly #all = new Map<string, SanitizerFinding>();

  /** `shaders` has a text for each dispatch, which is the same where the shader is. */
  constructor(shaders: readonly string[]) {
    this.#firsts = shaders.map((it) => shaders.indexOf(it));
  }

  add(dispatch: number, { kind, severity, message, place, key }: DraftFinding): void {
    const { line, column } = place;
    const whole = `${this.#firsts[dispatch]} ${kind} ${key ?? `${line}:${column}`}`;
    const known = this.#all.get(whole);
    if (known && RANKS[known.severity] <= RANKS[severity]) return;
    this.#all.set(whole, { kind, severity, message, line, column, dispatch });
  }

  /** The gravest first. */
  list(): SanitizerFinding[] {
    return [...this.#all.values()].sort((a, b) => RANKS[a.severity] - RANKS[b.severity])
      .slice(0, MOST_FINDINGS);
  }
}
