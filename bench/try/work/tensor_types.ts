import { type DType, DTYPES, InputError, isFloat, MAX_RANK } from "../../../kernels/runtime/mod.ts";
import { BLOCK_BYTES, type Quantisation } from "../../../references/quantised.ts";
import { evaluate, explaining } from "../../../wgsl/read/template/expression.ts";
import type { Operation } from "../../cases/operation.ts";
import type { TryWork } from "../experiment.ts";

const FORMATS = Object.keys(BLOCK_BYTES) as Quantisation[];

/** What `--in` or `--out` says of a tensor, at one size. */
interface TensorNotation {
  /** A quantised tensor's values count as f32. */
  dtype: DType;
  format?: Quantisation;
  shape?: number[];
  range?: [number, number];
}

/** Reads `DTYPE[SIZES]:LOW..HIGH`, in which the sizes and the range may be left out. */
function notationOf(
  key: "in" | "out",
  name: string,
  text: string,
  sizes: Readonly<Record<string, number>>,
): TensorNotation {
  const numbers = (expressions: string): number[] =>
    evaluate(expressions, (size) => {
      if (Object.hasOwn(sizes, size)) return sizes[size];
      throw new InputError(`${size} has no value; give it with --size ${size}=N`);
    });
  return explaining(`--${key} ${name}=${text}`, () => {
    const [, type, listed, low, high] =
      /^\s*(\w+)\s*(?:\[([^\]]*)\])?\s*(?::(.+?)\.\.(.+))?$/s.exec(text) ?? [];
    if (!type) throw new InputError(`it must be DTYPE[SIZES], such as f32[M,K] or u32[N]:0..100`);
    const format = key === "in" ? FORMATS.find((it) => it === type) : undefined;
    const dtype = format ? "f32" : DTYPES.find((it) => it === type);
    if (!dtype) {
      const offered = [...DTYPES, ...key === "in" ? FORMATS : []];
      throw new InputError(`the dtype must be one of ${offered.join(", ")}`);
    }
    const shape = listed === undefined ? undefined : listed.trim() ? numbers(listed) : [];
    const isSize = (size: number): boolean => Number.isInteger(size) && size > 0;
    if (shape && (shape.length > MAX_RANK || !shape.every(isSize))) {
      throw new InputError(`it needs up to ${MAX_RANK} whole sizes above 0, but has [${shape}]`);
    }
    const range = low ? numbers(`${low},${high}`) as [number, number] : undefined;
    if (range && !(range.length === 2 && range[0] <= range[1] && key === "in")) {
      throw new InputError("only an input has a range, and its first bound may not be the higher");
    }
    return { dtype, format, shape, range };
  });
}

/** What `--in`, `--out` and `--range` say of the tensors, by name. */
export interface GivenTensors {
  types: Record<string, TensorNotation>;
  /** The formats of the quantised inputs. */
  formats: Record<string, Quantisation>;
  /** The bounds of the inputs that are given any. */
  domains: Record<string, readonly [number, number]>;
}

/** Reads the flags at one size. Only an operation's tensors may leave their sizes out. */
export function readTensors(
  work: TryWork,
  sizes: Readonly<Record<string, number>>,
  operation?: Operation,
): GivenTensors {
  const { types, formats, domains }: GivenTensors = { types: {}, formats: {}, domains: {} };
  // `--range` bounds an operation's first input, or all of an elementwise one's.
  for (const name of operation?.inputs.slice(0, operation.axes ? 1 : undefined) ?? []) {
    if (work.range) domains[name] = work.range;
  }
  for (const [key, side] of [["in", "inputs"], ["out", "outputs"]] as const) {
    for (const [name, text] of Object.entries(work[key] ?? {})) {
      if (operation && !operation[side].includes(name)) {
        const known = operation[side].join(", ");
        throw new InputError(`--${key} ${name}: ${operation.name} has only ${known}`);
      }
      const { dtype, shape, format, range } = types[name] = notationOf(key, name, text, sizes);
      if (!operation && !shape) {
        throw new InputError(`--${key} ${name}=${text} needs its sizes, as in ${text}[M,K]`);
      }
      const bounds = range ?? (!operation && isFloat(dtype) ? work.range : undefined);
      if (bounds) domains[name] = bounds;
      if (format) formats[name] = format;
    }
  }
  return { types, formats, domains };
}
