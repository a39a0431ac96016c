import type { CpuProgram, Site } from "./compile/program.ts";
import { describeIndex, pathTo } from "./describe.ts";
import type { CpuFinding, Findings } from "./findings.ts";
import type { Invocation } from "./invocation.ts";
import { type Conflict, INVOCATION_BITS, INVOCATION_MASK, type MemoryView } from "./view.ts";

/** An invocation, by flat indices. */
export interface Who {
  workgroup: number;
  invocation: number;
}

/** The dispatch that findings belong to. */
export interface ReportedDispatch {
  /** Its place in the sequence. */
  index: number;
  code: string;
  program: CpuProgram;
  grid: readonly number[];
}

const VERBS = { read: "reads", write: "writes", "component write": "writes" };

/** Puts what one dispatch finds into words. */
export class Reporter {
  readonly #findings: Findings;
  readonly #subject: ReportedDispatch;

  constructor(findings: Findings, subject: ReportedDispatch) {
    this.#findings = findings;
    this.#subject = subject;
  }

  /** Returns the taint of the value, for a read. */
  outside(site: Site, access: "read" | "write", index: number, length: number, who: Who): number {
    const message = `${this.#name(who)} ${VERBS[access]} ${site.text}[${index}], but ` +
      `${site.text} has ${length} element${length === 1 ? "" : "s"}`;
    const severity = access === "write" ? "error" : "warning";
    const finding = this.#add("out-of-bounds", severity, site, message, `${access} ${site.text}`);
    return access === "read" ? this.#findings.taintFor(finding) : 0;
  }

  race(
    { view, offset, site, accessor, isBenign }: Conflict,
    who: Who,
    otherWorkgroup: number,
  ): void {
    const { sites } = this.#subject.program;
    const [own, other] = [sites[site], sites[accessor >> INVOCATION_BITS]];
    const { name, type, space } = view.variable;
    const rival = this.#name({ workgroup: otherWorkgroup, invocation: accessor & INVOCATION_MASK });
    const cause = otherWorkgroup === who.workgroup
      ? `no ${space}Barrier is between them`
      : "nothing can order two workgroups of one dispatch";
    const hasComponent = [own, other].some(({ access }) => access === "component write");
    const message =
      `${this.#name(who)} ${VERBS[own.access!]} ${name}${pathTo(type, offset)}, and ` +
      `${rival} ${VERBS[other.access!]} ${
        isBenign ? "the same bits" : "it"
      } at line ${other.line}; ` +
      `${cause}${hasComponent ? " (a write to one component may touch the whole vector)" : ""}`;
    const places = [own, other].map(({ line, column }) => `${line}:${column}`).sort();
    const finding = this.#finding("race", isBenign ? "warning" : "error", own, message);
    this.#findings.add(this.#subject.code, `race ${places}`, finding);
  }

  unwritten({ variable: { name, type } }: MemoryView, offset: number, site: Site, who: Who): void {
    const message = `${this.#name(who)} reads ${name}${
      pathTo(type, offset)
    }, which nothing has written`;
    this.#add("unwritten-read", "warning", site, message);
  }

  nonUniform(arrived: readonly Invocation[], absent: Invocation, workgroup: number): void {
    const { program: { sites, workgroupSize }, grid } = this.#subject;
    const site = sites[arrived[0].site];
    const instead = absent.state === "done"
      ? "ends without reaching it"
      : absent.site === arrived[0].site
      ? "reaches it only in another iteration or call"
      : `waits at line ${sites[absent.site].line} instead`;
    const total = workgroupSize.reduce((product, size) => product * size);
    const message = `${arrived.length} of the ${total} invocations of workgroup ` +
      `${describeIndex(workgroup, grid)} reach this ${site.text}; invocation ` +
      `${describeIndex(absent.index, workgroupSize)} ${instead}`;
    this.#add("non-uniform", "error", site, message);
  }

  /** `what` follows the invocation's name. */
  endless(site: Site, severity: CpuFinding["severity"], who: Who, what: string): void {
    this.#add("endless-loop", severity, site, `${this.#name(who)} ${what}`);
  }

  #name({ workgroup, invocation }: Who): string {
    const { program, grid } = this.#subject;
    return `invocation ${describeIndex(invocation, program.workgroupSize)} of workgroup ` +
      describeIndex(workgroup, grid);
  }

  #finding(
    kind: CpuFinding["kind"],
    severity: CpuFinding["severity"],
    site: Site,
    message: string,
  ): CpuFinding {
    return {
      kind,
      severity,
      message,
      line: site.line,
      column: site.column,
      dispatch: this.#subject.index,
    };
  }

  #add(
    kind: CpuFinding["kind"],
    severity: CpuFinding["severity"],
    site: Site,
    message: string,
    detail = "",
  ): CpuFinding {
    const key = `${kind} ${site.line}:${site.column} ${detail}`;
    return this.#findings.add(
      this.#subject.code,
      key,
      this.#finding(kind, severity, site, message),
    );
  }
}
