import { InputError } from "../errors.ts";
import { lastAtMost } from "../lookup.ts";

/** A position in a shader, counted from 1. Columns count UTF-16 units. */
export interface Place {
  line: number;
  column: number;
}

/** A stretch of a shader, as offsets into its text. `end` is excluded. */
export interface Span {
  start: number;
  end: number;
}

/** WGSL that is invalid or not supported, or a request that a shader cannot meet. */
export class WgslError extends InputError {
  override name = "WgslError";
  /** Where the fault is, if it is in the source. The message does not repeat this. */
  line?: number;
  column?: number;

  constructor(message: string, place?: Partial<Place>) {
    super(message);
    this.line = place?.line;
    this.column = place?.column;
  }
}

/** A shader that is too large or too deep to be given to any compiler. */
export class LimitError extends WgslError {}

/** Finds places in one text, each in logarithmic time. */
export function placesIn(code: string): (offset: number) => Place {
  const starts = [0];
  for (const { index, 0: mark } of code.matchAll(/\r\n?|\n/g)) starts.push(index + mark.length);
  return (offset) => {
    const index = lastAtMost(starts, offset, (start) => start);
    return { line: index + 1, column: offset - starts[index] + 1 };
  };
}

/** The line and column of an offset into `code`. */
export function placeOf(code: string, offset: number): Place {
  return placesIn(code)(offset);
}

/** Throws a `WgslError`. One with no place gets that of the nearest `locating` around it. */
export function fail(message: string, place?: Place): never {
  throw new WgslError(message, place);
}

/** Runs `work`, giving `place` to any error that lacks one. */
export function locating<T>(place: () => Place | undefined, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const fault = asWgslError(error);
    throw fault.line === undefined ? Object.assign(fault, place()) : fault;
  }
}

/** `error`, if the shader is at fault, as it is when the stack is full. Any other is rethrown. */
export function asWgslError(error: unknown): WgslError {
  if (error instanceof WgslError) return error;
  if (error instanceof Error && /call stack|too much recursion/.test(error.message)) {
    return new WgslError("the shader is nested too deeply");
  }
  throw error;
}
