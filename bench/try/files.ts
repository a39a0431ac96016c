import { type DType, type HostArray, InputError } from "../../kernels/runtime/mod.ts";
import { WANT } from "./binding/wiring.ts";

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

/** The tensors of one saved case, from all its files. */
export interface SavedCase extends TensorFile {
  /** Its part of the ids. */
  name: string;
}

interface Opened {
  path: string;
  /** Whether it was given as `NAME=`, which wins over a whole file's tensor of that name. */
  isNamed: boolean;
  file: TensorFile;
}

/** Arguments with one role stand for each other, in different cases. */
function roleOf({ isNamed, file: { names } }: Opened): string {
  const answers = names.filter((name) => name.startsWith(WANT));
  return JSON.stringify([isNamed, (answers.length > 0 ? answers : names).toSorted()]);
}

function joined(name: string, parts: readonly Opened[]): SavedCase {
  const { named = [], whole = [] } = Object.groupBy(parts, (it) => it.isNamed ? "named" : "whole");
  return {
    name,
    names: [...new Set([...whole, ...named].flatMap(({ file }) => file.names))],
    metadata: Object.assign({}, ...parts.map(({ file }) => file.metadata)),
    need(tensor) {
      const has = ({ file }: Opened): boolean => file.names.includes(tensor);
      const [holder, another] = named.some(has) ? named.filter(has) : whole.filter(has);
      if (!another) return holder.file.need(tensor);
      throw new InputError(`"${tensor}" is in more than one file; choose with NAME=FILE:TENSOR`);
    },
  };
}

/** Opens `--case` arguments. Each repeat of the same tensors is a further case; the rest is shared. */
export async function openCases(specs: readonly string[], files: Files): Promise<SavedCase[]> {
  const opened: Opened[] = [];
  for (const spec of specs) {
    const [file, { name, path }] = [await files.tensors(spec), splitName(spec)];
    opened.push({ path, file, isNamed: file.names.length === 1 && file.names[0] === name });
  }
  const roles = [...Map.groupBy(opened, roleOf).values()];
  const repeated = roles.filter(({ length }) => length > 1);
  if (repeated.length === 0) return [joined(stemOf(opened[0].path), opened)];
  const uneven = repeated.find(({ length }) => length !== repeated[0].length);
  if (uneven) {
    throw new InputError(
      `${repeated[0][0].path} is one of ${repeated[0].length} cases, but ${uneven[0].path} ` +
        `one of ${uneven.length}; give each tensor once for all cases, or once for each`,
    );
  }
  return distinctStems(repeated[0].map(({ path }) => path))
    .map((name, index) => joined(name, roles.map((role) => role[index] ?? role[0])));
}
