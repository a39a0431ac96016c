import { type DType, type HostArray, InputError } from "../../kernels/runtime/mod.ts";

/** A tensor whose elements are read only when they are needed. */
export interface SavedTensor {
  readonly dtype: DType;
  readonly shape: readonly number[];
  /** Every element, in row-major order. */
  read(): Promise<HostArray>;
}

/** The tensors that one `--case` argument offers. */
export interface TensorFile {
  readonly names: readonly string[];
  readonly metadata: Readonly<Record<string, string>>;
  /** Throws an `InputError` if that tensor cannot be used. */
  need(name: string): SavedTensor;
}

/** Where an experiment's files come from: a disk, a page, or a program's memory. */
export interface Files {
  text(path: string): Promise<string>;
  /** Imports a reference. */
  module(path: string): Promise<Readonly<Record<string, unknown>>>;
  /** Opens `FILE`, `NAME=FILE` or `NAME=FILE:TENSOR`. */
  tensors(spec: string): Promise<TensorFile>;
}

/** Files in memory: a text for a shader, or a function for a reference. */
export function filesOf(
  contents: Readonly<Record<string, string | ((...given: never[]) => unknown)>>,
): Files {
  const find = <T>(path: string, type: string): Promise<T> =>
    Object.hasOwn(contents, path) && `${typeof contents[path]}` === type
      ? Promise.resolve(contents[path] as T)
      : Promise.reject(new InputError(`cannot read ${path}: there is no such file`));
  return {
    text: (path) => find(path, "string"),
    module: async (path) => ({ default: await find(path, "function") }),
    tensors: (spec) => find(spec, "tensors"),
  };
}

/** A file's name without its folder and its last extension. */
export function stemOf(path: string): string {
  return path.replace(/^.*[\\/]/s, "").replace(/(?<=.)\.[^.]*$/, "");
}

/** Each file's stem, behind as many folders as tell it from the others. */
export function distinctStems(paths: readonly string[]): string[] {
  const parts = paths.map((path) => [...path.split(/[\\/]/).slice(0, -1), stemOf(path)]);
  const nameOf = (own: string[], length: number): string => own.slice(-length).join("-");
  return parts.map((own) => {
    let length = 1;
    const isShared = (): boolean =>
      parts.some((other) => other !== own && nameOf(other, length) === nameOf(own, length));
    while (length < own.length && isShared()) length++;
    return nameOf(own, length);
  });
}

/** Splits `NAME=REST`, where NAME is an identifier, or several joined by dots. */
export function splitName(text: string): { name?: string; path: string } {
  const [, name, path] = /^([A-Za-z_][\w.]*)=(.+)$/s.exec(text) ?? [text, undefined, text];
  return { name, path };
}
