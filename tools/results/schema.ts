import * as v from "valibot";
import { type Result, type Results, SCHEMA } from "../../bench/harness/results.ts";

/** A result as saved, with the fields that single commands add. */
export interface SavedResult extends Result {
  /** From `selftest`: the check's title. */
  check?: string;
  /** From `selftest`: how WGSL reaches the operation. */
  route?: string;
  /** From `peaks`: the measured ceiling. */
  rate?: { value: number; unit: string };
  /** From `peaks`: the size that a bandwidth was measured at. */
  workingSetBytes?: number;
}

/** A run as saved by any command or peer. */
export interface SavedRun extends Results {
  /** The measured ceilings: bytes copied, and f32 arithmetic. */
  roofs?: { copyBytesPerSecond: number; flopsPerSecond?: number };
  /** From `selftest`: what the device does where WGSL leaves it a choice. */
  behaviour?: { name: string; value: string }[];
  /** One entry for each id. */
  results: SavedResult[];
}

/** An optional field. Other languages write `null` for one that is absent. */
function maybe<T>(
  schema: v.GenericSchema<unknown, T>,
): v.OptionalSchema<v.GenericSchema<unknown, T | undefined>, undefined> {
  return v.optional(v.pipe(v.nullable(schema), v.transform((value) => value ?? undefined)));
}

const finite = v.pipe(v.number(), v.finite());
const amount = v.pipe(finite, v.minValue(0));

/** A finite number above zero. */
export const positive: v.GenericSchema<number> = v.pipe(finite, v.gtValue(0));

/** JSON has no infinity, so an unbounded error is saved as `null`. */
const errorSize = v.nullish(v.number(), Infinity);

const result = v.pipe(
  v.looseObject({
    id: v.pipe(v.string(), v.nonEmpty("it is empty")),
    status: v.picklist(["pass", "fail", "bypassed", "unchecked"]),
    reason: maybe(v.string()),
    group: maybe(v.string()),
    bytes: maybe(amount),
    flops: maybe(amount),
    medianNs: maybe(positive),
    minNs: maybe(amount),
    samplesNs: maybe(v.array(amount)),
    noise: maybe(amount),
    noisy: maybe(v.boolean()),
    controlNs: maybe(positive),
    drift: maybe(v.pipe(finite, v.gtValue(-1))),
    timer: maybe(v.string()),
    cache: maybe(v.string()),
    error: maybe(v.looseObject({ maxAbs: errorSize, maxUlp: errorSize })),
    sampled: maybe(v.looseObject({ rows: amount, of: amount })),
    check: maybe(v.string()),
    route: maybe(v.string()),
    rate: maybe(v.looseObject({ value: amount, unit: v.string() })),
    workingSetBytes: maybe(positive),
  }),
  v.check(
    ({ medianNs, samplesNs }) => medianNs !== undefined || !samplesNs?.length,
    "it has samplesNs but no medianNs",
  ),
);

/** The fields that kgauge reads from a saved run. All others are kept as they are. */
export const savedRun = v.looseObject({
  schema: v.literal(SCHEMA),
  command: maybe(v.string()),
  created: maybe(v.string()),
  device: v.looseObject({ name: v.string(), software: v.boolean() }),
  roofs: maybe(v.looseObject({ copyBytesPerSecond: positive, flopsPerSecond: maybe(positive) })),
  interrupted: maybe(v.boolean()),
  behaviour: maybe(v.array(v.looseObject({ name: v.string(), value: v.string() }))),
  results: v.array(result),
}) as v.GenericSchema<unknown, SavedRun>;
