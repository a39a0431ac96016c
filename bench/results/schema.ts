import * as v from "valibot";
import { InputError } from "../../kernels/runtime/mod.ts";
import { parseAs } from "./parse_as.ts";
import { type Results, SCHEMA } from "./results.ts";

/** An optional field. Other languages write `null` for one that is absent. */
function maybe<T>(
  schema: v.GenericSchema<unknown, T>,
): v.OptionalSchema<v.GenericSchema<unknown, T | undefined>, undefined> {
  return v.optional(v.pipe(v.nullable(schema), v.transform((value) => value ?? undefined)));
}

const finite = v.pipe(v.number(), v.finite());
const amount = v.pipe(finite, v.minValue(0));
const positive = v.pipe(finite, v.gtValue(0));

/** JSON has no infinity, so an unbounded error is saved as `null`. */
const errorSize = v.nullish(v.number(), Infinity);

const finding = v.looseObject({
  kind: v.string(),
  severity: v.picklist(["error", "warning", "note"]),
  message: v.string(),
  file: maybe(v.string()),
  line: maybe(amount),
  column: maybe(amount),
  source: maybe(v.string()),
  caller: maybe(v.string()),
  count: maybe(amount),
});

const coverage = v.looseObject({ workgroups: amount, of: amount, reason: maybe(v.string()) });

const access = v.looseObject({
  ...v.entriesFromList(["line", "column", "requests", "transactions", "ideal"], amount),
  variable: v.string(),
  space: v.picklist(["storage", "workgroup"]),
  access: v.picklist(["load", "store", "atomic"]),
  file: maybe(v.string()),
  source: maybe(v.string()),
});

const counts = v.looseObject({
  model: v.looseObject({ lanes: positive, banks: positive }),
  grid: v.looseObject({ workgroups: amount, invocations: amount }),
  ...v.entriesFromList(["workgroups", "of", "requestedBytes", "neededBytes"], amount),
  ...v.entriesFromList(["flops", "matrixFlops", "instructions", "activeShare"], amount),
  ...v.entriesFromList(["barriers", "workgroupBytes"], amount),
});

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
    coldBytes: maybe(positive),
    matrices: maybe(v.boolean()),
    error: maybe(v.looseObject({ maxAbs: errorSize, maxUlp: errorSize })),
    sampled: maybe(v.looseObject({ rows: amount, of: amount })),
    calls: maybe(amount),
    totalNs: maybe(amount),
    caller: maybe(v.string()),
    code: maybe(v.string()),
    check: maybe(v.string()),
    route: maybe(v.picklist(["native", "emulated", "bypassed"])),
    rate: maybe(v.looseObject({ value: amount, unit: v.string() })),
    workingSetBytes: maybe(positive),
    findings: maybe(v.array(finding)),
    excused: maybe(v.array(v.string())),
    sanitized: maybe(coverage),
    accesses: maybe(v.array(access)),
    counts: maybe(counts),
    diagnosis: maybe(v.string()),
  }),
  v.check(
    ({ medianNs, samplesNs }) => medianNs !== undefined || !samplesNs?.length,
    "it has samplesNs but no medianNs",
  ),
);

/** The fields that kgauge reads from a saved run. All others are kept as they are. */
const savedRun = v.looseObject({
  schema: v.literal(SCHEMA),
  command: maybe(v.string()),
  created: maybe(v.string()),
  device: v.looseObject({
    name: v.string(),
    software: v.boolean(),
    runtime: maybe(v.string()),
    runtimeVersion: maybe(v.string()),
  }),
  roofs: maybe(
    v.looseObject({
      copyBytesPerSecond: positive,
      flopsPerSecond: maybe(positive),
      matrixFlopsPerSecond: maybe(positive),
    }),
  ),
  gaps: maybe(v.array(v.string())),
  interrupted: maybe(v.boolean()),
  behaviour: maybe(v.array(v.looseObject({ name: v.string(), value: v.string() }))),
  results: v.array(result),
}) as v.GenericSchema<unknown, Results>;

const newerSchema = v.object({ schema: v.pipe(v.number(), v.gtValue(SCHEMA)) });

/** Checks that the document from `path` is a saved run. */
export function parseRun(document: unknown, path: string): Results {
  if (v.is(newerSchema, document)) {
    throw new InputError(
      `${path} has schema ${document.schema}, and this kgauge reads schema ${SCHEMA}. ` +
        "Use a newer kgauge.",
    );
  }
  const run = parseAs(savedRun, document, path, "a file of kgauge results");
  for (const [id, { length }] of Map.groupBy(run.results, ({ id }) => id)) {
    if (length === 1) continue;
    throw new InputError(`${path} has ${length} results for ${id}; ids must be unique`);
  }
  return run;
}
