import * as v from "valibot";
import { DTYPES, InputError } from "../../../kernels/runtime/mod.ts";
import { camelCase } from "../../cases/options.ts";

const TOLERANCE = v.optional(v.pipe(v.number(), v.minValue(0)));

const OUTPUT = v.object({
  dtype: v.optional(v.pipe(v.string(), v.toLowerCase(), v.picklist(DTYPES))),
  rtol: TOLERANCE,
  atol: TOLERANCE,
});

const DESCRIPTION = v.object({
  op: v.optional(v.string()),
  flags: v.optional(v.array(v.pipe(v.string(), v.regex(/^--[\w-]+=/))), []),
  outputs: v.optional(v.record(v.string(), OUTPUT), {}),
});

/** What a file's optional `case` entry says. `flags` are the options' texts by camel-case name. */
export type CaseMetadata = Omit<v.InferOutput<typeof DESCRIPTION>, "flags"> & {
  flags: Record<string, string>;
};

/** Reads the `case` entry. One that is not a JSON object is some other program's, and ignored. */
export function parseCaseMetadata(text = ""): CaseMetadata {
  const result = v.safeParse(
    v.pipe(v.string(), v.parseJson(), DESCRIPTION),
    text.trimStart().startsWith("{") ? text : "{}",
  );
  if (!result.success) {
    const where = JSON.stringify(v.getDotPath(result.issues[0]) ?? "its JSON");
    throw new InputError(
      `the file's "case" metadata is invalid at ${where}; mend it or leave it out`,
    );
  }
  const flags = result.output.flags.map((flag) => {
    const [name, value] = flag.slice(2).split("=");
    return [camelCase(name), value];
  });
  return { ...result.output, flags: Object.fromEntries(flags) };
}
