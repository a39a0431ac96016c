import { Buffer } from "node:buffer";
import { InputError } from "../kernels/runtime/mod.ts";
import { withFileErrors } from "./system_errors.ts";

/** What standard input is called, as a path. */
export const STDIN = "<stdin>";

/** How long a kind of file may be. */
export interface SizeLimit {
  mostMiB: number;
  /** The kind, such as "a tuning file". */
  what: string;
}

/** The whole of a file, a pipe or `STDIN`. It stops at the limit, since a pipe may have no end. */
export function readWhole(
  path: string,
  { mostMiB, what }: SizeLimit,
): Promise<Uint8Array<ArrayBuffer>> {
  return withFileErrors(`read ${path}`, async () => {
    const { readable } = path === STDIN ? Deno.stdin : await Deno.open(path);
    const chunks: Uint8Array[] = [];
    let length = 0;
    for await (const chunk of readable) {
      if ((length += chunk.length) > mostMiB * 2 ** 20) {
        throw new InputError(`${path} is over the ${mostMiB} MiB that ${what} may take`);
      }
      // A pipe's few bytes would keep a whole buffer each.
      chunks.push(chunk.slice());
    }
    return Buffer.concat(chunks);
  });
}

/** A file's text. `FileReader` honours a byte-order mark, so PowerShell's UTF-16 reads too. */
export async function readText(path: string, limit: SizeLimit): Promise<string> {
  const reader = new FileReader();
  reader.readAsText(new Blob([await readWhole(path, limit)]));
  await new Promise((resolve) => reader.onloadend = resolve);
  return reader.result as string;
}

/** It has room for over 100,000 results, or a million tensors in an index. */
const MOST_PARSED_BYTES = 400e6;

/** Parses a file's JSON, or throws what `refusal` makes of the parser's message. */
export function parseJson(text: string, path: string, refusal: (cause: string) => Error): unknown {
  // Parsed, `[]` or `0` takes many times its length, and could fill the memory.
  let bytes = 0;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === ",") bytes += 8;
    else if (character === "[" || character === "{" || character === ":") bytes += 64;
  }
  if (bytes > MOST_PARSED_BYTES) {
    throw new InputError(`${path} has too many values to read at once; split it`);
  }
  try {
    return JSON.parse(text);
  } catch (error) {
    throw refusal((error as Error).message);
  }
}
