import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { InputError, toNumbers } from "../../../kernels/mod.ts";
import type { TensorSource } from "../../../tools/formats/tensor_source.ts";
import { ROOT } from "../../support/cli.ts";

/** Files that NumPy wrote. */
export const FIXTURES = `${ROOT}tests/tools/formats/fixtures`;

/** The elements of most fixtures: −12 to 11, in shape [2, 3, 4]. */
export const SIGNED = Array.from({ length: 24 }, (_, index) => index - 12);

/** A safetensors file with any header, valid or not. */
export function safetensorsBytes(header: unknown, data: ArrayBufferView = new Uint8Array()) {
  const json = Buffer.from(typeof header === "string" ? header : JSON.stringify(header));
  const length = Buffer.alloc(8);
  length.writeBigUInt64LE(BigInt(json.length));
  return Buffer.concat([length, json, new Uint8Array(data.buffer)]);
}

/** A valid safetensors file of f32 vectors. */
export function vectorsBytes(vectors: Record<string, number[]>) {
  let end = 0;
  const entries = Object.entries(vectors).map(([name, { length }]) => [
    name,
    { dtype: "F32", shape: [length], data_offsets: [end, end += 4 * length] },
  ]);
  const data = Float32Array.from(Object.values(vectors).flat());
  return safetensorsBytes(Object.fromEntries(entries), data);
}

/** A version 1 .npy file with any header, valid or not. */
export function npyBytes(header: string, data: ArrayBufferView = new Uint8Array()) {
  const opening = Buffer.from("\x93NUMPY\x01\0\0\0", "latin1");
  opening.writeUInt16LE(Buffer.byteLength(header), 8);
  return Buffer.concat([opening, Buffer.from(header), new Uint8Array(data.buffer)]);
}

/** A tensor, in a form that compares well. */
export async function contentsOf({ dtype, shape, read }: TensorSource) {
  return { dtype, shape, values: [...toNumbers(await read(), dtype)] };
}

/** Asserts an `InputError` with a matching message. */
export function assertRefused(attempt: () => unknown, message: RegExp) {
  return assert.rejects(async () => await attempt(), (error: Error) => {
    assert.ok(error instanceof InputError, error.stack);
    assert.match(error.message, message);
    return true;
  });
}
