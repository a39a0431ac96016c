// A sharded checkpoint's `model.safetensors.index.json` names the file that holds each tensor.

import { dirname, isAbsolute, join } from "node:path";
import * as v from "valibot";
import { InputError } from "../../kernels/runtime/mod.ts";
import { assertParsable } from "../read_file.ts";
import { type InputFile, quoted, readBytes } from "./file_bytes.ts";

const MAX_INDEX_BYTES = 64 * 2 ** 20;

const Index = v.object({ weight_map: v.record(v.string(), v.string()) });

/** Where a checkpoint's tensors are. */
export interface ShardIndex {
  path: string;
  /** The path of each tensor's shard, by the tensor's name. */
  shards: Map<string, string>;
}

/** Reads an index, or gives nothing for a file whose `opening` bytes are not JSON's. */
export async function readShardIndex(
  file: InputFile,
  opening: string,
): Promise<ShardIndex | undefined> {
  const { path, size } = file;
  if (!/^(\xef\xbb\xbf)?\s*\{/.test(opening)) return undefined;
  if (size > MAX_INDEX_BYTES) {
    throw new InputError(`${path} is over the ${MAX_INDEX_BYTES} bytes that an index may take`);
  }
  const text = new TextDecoder().decode(await readBytes(file, 0, size));
  assertParsable(text, path);
  const json = await Promise.try(JSON.parse, text).catch(() => {
    throw new InputError(`${path} is not complete JSON; copy or save it again`);
  });
  if (!v.is(Index, json)) return undefined;
  const shards = Object.entries(json.weight_map).map(([name, shard]): [string, string] => {
    // An index is often downloaded, and must not choose what else is read or printed.
    if (isAbsolute(shard) || /(^|[\\/])\.\.([\\/]|$)|\p{Cc}/u.test(shard)) {
      throw new InputError(`${path} names the shard ${quoted(shard)}, which is not in its folder`);
    }
    return [name, join(dirname(path), shard)];
  });
  return { path, shards: new Map(shards) };
}
