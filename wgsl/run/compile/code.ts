import type { Span } from "../../read/syntax/error.ts";
import { wordOfF64 } from "../../read/values/bits.ts";
import {
  type Calculator,
  isKnown,
  type Scalar,
  type ScalarOperation,
  type Slot,
} from "../../read/values/operation.ts";
import { ROW_HEADER } from "../log.ts";
import {
  BYTES,
  doubtfulBits,
  FLOAT_BITS,
  LOOSE,
  narrowed,
  type Stretch,
  UNKNOWN,
} from "./program.ts";
import type { Unit } from "./unit.ts";

/** The taint of a value that depends on nothing doubtful. */
export const CLEAN = "0";

export function taintOf(scalar: Scalar | undefined): string {
  return scalar === undefined || isKnown(scalar) ? CLEAN : scalar.taint;
}

/** An expression for the union of taints. */
export function union(...taints: string[]): string {
  return [...new Set(taints)].filter((it) => it !== CLEAN).join("|") || CLEAN;
}

/** JavaScript variables that are handed out, and taken back, as a stack. */
class Pool {
  used = 0;
  #most = 0;

  constructor(readonly prefix: string) {}

  take(): string {
    this.#most = Math.max(this.#most, this.used + 1);
    return this.prefix + this.used++;
  }

  names(): string[] {
    return Array.from({ length: this.#most }, (_, i) => this.prefix + i);
  }
}

/**
 * The body of one JavaScript function, written one operation to a line. In it `I` is the
 * invocation and `R` the dispatch; `L`, `B`, `M` and `T` are the invocation's own memory as
 * numbers, bigints, subgroup matrices and taints; `P` is its path; `m0`, `m1`… are the shared
 * variables; `W` has the listener of each site; and `G` is the log, in which `N0`, `N1`… are the
 * rows of the function and of the loops under way, and `E` is the lane's part of the stretch's block.
 */
export class Code implements Calculator {
  /** The shared variables that it uses. */
  readonly shared: Set<number> = new Set();
  /** The steps of the block under way: about one for each operation on a scalar. */
  steps = 0;
  /** The stretch under way, and the first statement that has a part in it. */
  stretch: Stretch = { operations: 0, flops: 0, accesses: [] };
  #stretchStart: Span = { start: 0, end: 0 };
  readonly #lines: string[] = [];
  #atStretchTop: (line: string) => void;
  /** The layout of each row that is under way. */
  readonly #rows: number[][] = [];
  // Reusing names keeps frames small, which matters since every barrier saves one.
  readonly #variables = new Pool("v");
  readonly #temporaries = new Pool("t");

  constructor(readonly unit: Unit) {
    if (unit.instruments.logs) this.emit(`var N0=G.link;${this.#openRow()}`);
    this.#atStretchTop = this.reserve();
  }

  emit(line: string): void {
    this.unit.countLine();
    this.#lines.push(line);
  }

  /** Leaves room for a line that depends on what follows, and returns what adds to it. */
  reserve(): (line: string) => void {
    const index = this.#lines.push("") - 1;
    return (line) => this.#lines[index] += line;
  }

  /** A JavaScript variable, with another for its taint if taints are carried. */
  slot(code: string): Slot {
    return { code, taint: this.unit.instruments.taints ? `${code}_` : CLEAN };
  }

  /** A variable that lasts until the block under way ends. */
  variable(): Slot {
    return this.slot(this.#variables.take());
  }

  /** A variable that lasts until the statement under way ends. */
  temporary(): Slot {
    return this.slot(this.#temporaries.take());
  }

  /** Whether the block that declared a variable is still open. */
  isLive({ code }: Slot): boolean {
    return Number(code.slice(1)) < this.#variables.used;
  }

  block(write: () => void): void {
    const { used } = this.#variables;
    write();
    this.#variables.used = used;
  }

  /** Writes code that adds its steps to the run's count whenever it begins. */
  counted(write: () => void): void {
    const [outer, atTop] = [this.steps, this.reserve()];
    this.steps = 0;
    write();
    if (this.steps > 0) atTop(`R.steps+=${this.steps};`);
    this.steps = outer;
  }

  /** Ends the stretch under way, and begins the next. It follows each line where lanes may part or join. */
  split(): void {
    const { stretch, unit } = this;
    if (!unit.instruments.logs) return;
    if (!this.#isStretchEmpty()) {
      const site = unit.site(this.#stretchStart, { stretch });
      this.#atStretchTop(`G.rows[${this.#entry(site)}]++;`);
      const { length } = stretch.accesses;
      if (length > 0) {
        const link = this.#entry();
        const block = `G.rows[${link}]||G.addBlock(${link},${site},${length})`;
        this.#atStretchTop(`E=(${block})+G.lane*${length};`);
      }
    }
    this.stretch = { operations: 0, flops: 0, accesses: [] };
    this.#atStretchTop = this.reserve();
  }

  /** Opens an endless loop, each iteration of which has a row in the log. */
  beginLoop(): void {
    if (!this.unit.instruments.logs) return this.emit("for(;;){");
    this.emit(`var N${this.#rows.length}=${this.#entry()};for(;;){`);
    const atTop = this.reserve();
    this.split();
    atTop(this.#openRow());
  }

  /** Follows the loop's closing brace. */
  endLoop(): void {
    this.split();
    this.#rows.pop();
  }

  /** Gives the call that follows a row of its own in the log. */
  linkCall(): void {
    if (this.unit.instruments.logs) this.emit(`G.link=${this.#entry()};`);
  }

  statement(span: Span, write: () => void): void {
    const { used } = this.#temporaries;
    if (this.#isStretchEmpty()) this.#stretchStart = span;
    write();
    this.#temporaries.used = used;
  }

  /** Sets a variable and its taint. */
  set(slot: Slot, value: string, taint: string): Slot {
    this.emit(`${slot.code}=${value};${slot.taint === CLEAN ? "" : `${slot.taint}=${taint};`}`);
    return slot;
  }

  copy(slot: Slot, scalar: Scalar, control = CLEAN): Slot {
    return this.set(slot, this.text(scalar), union(taintOf(scalar), control));
  }

  /** A temporary with this value. A taint that is one variable is shared, and not copied. */
  compute(value: string, taint: string): Slot {
    const slot = this.temporary();
    if (!/^\w+$/.test(taint)) return this.set(slot, value, taint);
    this.emit(`${slot.code}=${value};`);
    return { code: slot.code, taint };
  }

  /** Gives up the workgroup if an address, whose taint this is, is unknown. */
  requireKnown(taint: string): void {
    if (taint !== CLEAN) this.emit(`if((${taint})&${UNKNOWN})R.abandon();`);
  }

  /** An expression for the `widened` union of the taints of `scalars`. */
  mixed(scalars: readonly Scalar[]): string {
    const taint = union(...scalars.map(taintOf));
    return taint === CLEAN ? CLEAN : `((${taint})&${BYTES}?${taint}|${BYTES}:${taint})`;
  }

  /** The same value, with more taint. */
  tainted(scalar: Scalar, taint: string): Scalar {
    if (!this.unit.instruments.taints) return scalar;
    return this.set(this.temporary(), this.text(scalar), union(taintOf(scalar), taint));
  }

  text(scalar: Scalar): string {
    if (!isKnown(scalar)) return scalar.code;
    if (typeof scalar === "bigint") return `(${scalar}n)`;
    if (Number.isNaN(scalar) && wordOfF64(scalar, 0) !== 0) {
      return `${this.unit.import(Float64Array.of(scalar))}[0]`;
    }
    return Object.is(scalar, -0) ? "(-0)" : scalar < 0 ? `(${scalar})` : `${scalar}`;
  }

  /** An expression for an operation on expressions. */
  expression({ run, inline }: ScalarOperation, operands: readonly string[]): string {
    return inline?.replace(/\$(\d)/g, (_, i) => operands[i]) ??
      `${this.unit.import(run)}(${operands.join(",")})`;
  }

  apply(operation: ScalarOperation, ...operands: Scalar[]): Scalar {
    if (operands.every(isKnown)) return operation.run(...operands);
    const { absorbs } = operation;
    if (absorbs !== undefined && operands.includes(absorbs)) return absorbs;
    let taint = this.#taintAfter(operation, operands);
    if (absorbs !== undefined && taint !== CLEAN && !operands.some(isKnown)) {
      const settles = operands.map((it) =>
        `${this.text(it)}===${this.text(absorbs)}&&!(${taintOf(it)}&${~LOOSE})`
      );
      taint = `(${union(...operands.map(taintOf))})&&(${settles.join("||")}?0:${taint})`;
    }
    if (operation.isAbrupt && this.unit.instruments.taints) taint = union(taint, `${FLOAT_BITS}`);
    this.steps += operation.inline ? 1 : 4;
    this.stretch.operations++;
    this.stretch.flops += operation.flops ?? 0;
    return this.compute(this.expression(operation, operands.map((it) => this.text(it))), taint);
  }

  choose(condition: Scalar, accept: Scalar, reject: Scalar): Scalar {
    if (isKnown(condition)) return condition ? accept : reject;
    const { code, taint } = condition;
    const isClean = union(taintOf(accept), taintOf(reject)) === CLEAN;
    const chosen = isClean ? CLEAN : `(${code}?${taintOf(accept)}:${taintOf(reject)})`;
    return this.compute(`${code}?${this.text(accept)}:${this.text(reject)}`, union(taint, chosen));
  }

  /** The finished text, with its declarations. */
  body(): string {
    const names = [...this.#variables.names(), ...this.#temporaries.names()];
    const taints = this.unit.instruments.taints ? names.map((name) => `${name}_`) : [];
    const views = [...this.shared].map((i) => `,m${i}=R.views[${i}]`).join("");
    return [
      `const R=I.dispatch,L=I.values,B=I.longs,M=I.matrices,T=I.taints,P=I.path,W=R.listeners,G=R.log${views};`,
      `var ${["_", "E", ...names, ...taints].join(",")};`,
      ...this.#lines,
    ].join("\n");
  }

  #taintAfter(operation: ScalarOperation, operands: readonly Scalar[]): string {
    const taint = union(...operands.map(taintOf));
    // Arithmetic on floats need not widen, since whatever turns a float into bits does.
    if (operation.flops || taint === CLEAN) return taint;
    if (!operation.spoils) return this.mixed(operands);
    const { unit } = this;
    const doubts = operands.map((it) => `${unit.import(doubtfulBits)}(${taintOf(it)})`);
    const texts = operands.map((it) => this.text(it));
    const spoilt = `${unit.import(operation.spoils)}(${doubts},${texts})`;
    return `((${taint})&${BYTES}?${unit.import(narrowed)}(${taint},${spoilt}):${taint})`;
  }

  /** Begins a row's layout. Returns code that moves its variable from a link to the row. */
  #openRow(): string {
    const [row, layout] = [`N${this.#rows.length}`, new Array<number>(ROW_HEADER).fill(0)];
    this.#rows.push(layout);
    return `${row}=G.rows[${row}]||G.addRow(${row},${this.unit.rowLayouts.push(layout) - 1});`;
  }

  /** The position of a new entry in the innermost row: the count for a stretch, or else a link. */
  #entry(site = 0): string {
    return `N${this.#rows.length - 1}+${this.#rows.at(-1)!.push(site) - 1}`;
  }

  #isStretchEmpty(): boolean {
    return this.stretch.operations + this.stretch.accesses.length === 0;
  }
}
