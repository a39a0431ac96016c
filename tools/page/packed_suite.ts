import type { Files } from "../../bench/try/files.ts";
import { type DType, InputError } from "../../kernels/runtime/mod.ts";
import { hostArray } from "../../kernels/runtime/tensor/dtype.ts";
import { importSandboxed } from "./sandboxed_module.ts";

/** What one `case` of a suite offers. */
export interface PackedTensors {
  metadata: Readonly<Record<string, string>>;
  names: readonly string[];
  tensors: [name: string, { dtype: DType; shape: readonly number[]; base64: string }][];
}

/** A suite with every file that it reads, by their paths from its own folder. */
export interface PackedSuite {
  /** Its own file, which is among `texts`. */
  name: string;
  texts: [path: string, text: string][];
  /** References, as JavaScript with no imports. */
  modules: [path: string, code: string][];
  tensors: [spec: string, PackedTensors][];
}

function find<T>(entries: readonly [string, T][], wanted: string): T {
  const found = entries.find(([name]) => name === wanted);
  if (!found) throw new InputError(`cannot read ${wanted}: this page does not hold it`);
  return found[1];
}

export function unpackedFiles({ texts, modules, tensors }: PackedSuite): Files {
  return {
    text: (path) => Promise.resolve(find(texts, path)),
    module: (path) => importSandboxed(path, find(modules, path)),
    tensors(spec) {
      const { tensors: held, ...file } = find(tensors, spec);
      return Promise.resolve({
        ...file,
        need(name) {
          const { dtype, shape, base64 } = find(held, name);
          const read = () =>
            Promise.resolve(hostArray(dtype, Uint8Array.fromBase64(base64).buffer));
          return { dtype, shape, read };
        },
      });
    },
  };
}
