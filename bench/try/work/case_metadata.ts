import * as v from "valibot";
import { type DType, DTYPES, InputError } from "../../../kernels/runtime/mod.ts";

const TOLERANCE = v.optional(v.pipe(v.number(), v.minValue(0)));

const DESCRIPTION = v.object({
  op: v.optional(v.string()),
  flags: v.optional(v.array(v.pipe(v.string(), v.regex(/^--[\w-]+=/))), []),
  outputs: v.optional(
    v.record(
      v.string(),
      v.object({
        dtype: v.optional(v.pipe(v.string(), v.toLowerCase(), v.picklist(DTYPES))),
        rtol: TOLERANCE,
        atol: TOLERANCE,
      }),
    ),
    {},
  ),
});

/** What a file's optional `case` entry says. */
export interface CaseMetadata {
  /** The operation's name. */
  op?: string;
  /** Its options' texts, by camel-case name. */
  flags: Record<string, string>;
  /** Each output's dtype and tolerance. */
  outputs: Readonly<Record<string, { dtype?: DType; rtol?: number; atol?: number } | undefined>>;
}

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
    return [name.replace(/-(\w)/g, (_, letter) => letter.toUpperCase()), value];
  });
  return { ...result.output, flags: Object.fromEntries(flags) };
}
