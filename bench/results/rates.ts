import type { Result, Results } from "./results.ts";

/** The time that rates are computed from. `best` is `min`. */
export type Statistic = "median" | "best" | "min";

/** A verified result with a time. */
export type TimedResult = Result & { medianNs: number };

/** Whether a result has a time that counts: only a verified one does. */
export function isTimed(result?: Result): result is TimedResult {
  return result?.status === "pass" && result.medianNs !== undefined;
}

/** How fast a result is, and how near the device's roofs. */
export interface Rates {
  gbPerSecond?: number;
  gflopPerSecond?: number;
  /** Its bandwidth over that of a copy. */
  copyShare?: number;
  /** The roof that allows its work the lesser speed. */
  bound?: "memory" | "arithmetic";
  /** Its speed over what that roof allows. */
  roofShare?: number;
}

/** A result's rates, where it was timed. Bytes a nanosecond are gigabytes a second. */
export function ratesOf(
  result: Result,
  { roofs }: Pick<Results, "roofs">,
  { timing = "median" }: { timing?: Statistic } = {},
): Rates {
  const time = timing === "median" ? result.medianNs : result.minNs;
  if (!time) return {};
  const gbPerSecond = result.bytes ? result.bytes / time : undefined;
  const gflopPerSecond = result.flops ? result.flops / time : undefined;
  const copyShare = roofs && gbPerSecond && gbPerSecond * 1e9 / roofs.copyBytesPerSecond;
  const rates = { gbPerSecond, gflopPerSecond, copyShare };
  // A peak probe has a rate of its own: it is a roof, and stands under neither of these.
  // Work whose operations were not counted may be bound by either.
  const flopsPerSecond = result.matrices ? roofs?.matrixFlopsPerSecond : roofs?.flopsPerSecond;
  if (!flopsPerSecond || result.rate || !gflopPerSecond) return rates;
  const memory = copyShare ?? 0;
  const arithmetic = gflopPerSecond * 1e9 / flopsPerSecond;
  const bound = arithmetic > memory ? "arithmetic" : "memory";
  return { ...rates, bound, roofShare: Math.max(memory, arithmetic) };
}
