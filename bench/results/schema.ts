import * as v from "valibot";
import { InputError } from "../../kernels/runtime/mod.ts";
import { type Results, SCHEMA } from "./results.ts";

/** An optional field. Other languages write `null` for one that is absent. */
function maybe<T>(
  schema: v.GenericSchema<unknown, T>,
): v.OptionalSchema<v.GenericSchema<unknown, T | undefined>, undefined> {
  return v.optional(v.pipe(v.nullable(schema), v.transform((value) => value ?? undefined)));
}

const finite = v.pipe(v.number(), v.finite());
export const amount = v.pipe(finite, v.minValue(0));
const positive = v.pipe(finite, v.gtValue(0));

/** JSON has no infinity, so an unbounded error is saved as `null`. */
const errorSize = v.nullish(v.number(), Infinity);

const finding = v.looseObject({
  kind: v.string(),
  severity: v.picklist(["error", "warning", "note"]),
  message: v.string(),
  file: maybe(v.string()),
  ...v.entriesFromList(["line", "column", "count"], maybe(amount)),
  ...v.entriesFromList(["source", "caller"], maybe(v.string())),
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
    ...v.entriesFromList(["reason", "group", "timer", "cache"], maybe(v.string())),
    ...v.entriesFromList(["caller", "code", "check", "diagnosis"], maybe(v.string())),
    ...v.entriesFromList(["bytes", "flops", "minNs", "noise", "calls", "totalNs"], maybe(amount)),
    ...v.entriesFromList(
      ["medianNs", "controlNs", "coldBytes", "workingSetBytes"],
      maybe(positive),
    ),
    ...v.entriesFromList(["noisy", "matrices"], maybe(v.boolean())),
    samplesNs: maybe(v.array(amount)),
    drift: maybe(v.pipe(finite, v.gtValue(-1))),
    error: maybe(v.looseObject({ maxAbs: errorSize, maxUlp: errorSize })),
    sampled: maybe(v.looseObject({ rows: amount, of: amount })),
    route: maybe(v.picklist(["native", "emulated", "bypassed"])),
    rate: maybe(v.looseObject({ value: amount, unit: v.string() })),
    findings: maybe(v.array(finding)),
    excused: maybe(v.array(v.string())),
    sanitized: maybe(coverage),
    accesses: maybe(v.array(access)),
    counts: maybe(counts),
  }),
  v.check(
    ({ medianNs, samplesNs }) => medianNs !== undefined || !samplesNs?.length,
    "it has samplesNs but no medianNs",
  ),
);

/** The fields that kgauge reads from a saved run. All others are kept as they are. */
const savedRun = v.looseObject({
  schema: v.literal(SCHEMA),
  ...v.entriesFromList(["command", "created", "failure"], maybe(v.string())),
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

const runList = v.object({
  schema: v.literal(SCHEMA),
  runs: v.pipe(v.array(v.unknown()), v.nonEmpty()),
});

/** Checks a document's shape. The error names the file, what it should be, and the first fault. */
export function parseAs<S extends v.GenericSchema>(
  schema: S,
  document: unknown,
  path: string,
  kind: string,
): v.InferOutput<S> {
  const parsed = v.safeParse(schema, document, { abortEarly: true });
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  const fault = issue.input === undefined
    ? `${v.getDotPath(issue)} is missing`
    : `${v.getDotPath(issue) ?? "the document"}: ${issue.message.slice(0, 200)}`;
  throw new InputError(`${path} is not ${kind}: ${fault}`);
}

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

/** The runs in the document from `path`: one, or one for each runtime of an `--on` list. */
export function parseRuns(document: unknown, path: string): Results[] {
  if (!v.is(runList, document) || "results" in document) return [parseRun(document, path)];
  return document.runs.map((run, index) => parseRun(run, `run ${index + 1} of ${path}`));
}
