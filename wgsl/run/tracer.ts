import type { Place } from "../read/syntax/error.ts";
import type { Numeric } from "../read/values/operation.ts";
import { LOOSE, type Site, UNKNOWN } from "./compile/program.ts";
import { describeValue } from "./describe.ts";

/** A value that the traced invocation computed. */
export interface TraceEntry extends Place {
  dispatch: number;
  /** The source of what was declared, assigned or tested, or `return`. */
  target: string;
  value: string;
}

/** Keeps the values that one invocation computes. */
export class Tracer {
  readonly entries: TraceEntry[] = [];
  isCut = false;
  readonly #limit: number;

  constructor(limit = 1000) {
    this.#limit = limit;
  }

  /** Returns whether there was room. */
  add(dispatch: number, site: Site, scalars: Numeric[], taint: number): boolean {
    this.isCut = this.entries.length >= this.#limit;
    if (this.isCut) return false;
    const { line, column, text: target, type } = site;
    const value = taint & UNKNOWN
      ? "unknown: it depends on a workgroup that was skipped"
      : describeValue(type!, scalars) + (taint & ~LOOSE ? " (a GPU may have another value)" : "");
    this.entries.push({ line, column, dispatch, target, value });
    return true;
  }
}
