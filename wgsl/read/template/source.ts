import { InputError } from "../errors.ts";

/** The most characters shown on each side of a fault. */
const EXCERPT_REACH = 120;

/** A place in a file as its author wrote it. Lines and columns count from 1. */
export interface Origin {
  file: string;
  line: number;
  column: number;
  /** The text of the line. */
  source: string;
}

/** WGSL that is ready to compile, and the way back to the files that it came from. */
export interface ExpandedSource {
  /** The first file's path, or `<stdin>`. */
  readonly name: string;
  readonly code: string;
  /** The files that it was made from: the first, and those that an active `#include` named. */
  readonly files: ReadonlySet<string>;
  /** The value of a define at the end of the file, or nothing if there is none of that name. */
  macro(name: string): number | undefined;
  locate(line: number, column: number): Origin;
}

/** A shader that cannot be expanded or compiled. Its message starts with `file:line:column`. */
export class CompileError extends InputError {
  readonly file: string;
  readonly line?: number;
  readonly column?: number;

  /** `notes` are further lines: by default, the one that has the fault. */
  constructor(at: Origin | string, problem: string, notes?: readonly string[]) {
    notes ??= typeof at === "string" ? [] : excerptOf(at);
    const place = typeof at === "string" ? at : `${at.file}:${at.line}:${at.column}`;
    super([`${place}: ${problem}`, ...notes].map((it) => it.trimEnd()).join("\n"));
    this.file = typeof at === "string" ? at : at.file;
    if (typeof at !== "string") [this.line, this.column] = [at.line, at.column];
  }
}

/** A line of source, with a caret under the column. A long line is cut to the part around that. */
export function excerptOf({ line, column, source }: Origin): string[] {
  const from = Math.max(column - 1 - EXCERPT_REACH, 0);
  const to = column + EXCERPT_REACH;
  const [before, after] = [from > 0 ? "…" : "", to < source.length ? "…" : ""];
  return [
    `${line} │ ${before}${source.slice(from, to).replaceAll("\t", " ")}${after}`,
    `${" ".repeat(String(line).length)} │ ${" ".repeat(before.length + column - 1 - from)}^`,
  ];
}
