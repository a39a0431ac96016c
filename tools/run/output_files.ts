import { extname, resolve } from "node:path";
import type { Operation } from "../../bench/cases/operation.ts";
import { splitName } from "../../bench/try/files.ts";
import {
  bytesOf,
  type DType,
  InputError,
  sizeOf,
  type Tensor,
  toNumbers,
} from "../../kernels/runtime/mod.ts";
import { isSameFile, isStdout, type LossCheck, replaceFile } from "../files.ts";
import { npyHeader } from "../formats/npy.ts";
import { safetensorsHeader } from "../formats/safetensors.ts";
import { listNames, openFile } from "../formats/tensor_files.ts";
import type { TensorSource, TensorType } from "../formats/tensor_source.ts";
import { download } from "./transfer.ts";

export interface OutputFile {
  path: string;
  /** The outputs that it gets. */
  names: readonly string[];
}

/** An output as a file holds it. */
export interface Written extends TensorType {
  name: string;
  path: string;
}

function isNpy(path: string): boolean {
  return extname(path).toLowerCase() === ".npy";
}

/** Reads the `-o [NAME=]FILE` flags. Those that name the same file share it. */
export function outputFilesFrom({ name, outputs }: Operation, specs: string[]): OutputFile[] {
  const picks = specs.map((text) => {
    const spec = splitName(text);
    // Any other text before an = is part of the path, as in lr=0.1/y.npy.
    if (spec.name && outputs.includes(spec.name)) return { path: spec.path, names: [spec.name] };
    if (!spec.name || /[\\/]/.test(spec.path) && !/^\.*[\\/]/.test(spec.path)) {
      return { path: text, names: outputs };
    }
    throw new InputError(
      `${name} has no output "${spec.name}"; it gives ${outputs.join(", ")}. ` +
        `For a file of that name, write ./${text}`,
    );
  });
  return Array.from(Map.groupBy(picks, ({ path }) => resolve(path)).values(), (same) => {
    const { path } = same[0];
    const names = [...new Set(same.flatMap((pick) => pick.names))];
    const isNameless = path === "" || path === "/dev/null" || isStdout(path);
    if (!isNameless && !isNpy(path) && extname(path).toLowerCase() !== ".safetensors") {
      throw new InputError(`cannot tell the format of ${path}; end it in .safetensors or .npy`);
    }
    if (isNpy(path) && names.length > 1) {
      const each = names.map((output) => `-o ${output}=${output}.npy`).join(" ");
      const advice = `write a .safetensors file, or ${each}`;
      throw new InputError(`${path} can hold one array, not ${names.join(", ")}; ${advice}`);
    }
    return { path, names };
  });
}

/**
 * An output may replace an input, or an earlier output. `wholeFiles` are inputs in full; of a file
 * from which tensors were picked, only those are.
 */
export function tensorLoss(
  { names }: OutputFile,
  inputs: readonly TensorSource[],
  wholeFiles: readonly string[],
): LossCheck {
  return async (path) => {
    for (const whole of wholeFiles) if (await isSameFile(path, whole)) return;
    const old = await openFile(path).catch(() => undefined);
    if (old && "place" in old && isNpy(path)) return;
    if (!old || !("tensors" in old) || isNpy(path)) {
      return `it is not a ${extname(path)} file that kgauge could have written`;
    }
    const read = new Set<number>();
    for (const { place } of inputs) {
      if (await isSameFile(path, place.path)) read.add(place.position);
    }
    const lost = new Map(
      old.tensors.entries().filter(([name, tensor]) =>
        !names.includes(name) && (typeof tensor === "string" || !read.has(tensor.place.position))
      ),
    );
    return lost.size > 0 ? `that would lose its tensors ${listNames(lost)}` : undefined;
  };
}

/** NumPy has no bfloat16, and float32 holds every such value exactly. */
function dtypeIn(path: string, dtype: DType): DType {
  return isNpy(path) && dtype === "bf16" ? "f32" : dtype;
}

/** Streams tensors from the GPU to a file, which is replaced only once all is written. */
export async function writeOutputFile(
  { path, names }: OutputFile,
  tensors: Readonly<Record<string, Tensor>>,
): Promise<Written[]> {
  const written = names.map((name) => {
    const { dtype, shape } = tensors[name];
    return { name, dtype: dtypeIn(path, dtype), shape, path };
  });
  // Widest first keeps every tensor aligned, for readers that map the file.
  const ordered = written.toSorted((left, right) => sizeOf(right.dtype) - sizeOf(left.dtype));
  async function* contents(): AsyncGenerator<Uint8Array> {
    yield isNpy(path)
      ? npyHeader(ordered[0])
      : safetensorsHeader(ordered.map((it) => [it.name, it]));
    for (const { name, dtype } of ordered) {
      const widens = dtype !== tensors[name].dtype;
      for await (const piece of download(tensors[name])) {
        yield bytesOf(widens ? toNumbers(piece, "bf16") as Float32Array : piece);
      }
    }
  }
  await replaceFile(path, ReadableStream.from(contents()));
  return written;
}
