// A recording's entry as bytes: the length of its JSON, that JSON, and the arrays that it names.

import type { RecordingEntry } from "../../bench/inspect/recording.ts";

/** What a recorder prints when it cannot hand an entry over. */
export const CANNOT_RECORD = "kgauge cannot record: ";

/** The parts to be written one after another. */
export function encodeEntry(entry: RecordingEntry): Uint8Array[] {
  const arrays: Uint8Array[] = [];
  const json = new TextEncoder().encode(JSON.stringify(entry, (_, value) => {
    if (!(value instanceof Uint8Array)) return value;
    arrays.push(value);
    return { "(bytes)": value.length };
  }));
  return [new Uint8Array(Uint32Array.of(json.length).buffer), json, ...arrays];
}

/** Gives nothing for an entry that was cut short, as when its program was killed. */
export function decodeEntry(bytes: Uint8Array): RecordingEntry | undefined {
  if (bytes.length < 4) return undefined;
  let end = 4 + new Uint32Array(bytes.slice(0, 4).buffer)[0];
  if (end > bytes.length) return undefined;
  const entry = JSON.parse(
    new TextDecoder().decode(bytes.subarray(4, end)),
    (_, value) =>
      value?.["(bytes)"] === undefined ? value : bytes.slice(end, end += value["(bytes)"]),
  );
  return end === bytes.length ? entry : undefined;
}
