import * as v from "valibot";
import { InputError } from "../../kernels/runtime/mod.ts";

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
