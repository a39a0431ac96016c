import { InputError } from "../../../kernels/runtime/mod.ts";
import { WANT } from "../binding/wiring.ts";
import { distinctStems, type Files, splitName, stemOf, type TensorFile } from "../files.ts";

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
      throw new InputError(
        `"${tensor}" is in more than one file; choose with NAME=FILE:TENSOR`,
      );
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
      `${repeated[0][0].path} is one of ${repeated[0].length} cases, but ${
        uneven[0].path
      } one of ` +
        `${uneven.length}; give each tensor once for all cases, or once for each`,
    );
  }
  return distinctStems(repeated[0].map(({ path }) => path))
    .map((name, index) => joined(name, roles.map((role) => role[index] ?? role[0])));
}
