import type { Files } from "../../bench/try/files.ts";
import { InputError } from "../../kernels/runtime/mod.ts";
import { inputFile } from "../formats/file_bytes.ts";
import { openTensorSources } from "../formats/tensor_files.ts";
import { readWhole, STDIN } from "../read_file.ts";
import { loadReference } from "./reference_thread.ts";

const TEXT_LIMIT = { mostMiB: 16, what: "a shader or suite" };

/** For all of a command's texts, each counted as often as it is used. */
const MOST_TOTAL_MIB = 64;

interface DiskOptions {
  /** The paths that the user typed. Only these may be pipes, which could keep a reader waiting. */
  typed?: readonly string[];
  /** Whether `reads` also gains the files that a reference imports. */
  followsImports?: boolean;
}

/**
 * The files on disk. `reads` gains each path that is asked for, whether or not it is there.
 * Disposing of it ends the references' threads.
 */
export function diskFiles(
  reads: string[] = [],
  { typed = [], followsImports }: DiskOptions = {},
): Files & Disposable {
  const threads = new DisposableStack();
  const texts = new Map<string, Promise<string>>();
  const modules = new Map<string, ReturnType<Files["module"]>>();
  let total = 0;
  let queue: Promise<unknown> = Promise.resolve();
  const note = (path: string): string => {
    if (path !== STDIN && !reads.includes(path)) reads.push(path);
    return path;
  };
  const readText = async (path: string): Promise<string> => {
    if (!typed.includes(path)) await inputFile(path);
    const bytes = await readWhole(path, TEXT_LIMIT);
    if (!bytes.includes(0)) return new TextDecoder().decode(bytes);
    throw new InputError(`${path} is UTF-16 or binary; save it as UTF-8 text`);
  };
  const count = (length: number): void => {
    if ((total += length) <= MOST_TOTAL_MIB * 2 ** 20) return;
    throw new InputError(`the shaders and their includes take over ${MOST_TOTAL_MIB} MiB in all`);
  };
  const load = async (path: string): ReturnType<Files["module"]> => {
    await inputFile(path);
    return await loadReference(path, threads, followsImports ? note : undefined);
  };
  return {
    text(path) {
      const read = async (): Promise<string> => {
        count(0);
        const text = await texts.getOrInsertComputed(note(path), readText);
        count(text.length);
        return text;
      };
      // One at a time, so that reading stops at the limit.
      return queue = queue.then(read, read);
    },
    module: (path) => modules.getOrInsertComputed(note(path), load),
    async tensors(spec) {
      const sources = await openTensorSources([spec]);
      sources.files.forEach(note);
      return sources;
    },
    [Symbol.dispose]: () => threads.dispose(),
  };
}
