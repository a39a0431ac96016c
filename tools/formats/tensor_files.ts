import { InputError } from "../../kernels/runtime/mod.ts";
import { type InputFile, inputFile, quoted, readBytes } from "./file_bytes.ts";
import { NPY_MAGIC, openNpy } from "./npy.ts";
import { openSafetensors, type Safetensors, startsAsSafetensors } from "./safetensors.ts";
import { readShardIndex, type ShardIndex } from "./shard_index.ts";
import type { TensorSource, Unusable } from "./tensor_source.ts";
import { resolveSpec, type TensorSpec } from "./tensor_spec.ts";

export type { TensorSource };

/** The tensors that a command's arguments offer. Only headers have been read. */
export interface TensorSources {
  /** Those that can be used, by name. */
  readonly tensors: ReadonlyMap<string, TensorSource>;
  /** The names of all of them, those that cannot be used included. */
  readonly names: readonly string[];
  /** The free text of the safetensors files. */
  readonly metadata: Readonly<Record<string, string>>;
  /** The files that the arguments name, with the shards of an index. */
  readonly files: readonly string[];
  /** Those that were given whole, with no tensor picked from them. */
  readonly wholeFiles: readonly string[];
  /** The names that were given as `NAME=`. */
  readonly named: ReadonlySet<string>;
  /** One tensor. Throws an `InputError` that says why, if it is missing or cannot be used. */
  need(name: string): TensorSource;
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

function usable(source: TensorSource | Unusable): TensorSource {
  if ("problem" in source) throw new InputError(source.problem);
  return source;
}

/** Opens a file by what it holds, whatever its extension. */
export async function openFile(file: InputFile): Promise<Safetensors | TensorSource | ShardIndex> {
  if (file.size === 0) throw new InputError(`${file.path} is empty; copy or save it again`);
  const opening = String.fromCharCode(...await readBytes(file, 0, Math.min(file.size, 16)));
  if (opening.startsWith(NPY_MAGIC)) return openNpy(file);
  for (const [magic, description] of Object.entries(LOOKALIKES)) {
    if (opening.startsWith(magic)) throw new InputError(`${file.path} ${description}`);
  }
  if (/\.npy$/i.test(file.path)) {
    throw new InputError(
      `${file.path} does not start as a .npy file does; save it with numpy.save`,
    );
  }
  if (startsAsSafetensors(opening) || /\.safetensors$/i.test(file.path)) {
    return openSafetensors(file);
  }
  const index = await readShardIndex(file, opening);
  if (index) return index;
  throw new InputError(`${file.path} is in no format that is known here; ${FORMATS}`);
}

/** Opens the shards that hold the tensor `wanted`; or if none is named, all of them. */
async function openShards(
  { path, shards }: ShardIndex,
  wanted: string | undefined,
  opened: Set<string>,
): Promise<Safetensors> {
  const tensors: Safetensors["tensors"] = new Map();
  for (const [shard, entries] of Map.groupBy(shards, ([, shard]) => shard)) {
    const names = entries.map(([name]) => name);
    const isNeeded = wanted === undefined || names.includes(wanted) || shards.size === 1;
    const held = isNeeded ? (await openSafetensors(await inputFile(shard))).tensors : undefined;
    opened.add(shard);
    for (const name of names) {
      const problem = `${path} places ${quoted(name)} in ${shard}, which has no such tensor`;
      tensors.set(name, held?.get(name) ?? { problem });
    }
  }
  return { tensors, metadata: {} };
}

/** The one tensor that an argument picks from a safetensors file. */
function pick({ tensors }: Safetensors, { name, path, tensor }: TensorSpec): TensorSource {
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
  const offered = new Map<string, TensorSource | Unusable>();
  const named = new Map<string, TensorSource>();
  const files = new Set<string>();
  const wholeFiles: string[] = [];
  let metadata: Record<string, string> = {};
  for (const text of specs) {
    const { file, tensor, ...spec } = await resolveSpec(text);
    files.add(file.path);
    const found = await openFile(file);
    const contents = "shards" in found
      ? await openShards(found, tensor ?? spec.name, files)
      : found;
    if ("tensors" in contents) metadata = { ...metadata, ...contents.metadata };
    else if (tensor !== undefined) {
      throw new InputError(`${file.path} holds one unnamed array; drop the :${tensor}`);
    }
    if ("tensors" in contents && spec.name === undefined && tensor === undefined) {
      wholeFiles.push(file.path);
      for (const [name, source] of contents.tensors) {
        const problem = `${quoted(name)} is in more than one file; choose with NAME=FILE:TENSOR`;
        offered.set(name, offered.has(name) ? { problem } : source);
      }
      continue;
    }
    const name = spec.name ?? soleName;
    if (name === undefined) throw new InputError(`say which input ${text} is: NAME=${text}`);
    if (named.has(name)) throw new InputError(`${name} is given twice; give it once`);
    named.set(name, "tensors" in contents ? pick(contents, { ...spec, name, tensor }) : contents);
  }

  const all = new Map([...offered, ...named]);
  return {
    tensors: new Map(all.entries().flatMap(([name, it]) => "problem" in it ? [] : [[name, it]])),
    names: [...all.keys()],
    metadata,
    files: [...files],
    wholeFiles,
    named: new Set(named.keys()),
    need(name: string): TensorSource {
      if (all.has(name)) return usable(all.get(name)!);
      throw new InputError(
        `the tensor "${name}" is missing; the inputs have ${listNames(all)}. ` +
          `Give it as ${name}=FILE.npy or ${name}=FILE:TENSOR`,
      );
    },
  };
}
