import type { Place } from "../read/syntax/error.ts";

/** A fault that a run showed. */
export interface CpuFinding extends Place {
  kind: "out-of-bounds" | "race" | "non-uniform" | "unwritten-read" | "endless-loop";
  severity: "error" | "warning";
  /** One line. It names any other line of the shader as `line N`. */
  message: string;
  /** The index of the first dispatch that showed it. */
  dispatch: number;
}

/** A value that the traced invocation computed. */
export interface TraceEntry extends Place {
  dispatch: number;
  /** The source of what was declared, assigned or tested, or `return`. */
  target: string;
  value: string;
}

const MOST_FINDINGS = 50;
/** Taints have this many bits for reads out of bounds. The last serves for all further reads. */
const TAINT_BITS = 29;

/** The findings of a whole run, one for each place in each shader. */
export class Findings {
  readonly #byShader = new Map<string, Map<string, CpuFinding>>();
  readonly #all: CpuFinding[] = [];
  readonly #reads: CpuFinding[] = [];

  /** Adds a finding unless `key` has one, which an error still replaces if it is a warning. */
  add(code: string, key: string, finding: CpuFinding): CpuFinding {
    const known = this.#byShader.get(code) ?? new Map<string, CpuFinding>();
    this.#byShader.set(code, known);
    const first = known.get(key);
    if (first) {
      const isWorse = first.severity === "warning" && finding.severity === "error";
      return isWorse ? Object.assign(first, finding) : first;
    }
    known.set(key, finding);
    this.#all.push(finding);
    return finding;
  }

  /** The taint for the values that a read out of bounds gives. */
  taintFor(read: CpuFinding): number {
    if (!this.#reads.includes(read)) this.#reads.push(read);
    return taintAt(this.#reads.indexOf(read));
  }

  /** The findings, errors first. `taints` are those that reached an output. */
  conclude(taints: number): CpuFinding[] {
    this.#reads.forEach((read, i) => {
      const isShared = i >= TAINT_BITS - 1 && this.#reads.length > TAINT_BITS;
      if ((taints & taintAt(i)) === 0) {
        read.message += "; no output was seen to depend on the value";
      } else {
        read.severity = "error";
        read.message += `; the value${
          isShared ? ", or that of another such read," : ""
        } reaches an output`;
      }
    });
    const rank = ({ severity }: CpuFinding): number => severity === "error" ? 0 : 1;
    return this.#all.toSorted((a, b) => rank(a) - rank(b)).slice(0, MOST_FINDINGS);
  }
}

function taintAt(index: number): number {
  return 2 << Math.min(index, TAINT_BITS - 1);
}
