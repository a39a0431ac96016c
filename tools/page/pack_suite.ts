import { stripTypeScriptTypes } from "node:module";
import { basename, dirname, isAbsolute, relative, sep } from "node:path";
import { OPERATIONS } from "../../bench/families.ts";
import { WANT } from "../../bench/try/binding/wiring.ts";
import { type Files, type SavedTensor, splitName, type TensorFile } from "../../bench/try/files.ts";
import { filesUsedBy, loadExperiments } from "../../bench/try/load.ts";
import { parseSuite } from "../../bench/try/suite/suite.ts";
import { parseCaseMetadata } from "../../bench/try/work/case_metadata.ts";
import { InputError, numel, sizeOf } from "../../kernels/runtime/mod.ts";
import { bytesOf } from "../../kernels/runtime/tensor/dtype.ts";
import { pathBeside, wordsOf } from "../../wgsl/read/template/template.ts";
import { withFileErrors } from "../system_errors.ts";
import { diskFiles } from "../try/disk_files.ts";
import { suiteText } from "../try/suite_files.ts";
import type { PackedSuite, PackedTensors } from "./messages.ts";

/** A tab holds the data several times over while it starts. */
const MOST_TENSOR_MIB = 64;

const IMPORT = /^\s*(import\s*[\s{*"']|export\s[^;=()]*\bfrom\s*["'])|\bimport\s*\(/m;

function portableModule(text: string, path: string): string {
  let code = text;
  try {
    if (/\.[cm]?ts$/i.test(path)) code = stripTypeScriptTypes(text);
  } catch (cause) {
    throw new InputError(`cannot load ${path}: ${(cause as Error).message}`, { cause });
  }
  if (!IMPORT.test(code)) return code;
  throw new InputError(
    `a page cannot hold ${path}, which imports other modules. Make it one file with ` +
      `deno bundle -o ref.js ${path}, and name that in the suite`,
  );
}

/** The answers, and the inputs that `words` or the file's own operation name. */
function usedTensors(file: TensorFile, words: ReadonlySet<string>): [string, SavedTensor][] {
  const { op } = parseCaseMetadata(file.metadata.case);
  const { inputs = [] } = OPERATIONS.find(({ name }) => name === op) ?? {};
  const isUsed = (name: string): boolean =>
    name.startsWith(WANT) || inputs.includes(name) || wordsOf(name).every((it) => words.has(it));
  return file.names.filter(isUsed).flatMap((name) => {
    try {
      return [[name, file.need(name)]];
    } catch (error) {
      // Its dtype is one that WGSL lacks, so the suite cannot be using it.
      if (error instanceof InputError) return [];
      throw error;
    }
  });
}

async function packTensors(
  files: ReadonlyMap<string, TensorFile>,
  words: ReadonlySet<string>,
): Promise<PackedSuite["tensors"]> {
  const bytes = [...files.values()].flatMap((file) => usedTensors(file, words))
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
    for (const [name, tensor] of usedTensors(file, words)) {
      const { dtype, shape } = tensor;
      tensors.push([name, { dtype, shape, base64: bytesOf(await tensor.read()).toBase64() }]);
    }
    packed.push([spec, { metadata: keptMetadata(file), tensors }]);
  }
  return packed;
}

/** The fields that kgauge reads. The rest is its author's business. */
function keptMetadata({ metadata }: TensorFile): PackedTensors["metadata"] {
  if (!metadata.case?.trimStart().startsWith("{")) return {};
  const { op, flags, outputs } = JSON.parse(metadata.case);
  return { case: JSON.stringify({ op, flags, outputs }) };
}

/** Links are followed, so that one in the suite's folder cannot bring in a file from elsewhere. */
async function assertWithin(paths: readonly string[], allowed: readonly string[]): Promise<void> {
  const real = (path: string): Promise<string> =>
    withFileErrors(`read ${path}`, () => Deno.realPath(path));
  const roots = await Promise.all(allowed.map(real));
  const isUnder = (route: string): boolean => route.split(sep)[0] !== ".." && !isAbsolute(route);
  const outside = [...new Set(await Promise.all(paths.map(real)))]
    .filter((path) => !roots.some((root) => isUnder(relative(root, path))));
  if (outside.length === 0) return;
  const message = "whoever has the page could read these files from outside the suite's folder. " +
    "To allow that, add --embed PATH for each, or for a folder that holds them:";
  throw new InputError([message, ...outside].join("\n  "));
}

/**
 * A suite with the files that its kernels can use, under paths that start at its own folder. None
 * of them is run. `allowed` are the files and folders elsewhere that it may use, and `reads` gains
 * every path that is read.
 */
export async function packSuite(
  path: string,
  allowed: readonly string[],
  reads: string[] = [],
): Promise<PackedSuite> {
  const disk = diskFiles(reads);
  const [texts, modules] = [new Map<string, string>(), new Map<string, string>()];
  const tensors = new Map<string, TensorFile>();
  const embedded: string[] = [];
  const recording: Files = {
    async text(file) {
      return texts.set(file, await disk.text(pathBeside(path, file))).get(file)!;
    },
    async module(file) {
      const onDisk = pathBeside(path, file);
      embedded.push(onDisk);
      modules.set(file, portableModule(await disk.text(onDisk), onDisk));
      return { default() {} };
    },
    async tensors(spec) {
      const { name, path: file } = splitName(spec);
      const onDisk = [name, pathBeside(path, file)].filter(Boolean).join("=");
      return tensors.set(spec, await diskFiles(embedded).tensors(onDisk)).get(spec)!;
    },
  };
  // Written afresh, it has neither its comments nor any path that starts at the disk's root.
  const text = suiteText(parseSuite(await disk.text(path), path, OPERATIONS), path);
  const name = basename(path);
  const used = new Map<string, string>();
  const words = wordsOf(text);
  const { experiments } = parseSuite(text, name, OPERATIONS);
  for (const loaded of await loadExperiments(experiments, recording)) {
    for (const file of filesUsedBy(loaded)) used.set(file, texts.get(file)!);
    words.push(...OPERATIONS.find(({ name }) => name === loaded.experiment.op)?.inputs ?? []);
  }
  embedded.push(...used.keys().map((file) => pathBeside(path, file)));
  reads.push(...embedded);
  await assertWithin(embedded, [dirname(path), ...allowed]);
  return {
    name,
    texts: [[name, text], ...used],
    modules: [...modules],
    tensors: await packTensors(tensors, new Set(words.concat(...used.values().map(wordsOf)))),
  };
}

/** A line for each file that a page holds. */
export function contentsOf({ texts, modules, tensors }: PackedSuite): string[] {
  return [
    ...[...texts, ...modules].map(([path]) => path),
    ...tensors.map(([spec, file]) => `${spec} (${file.tensors.map(([name]) => name).join(", ")})`),
  ];
}
