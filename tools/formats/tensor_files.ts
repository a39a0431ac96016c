import { existsSync } from "node:fs";
import { splitName, type TensorFile } from "../../bench/try/files.ts";
import { InputError } from "../../kernels/runtime/mod.ts";
import { inputFile, quoted, readBytes } from "./file_bytes.ts";
import { NPY_MAGIC, openNpy } from "./npy.ts";
import { openSafetensors, startsAsSafetensors } from "./safetensors.ts";
import { openShards } from "./shard_index.ts";
import type { NamedTensors, TensorSource } from "./tensor_source.ts";

/** The tensors that a command's arguments offer. Only headers have been read. */
export interface TensorSources extends TensorFile {
  /** The files that the arguments name, with the shards of an index. */
  readonly files: readonly string[];
  /** Those that were given whole, with no tensor picked from them. */
  readonly wholeFiles: readonly string[];
  /** The names that were given as `NAME=`. */
  readonly named: readonly string[];
  need(name: string): TensorSource;
}

/** An argument of the form `[NAME=]FILE[:TENSOR]`, taken apart. */
interface TensorSpec {
  /** The name that the tensor goes by. */
  name?: string;
  path: string;
  /** The tensor's name in the file. */
  tensor?: string;
}

const MOST_NAMES_LISTED = 8;

const FORMATS = "kgauge reads .safetensors files, their .index.json, and .npy files";

/** Files that are often mistaken for tensors that kgauge reads, by their first bytes. */
const LOOKALIKES: Readonly<Record<string, string>> = {
  "PK\x03\x04": "is a zip archive, as .npz and .pt files are; " +
    "save the tensor with numpy.save or safetensors.torch.save_file",
  "GGUF": `is a GGUF file; ${FORMATS}`,
  "version http": "is a Git LFS pointer; fetch the real file with git lfs pull",
};

/** The first few names, for a message. */
export function listNames(tensors: ReadonlyMap<string, unknown>): string {
  const shown = tensors.keys().take(MOST_NAMES_LISTED).map(quoted).toArray().join(", ");
  const more = tensors.size - MOST_NAMES_LISTED;
  return more > 0 ? `${shown} and ${more} more` : shown || "none";
}

function usable(source: TensorSource | string): TensorSource {
  if (typeof source === "string") throw new InputError(source);
  return source;
}

/** Opens a file by what it holds, whatever its extension. Of an index, only `wanted` need be there. */
export async function openFile(
  path: string,
  wanted?: string,
): Promise<NamedTensors | TensorSource> {
  const file = await inputFile(path);
  if (file.size === 0) throw new InputError(`${path} is empty; copy or save it again`);
  const opening = String.fromCharCode(...await readBytes(file, 0, Math.min(file.size, 16)));
  if (opening.startsWith(NPY_MAGIC)) return openNpy(file);
  for (const [magic, description] of Object.entries(LOOKALIKES)) {
    if (opening.startsWith(magic)) throw new InputError(`${path} ${description}`);
  }
  if (/\.npy$/i.test(path)) {
    throw new InputError(`${path} does not start as a .npy file does; save it with numpy.save`);
  }
  if (startsAsSafetensors(opening) || /\.safetensors$/i.test(path)) {
    return openSafetensors(file);
  }
  const shards = /^(\xef\xbb\xbf)?\s*\{/.test(opening) && await openShards(path, wanted);
  if (shards) return shards;
  throw new InputError(`${path} is in no format that is known here; ${FORMATS}`);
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
function resolveSpec(text: string): TensorSpec {
  const readings = readingsOf(text);
  return readings.find(({ path }) => existsSync(path)) ??
    readings.find(({ path }) => /\.(safetensors|json)$/.test(path)) ?? readings[0];
}

/** The one tensor that an argument picks from a safetensors file. */
function pick({ tensors }: NamedTensors, { name, path, tensor }: TensorSpec): TensorSource {
  const wanted = tensor ?? name!;
  const only = tensor === undefined && tensors.size === 1 ? [...tensors.values()][0] : undefined;
  const source = tensors.get(wanted) ?? only;
  if (source) return usable(source);
  throw new InputError(
    `${path} has no tensor ${quoted(wanted)}; it has ${listNames(tensors)}. ` +
      `Pick one with ${name}=${path}:TENSOR`,
  );
}

/**
 * Reads the headers of `FILE.safetensors`, `NAME=FILE.npy` and `NAME=FILE:TENSOR` arguments. A
 * `NAME=` wins over a whole file's tensor of that name. `soleName` stands in for a missing `NAME=`.
 */
export async function openTensorSources(
  specs: readonly string[],
  soleName?: string,
): Promise<TensorSources> {
  const offered: NamedTensors["tensors"] = new Map();
  const named = new Map<string, TensorSource>();
  const files: string[] = [];
  const wholeFiles: string[] = [];
  const metadata: Record<string, string> = {};
  for (const text of specs) {
    const spec = resolveSpec(text);
    const { path, tensor, name = soleName } = spec;
    const contents = await openFile(path, tensor ?? spec.name);
    files.push(path);
    if ("tensors" in contents) {
      for (const shard of contents.shards ?? []) files.push(shard);
      Object.assign(metadata, contents.metadata);
    } else if (tensor !== undefined) {
      throw new InputError(`${path} holds one unnamed array; drop the :${tensor}`);
    }
    if ("tensors" in contents && spec.name === undefined && tensor === undefined) {
      wholeFiles.push(path);
      for (const [name, source] of contents.tensors) {
        const problem = `${quoted(name)} is in more than one file; choose with NAME=FILE:TENSOR`;
        offered.set(name, offered.has(name) ? problem : source);
      }
      continue;
    }
    if (name === undefined) throw new InputError(`say which input ${text} is: NAME=${text}`);
    if (named.has(name)) throw new InputError(`${name} is given twice; give it once`);
    named.set(name, "tensors" in contents ? pick(contents, { ...spec, name }) : contents);
  }

  const all = new Map([...offered, ...named]);
  return {
    names: [...all.keys()],
    metadata,
    files,
    wholeFiles,
    named: [...named.keys()],
    need(name: string): TensorSource {
      if (all.has(name)) return usable(all.get(name)!);
      throw new InputError(
        `the tensor "${name}" is missing; the inputs have ${listNames(all)}. ` +
          `Give it as ${name}=FILE.npy or ${name}=FILE:TENSOR`,
      );
    },
  };
}
