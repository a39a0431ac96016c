// A sharded checkpoint's `model.safetensors.index.json` names the file that holds each tensor.

import { dirname, isAbsolute, join } from "node:path";
import * as v from "valibot";
import { InputError } from "../../kernels/runtime/mod.ts";
import { parseJson, readText } from "../read_file.ts";
import { inputFile, quoted } from "./file_bytes.ts";
import { openSafetensors } from "./safetensors.ts";
import type { NamedTensors } from "./tensor_source.ts";

const Index = v.object({ weight_map: v.record(v.string(), v.string()) });

/** An index is often downloaded, and must not choose what else is read or printed. */
function pathOf(shard: string, index: string): string {
  const isOutside = isAbsolute(shard) || /(^|[\\/])\.\.([\\/]|$)|\p{Cc}/u.test(shard);
  if (!isOutside) return join(dirname(index), shard);
  throw new InputError(`${index} names the shard ${quoted(shard)}, which is not in its folder`);
}

/**
 * Opens the shard that holds the tensor `wanted`; or if none is named, all of them. It gives nothing
 * for JSON that is no index.
 */
export async function openShards(path: string, wanted?: string): Promise<NamedTensors | undefined> {
  const json = parseJson(
    await readText(path, { mostMiB: 64, what: "an index" }),
    path,
    () => new InputError(`${path} is not complete JSON; copy or save it again`),
  );
  if (!v.is(Index, json)) return undefined;
  const all = Object.keys(json.weight_map);
  const byShard = Map.groupBy(all, (name) => pathOf(json.weight_map[name], path));
  const tensors: NamedTensors["tensors"] = new Map();
  for (const [shard, names] of byShard) {
    const isNeeded = wanted === undefined || names.includes(wanted) || all.length === 1;
    const held = isNeeded ? (await openSafetensors(await inputFile(shard))).tensors : undefined;
    for (const name of names) {
      const problem = `${path} places ${quoted(name)} in ${shard}, which has no such tensor`;
      tensors.set(name, held?.get(name) ?? problem);
    }
  }
  return { tensors, metadata: {}, shards: [...byShard.keys()] };
}
