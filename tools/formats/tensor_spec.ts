import { splitName } from "../../bench/try/files.ts";
import { type InputFile, inputFile } from "./file_bytes.ts";

/** An argument of the form `[NAME=]FILE[:TENSOR]`, taken apart. */
export interface TensorSpec {
  /** The name that the tensor goes by. */
  name?: string;
  path: string;
  /** The tensor's name in the file. */
  tensor?: string;
}

/** Every way to read an argument, the likeliest first. */
function readingsOf(text: string): TensorSpec[] {
  const named = splitName(text);
  return (named.name ? [named, { path: text }] : [named]).flatMap((whole) => [
    whole,
    ...Array.from(whole.path.matchAll(/:/g), ({ index }) => ({
      ...whole,
      path: whole.path.slice(0, index),
      tensor: whole.path.slice(index + 1),
    })).reverse(),
  ]);
}

/** Takes an argument apart. Paths may hold `=` and `:` too, so the files that exist decide. */
export async function resolveSpec(text: string): Promise<TensorSpec & { file: InputFile }> {
  const readings = readingsOf(text);
  const found = await Promise.all(readings.map(({ path }) => Deno.stat(path).catch(() => null)));
  const spec = readings[found.findIndex(Boolean)] ??
    readings.find(({ path }) => /\.(safetensors|json)$/.test(path)) ?? readings[0];
  return { ...spec, file: await inputFile(spec.path) };
}
