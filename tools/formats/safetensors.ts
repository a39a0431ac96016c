// The safetensors format: a 64-bit length, a JSON header, then every tensor's bytes end to end.

import { isUtf8 } from "node:buffer";
import * as v from "valibot";
import { DTYPES, InputError, numel, roundUp, sizeOf } from "../../kernels/runtime/mod.ts";
import { parseJson } from "../read_file.ts";
import { assertReaches, type InputFile, quoted, readBytes } from "./file_bytes.ts";
import {
  type NamedTensors,
  type TensorSource,
  tensorSource,
  type TensorType,
} from "./tensor_source.ts";

/** The longest header that is read. It has room for over 100,000 tensors. */
const MAX_HEADER_BYTES = 16 * 2 ** 20;

const LENGTH_BYTES = 8;

const Count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const HeaderEntry = v.object({
  dtype: v.string(),
  shape: v.array(Count),
  data_offsets: v.strictTuple([Count, Count]),
});
type HeaderEntry = v.InferOutput<typeof HeaderEntry>;
const Metadata = v.nullish(v.record(v.string(), v.string()), {});

function malformed({ path }: InputFile, cause: string): InputError {
  return new InputError(`${path} is not a valid safetensors file: ${cause}; copy or save it again`);
}

async function readHeader(
  file: InputFile,
): Promise<{ json: Record<string, unknown>; end: number }> {
  const [length] = new BigUint64Array((await readBytes(file, 0, LENGTH_BYTES)).buffer);
  if (length > MAX_HEADER_BYTES) {
    throw new InputError(
      `${file.path} is not a safetensors file, or its header is too long: it claims ${length} ` +
        `bytes, and the limit is ${MAX_HEADER_BYTES}; save the tensors that you need on their own`,
    );
  }
  const bytes = await readBytes(file, LENGTH_BYTES, Number(length));
  const notJson = (): InputError => malformed(file, "its header is not JSON");
  if (!isUtf8(bytes)) throw notJson();
  const json = parseJson(new TextDecoder().decode(bytes), file.path, notJson);
  if (typeof json !== "object" || json === null || Array.isArray(json)) {
    throw malformed(file, "its header is not a JSON object");
  }
  return { json: json as Record<string, unknown>, end: LENGTH_BYTES + bytes.length };
}

function parseEntry(file: InputFile, name: string, json: unknown): HeaderEntry {
  const parsed = v.safeParse(HeaderEntry, json, { abortEarly: true });
  if (parsed.success) return parsed.output;
  const field = parsed.issues[0].path?.[0].key ?? "description";
  throw malformed(file, `tensor ${quoted(name)} has no valid ${field}`);
}

/** The format has no gaps, overlaps or spare bytes, so any of them means a damaged file. */
function assertEndToEnd(file: InputFile, start: number, entries: [string, HeaderEntry][]): void {
  const ordered = entries.toSorted(([, { data_offsets: a }], [, { data_offsets: b }]) =>
    a[0] - b[0] || a[1] - b[1]
  );
  let reached = 0;
  for (const [name, { data_offsets: [from, to] }] of ordered) {
    if (from !== reached || to < from) {
      throw malformed(file, `the data_offsets of ${quoted(name)} leave a gap or an overlap`);
    }
    reached = to;
  }
  assertReaches(file, start + reached);
  const spare = file.size - start - reached;
  if (spare > 0) throw malformed(file, `${spare} bytes follow its last tensor`);
}

function sourceOf(
  file: InputFile,
  start: number,
  name: string,
  entry: HeaderEntry,
): TensorSource | string {
  const { shape, data_offsets: [from, to] } = entry;
  const subject = `tensor ${quoted(name)} in ${file.path}`;
  const dtype = DTYPES.find((dtype) => dtype.toUpperCase() === entry.dtype);
  if (!dtype) {
    return `${subject} has dtype ${quoted(entry.dtype)}; convert it to one of ${DTYPES.join(", ")}`;
  }
  const needed = shape.includes(0) ? 0 : numel(shape) * sizeOf(dtype);
  if (to - from !== needed) {
    throw malformed(
      file,
      `tensor ${quoted(name)} has ${to - from} bytes, but its shape and dtype need ${needed}`,
    );
  }
  return tensorSource(file, { dtype, shape, position: start + from }, subject);
}

/** The format has no magic number, but a header's length is small and its JSON an object. */
export function startsAsSafetensors(opening: string): boolean {
  return opening.slice(4, LENGTH_BYTES) === "\0\0\0\0" &&
    /^\s*\{/.test(opening.slice(LENGTH_BYTES));
}

/** Reads and validates the header of a safetensors file. */
export async function openSafetensors(file: InputFile): Promise<NamedTensors> {
  const { json, end } = await readHeader(file);
  const metadata = v.safeParse(Metadata, json.__metadata__, { abortEarly: true });
  if (!metadata.success) throw malformed(file, "its __metadata__ must hold strings alone");
  const entries = Object.entries(json)
    .filter(([name]) => name !== "__metadata__")
    .map(([name, entry]): [string, HeaderEntry] => [name, parseEntry(file, name, entry)]);
  assertEndToEnd(file, end, entries);
  return {
    tensors: new Map(entries.map(([name, entry]) => [name, sourceOf(file, end, name, entry)])),
    metadata: metadata.output,
  };
}

/** All that precedes the elements of these tensors, which must follow in the same order. */
export function safetensorsHeader(tensors: Iterable<readonly [string, TensorType]>): Uint8Array {
  let reached = 0;
  const entries = Array.from(tensors, ([name, { dtype, shape }]) => {
    const data_offsets = [reached, reached += numel(shape) * sizeOf(dtype)];
    return [name, { dtype: dtype.toUpperCase(), shape, data_offsets }];
  });
  const json = new TextEncoder().encode(JSON.stringify(Object.fromEntries(entries)));
  // Spaces pad the header, so that readers can map the elements in place.
  const header = new Uint8Array(LENGTH_BYTES + roundUp(json.length, 8)).fill(0x20);
  new DataView(header.buffer).setBigUint64(0, BigInt(header.length - LENGTH_BYTES), true);
  header.set(json, LENGTH_BYTES);
  return header;
}
