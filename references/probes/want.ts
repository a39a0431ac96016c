/** A scalar. 64-bit integers are bigints. */
export type ResultValue = number | bigint;

/** Any number from `low` to `high`. */
export interface Bounds {
  low: number;
  high: number;
  /** The true answer, where the error is worth reporting. */
  exact?: number;
}

/** Any value that passes a test. */
export interface Rule {
  /** What it asks for; it completes "wanted …". */
  text: string;
  admits(got: ResultValue): boolean;
}

/** What a result may be. */
export type Want = ResultValue | Bounds | Rule;

/** What each of a lane's results may be, by name. */
export type Wants = Record<string, Want | readonly Want[]>;

/** For results that WGSL leaves open, such as an overflow. */
export const ANYTHING: Rule = { text: "anything", admits: () => true };

/** For a result that is already known to be wrong. */
export function refusal(text: string): Rule {
  return { text, admits: () => false };
}

/** Whether `got` is allowed. A wanted NaN admits any NaN, and the two zeros are equal. */
export function admits(want: Want, got: ResultValue): boolean {
  if (typeof want !== "object") return got === want || Object.is(got, want);
  return "admits" in want ? want.admits(got) : got >= want.low && got <= want.high;
}
