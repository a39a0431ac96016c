import { type DType, InputError, numel } from "../../../kernels/runtime/mod.ts";
import type { Answers, AnyCase } from "../../cases/case.ts";
import { mapValues } from "../../records.ts";
import type { Files } from "../files.ts";

/** An input as a `--ref` function gets it: its values in row-major order. */
export type ReferenceInput = Float64Array & { shape: readonly number[]; dtype: DType };

/** The answers by output. With one output, its values alone will do. */
export type ReferenceAnswers = Answers | ArrayLike<number> | number;

/** What a `--ref` module exports as its default. */
export type ReferenceFunction = (
  inputs: Readonly<Record<string, ReferenceInput>>,
  sizes: Readonly<Record<string, number>>,
) => ReferenceAnswers | Promise<ReferenceAnswers>;

/** A user's function, and the file to blame for its faults. */
export interface LoadedReference {
  file: string;
  compute: ReferenceFunction;
}

/** Imports a module, and finds its default export or else its only function. */
export async function loadReference(file: string, files: Files): Promise<LoadedReference> {
  const exported = await files.module(file);
  const functions = Object.values(exported).filter((it) => typeof it === "function");
  const compute = exported.default ?? (functions.length === 1 ? functions[0] : undefined);
  if (typeof compute === "function") return { file, compute: compute as ReferenceFunction };
  throw new InputError(`${file} must have: export default function (inputs, sizes) { … }`);
}

function isValues(given: unknown): boolean {
  return ArrayBuffer.isView(given) || Array.isArray(given) || typeof given === "number";
}

function valuesOf(given: unknown, count: number): Float64Array | string {
  if (!isValues(given)) return "no array";
  const flat = ArrayBuffer.isView(given) ? given as Float64Array : [given].flat(Infinity);
  if (flat.length !== count) return `${flat.length} values`;
  const odd = Array.isArray(flat)
    ? flat.findIndex((it) => !["number", "boolean", "bigint"].includes(typeof it))
    : -1;
  return odd < 0 ? Float64Array.from(flat, Number) : `no number at index ${odd}`;
}

/** A case's reference that calls a user's function, and checks what that gives. */
export function functionReference(
  { file, compute }: LoadedReference,
  { inputs, outputs }: Pick<AnyCase, "inputs" | "outputs">,
  sizes: Readonly<Record<string, number>>,
): AnyCase["reference"] {
  const call = `It is called with ({ ${Object.keys(inputs).join(", ")} }, ` +
    `{ ${Object.keys(sizes).join(", ")} })`;
  return async (tensors) => {
    const copies = mapValues(tensors, ({ values, shape, dtype }) => {
      return Object.assign(new Float64Array(values), { shape, dtype });
    });
    let given: unknown;
    try {
      given = await compute(copies, { ...sizes });
    } catch (cause) {
      if (cause instanceof InputError) throw cause;
      const place = (cause as Error)?.stack?.match(/\n\s+at .*?(:\d+:\d+)\)?$/m)?.[1] ?? "";
      throw new InputError(`the reference ${file}${place} threw ${cause}. ${call}`, { cause });
    }
    const isSole = Object.keys(outputs).length === 1 && isValues(given);
    return mapValues(outputs, ({ shape }, name) => {
      const values = valuesOf(isSole ? given : Object(given)[name], numel(shape));
      if (typeof values === "string") {
        throw new InputError(
          `the reference ${file} gave ${values} for ${name}, which has ${numel(shape)} elements; ` +
            `return { ${Object.keys(outputs).join(", ")} }`,
        );
      }
      // Arithmetic on a misspelt name throws nothing.
      if (values.length <= 3 || !values.every(Number.isNaN)) return values;
      throw new InputError(`the reference ${file} gave only NaN for ${name}. ${call}`);
    });
  };
}
