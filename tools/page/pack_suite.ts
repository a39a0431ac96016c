import { stripTypeScriptTypes } from "node:module";
import { basename } from "node:path";
import { OPERATIONS } from "../../bench/families.ts";
import { printable } from "../../bench/results/printable.ts";
import { pathBeside } from "../../wgsl/read/template/template.ts";
import { splitName } from "../../bench/try/files.ts";
import {
  type Files,
  loadExperiment,
  parseSuite,
  type SavedTensor,
  type TensorFile,
} from "../../bench/try/mod.ts";
import { InputError, numel, sizeOf } from "../../kernels/runtime/mod.ts";
import { bytesOf } from "../../kernels/runtime/tensor/dtype.ts";
import { diskFiles } from "../try/disk_files.ts";
import type { PackedSuite, PackedTensors } from "./packed_suite.ts";

/** A tab holds the data several times over while it starts. */
const MOST_TENSOR_MIB = 64;

const IMPORT = /^\s*(import\s*[\s{*"']|export\s[^;=()]*\bfrom\s*["'])|\bimport\s*\(/m;

function portableModule(text: string, path: string): string {
  const code = /\.m?ts$/.test(path) ? stripTypeScriptTypes(text) : text;
  if (!IMPORT.test(code)) return code;
  throw new InputError(printable(
    `a page cannot hold ${path}, which imports other modules. Make it one file with ` +
      `deno bundle -o ref.js ${path}, and name that in the suite`,
  ));
}

/** Its tensors of dtypes that WGSL lacks are left out, as the suite cannot be using them. */
function usableTensors(file: TensorFile): [string, SavedTensor][] {
  return file.names.flatMap((name) => {
    try {
      return [[name, file.need(name)]];
    } catch (error) {
      if (error instanceof InputError) return [];
      throw error;
    }
  });
}

async function packTensors(files: Map<string, TensorFile>): Promise<PackedSuite["tensors"]> {
  const bytes = [...files.values()].flatMap(usableTensors)
    .reduce((sum, [, { dtype, shape }]) => sum + numel(shape) * sizeOf(dtype), 0);
  if (bytes > MOST_TENSOR_MIB * 2 ** 20) {
    throw new InputError(
      `the suite's tensors take ${Math.ceil(bytes / 2 ** 20)} MiB, and a page holds at most ` +
        `${MOST_TENSOR_MIB}. Generate large inputs with in and size, and give a ref`,
    );
  }
  const packed: PackedSuite["tensors"] = [];
  for (const [spec, file] of files) {
    const tensors: PackedTensors["tensors"] = [];
    for (const [name, tensor] of usableTensors(file)) {
      const { dtype, shape } = tensor;
      tensors.push([name, { dtype, shape, base64: bytesOf(await tensor.read()).toBase64() }]);
    }
    packed.push([spec, { names: file.names, metadata: file.metadata, tensors }]);
  }
  return packed;
}

/**
 * Loads a suite as `try` would, and keeps what it reads. A page may be published, so its paths
 * start at the suite's folder. `reads` gains them as the command sees them.
 */
export async function packSuite(path: string, reads: string[]): Promise<PackedSuite> {
  const disk = diskFiles(reads);
  const [texts, modules] = [new Map<string, string>(), new Map<string, string>()];
  const tensors = new Map<string, TensorFile>();
  const keep = <T>(kept: Map<string, T>, key: string, value: T): T =>
    kept.set(key, value).get(key)!;
  const recording: Files = {
    text: async (file) => keep(texts, file, await disk.text(pathBeside(path, file))),
    async module(file) {
      const onDisk = pathBeside(path, file);
      const exported = await disk.module(onDisk);
      modules.set(file, portableModule(await disk.text(onDisk), onDisk));
      return exported;
    },
    async tensors(spec) {
      const { name, path: file } = splitName(spec);
      const onDisk = [name, pathBeside(path, file)].filter(Boolean).join("=");
      return keep(tensors, spec, await disk.tensors(onDisk));
    },
  };
  const name = basename(path);
  for (const experiment of parseSuite(await recording.text(name), name, OPERATIONS).experiments) {
    await loadExperiment(experiment, recording, OPERATIONS);
  }
  return { name, texts: [...texts], modules: [...modules], tensors: await packTensors(tensors) };
}
