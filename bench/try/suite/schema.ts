// A suite as its file has it. Keys are `try`'s flags, and a list may be written as its one item.

import * as v from "valibot";
import { DTYPES, MAX_RANK } from "../../../kernels/runtime/mod.ts";
import { shapeIn } from "../../cases/options.ts";

/** The version of the format. */
export const SUITE_FORMAT = 1;

function listOf<S extends v.GenericSchema>(
  item: S,
): v.OptionalSchema<v.GenericSchema<unknown, v.InferOutput<S>[]>, undefined> {
  const listed = v.transform((given: unknown) => Array.isArray(given) ? given : [given]);
  return v.optional(v.pipe(v.unknown(), listed, v.array(item), v.nonEmpty("it is empty")));
}

const finite = v.pipe(v.number(), v.finite());
const whole = (low: number, high: number): v.GenericSchema<number> =>
  v.pipe(v.number(), v.integer(), v.minValue(low), v.maxValue(high));
const name = v.pipe(v.string(), v.nonEmpty("it is empty"));
const scalar = v.union([v.string(), finite, v.boolean()], "it must be a text or a number");
const text = v.pipe(
  v.union([scalar, v.array(scalar)], "it must be a text, a number or a list of them"),
  v.transform(String),
);

/** TOML reads `params.n = 1` as a table in a table, where `--set` has one dotted name. */
function flattened(table: unknown, prefix = ""): unknown {
  if (typeof table !== "object" || Array.isArray(table) || table instanceof Date) return table;
  return Object.fromEntries(
    Object.entries(table!).flatMap(([key, value]) => {
      const inner = flattened(value, `${prefix}${key}.`);
      return inner === value ? [[prefix + key, value]] : Object.entries(inner!);
    }),
  );
}

const table = v.custom<unknown>(
  (given) => typeof given === "object" && !Array.isArray(given),
  "it must be a table, such as { NAME = VALUE }",
);
const flatTable = v.pipe(table, v.transform((it) => flattened(it)));
const assignments = v.optional(v.pipe(flatTable, v.record(v.string(), text)));

const shape = v.pipe(
  text,
  v.check((it) => Boolean(shapeIn(it)), `it must be sizes such as "64x33", ${MAX_RANK} at most`),
  v.transform(shapeIn),
);

/** `shape = [64, 33]` is one shape, and not two of one size each. */
const shapes = v.optional(v.pipe(
  v.unknown(),
  v.transform((given) => Array.isArray(given) && given.every(Number.isFinite) ? [given] : given),
  listOf(shape),
));

const SETUP = {
  "entry": v.optional(name),
  "define": assignments,
  "bind": assignments,
  "set": assignments,
  "scratch": assignments,
  "workgroups": v.optional(text),
  "per-thread": v.optional(text),
};

const swept = listOf(v.union([finite, v.pipe(text, v.regex(/^[\w.<>+-]+$/))])).wrapped;
const SWEEP = {
  sweep: v.optional(v.pipe(flatTable, v.record(v.string(), swept))),
  where: listOf(name),
};

const asFile = v.transform((given: unknown) => typeof given === "string" ? { file: given } : given);
const PASS = { file: name, ...SETUP };
const pass = v.pipe(v.unknown(), asFile, v.strictObject(PASS));
const SHADER = {
  name: v.optional(name),
  file: v.optional(name),
  pass: listOf(pass),
  ...SETUP,
  ...SWEEP,
};

const KERNEL = {
  "name": v.optional(name),
  "shader": listOf(v.pipe(v.unknown(), asFile, v.strictObject(SHADER))),
  "pass": listOf(pass),
  "op": v.optional(name),
  "shape": shapes,
  "dtype": v.optional(v.picklist(DTYPES)),
  "case": listOf(name),
  "in": assignments,
  "out": assignments,
  "size": listOf(v.pipe(table, v.record(v.string(), finite))),
  "ref": v.optional(pass),
  "range": v.optional(
    v.pipe(
      v.strictTuple([finite, finite]),
      v.check(([low, high]) => low < high, "the lower bound comes first"),
    ),
  ),
  "rtol": v.optional(v.pipe(finite, v.minValue(0))),
  "atol": v.optional(v.pipe(finite, v.minValue(0))),
  "flops": v.optional(text),
  "allow-variation": v.optional(v.boolean()),
  ...SETUP,
  ...SWEEP,
};

const TOP = {
  "format": v.optional(
    v.literal(SUITE_FORMAT, `this kgauge reads format ${SUITE_FORMAT}; use a newer one`),
  ),
  "seed": v.optional(whole(0, 2 ** 32 - 1)),
  "strict": v.optional(v.boolean()),
  "sanitize": v.optional(v.picklist(["full", "off"])),
  "warm": v.optional(v.boolean()),
  "timing-repeats": v.optional(whole(1, 100_000)),
};

/** The keys of each kind of table, by the key that holds it. */
export function keysOf(holder: unknown, options: readonly string[]): string[] {
  if (holder === "kernel") return [...Object.keys(KERNEL), ...options];
  if (holder === "shader") return Object.keys(SHADER);
  return holder === undefined ? [...Object.keys(TOP), "kernel"] : Object.keys(PASS);
}

/** A suite's schema. `options` are the keys of the operations' options. */
export function suiteSchema(
  options: readonly string[],
): v.GenericSchema<unknown, Record<string, unknown>> {
  const ofOptions = Object.fromEntries(options.map((option) => [option, v.optional(text)]));
  const kernel = v.pipe(
    v.strictObject({ ...ofOptions, ...KERNEL }),
    v.check((it) => !it.shader !== !it.pass, "it needs either a shader or passes"),
  );
  return v.strictObject({ ...TOP, kernel: listOf(kernel) });
}
