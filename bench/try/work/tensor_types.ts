import { type DType, DTYPES, InputError, MAX_RANK } from "../../../kernels/runtime/mod.ts";
import { BLOCK_BYTES, type Quantisation } from "../../../references/quantised.ts";
import { evaluate, explaining } from "../../../wgsl/read/template/expression.ts";

const FORMATS = Object.keys(BLOCK_BYTES) as Quantisation[];

/** What `--in` or `--out` says of a tensor, at one size. */
export interface TensorNotation {
  /** A quantised tensor's values count as f32. */
  dtype: DType;
  format?: Quantisation;
  shape?: number[];
  range?: [number, number];
}

/** Reads `DTYPE[SIZES]:LOW..HIGH`, in which the sizes and the range may be left out. */
export function tensorTypeOf(
  flag: "--in" | "--out",
  name: string,
  text: string,
  sizes: Readonly<Record<string, number>>,
): TensorNotation {
  const numbers = (expressions: string): number[] =>
    evaluate(expressions, (size) => {
      if (Object.hasOwn(sizes, size)) return sizes[size];
      throw new InputError(`${size} has no value; give it with --size ${size}=N`);
    });
  return explaining(`${flag} ${name}=${text}`, () => {
    const [, type, listed, low, high] =
      /^\s*(\w+)\s*(?:\[([^\]]*)\])?\s*(?::(.+?)\.\.(.+))?$/s.exec(text) ?? [];
    if (!type) throw new InputError(`it must be DTYPE[SIZES], such as f32[M,K] or u32[N]:0..100`);
    const format = flag === "--in" ? FORMATS.find((it) => it === type) : undefined;
    const dtype = format ? "f32" : DTYPES.find((it) => it === type);
    if (!dtype) {
      const offered = [...DTYPES, ...flag === "--in" ? FORMATS : []];
      throw new InputError(`the dtype must be one of ${offered.join(", ")}`);
    }
    const shape = listed === undefined ? undefined : listed.trim() ? numbers(listed) : [];
    const isSize = (size: number): boolean => Number.isInteger(size) && size > 0;
    if (shape && (shape.length > MAX_RANK || !shape.every(isSize))) {
      throw new InputError(`it needs up to ${MAX_RANK} whole sizes above 0, but has [${shape}]`);
    }
    const range = low ? numbers(`${low},${high}`) as [number, number] : undefined;
    if (range && !(range.length === 2 && range[0] <= range[1] && flag === "--in")) {
      throw new InputError("only an input has a range, and its first bound may not be the higher");
    }
    return { dtype, format, shape, range };
  });
}

/** The formats of those inputs that are quantised. */
export function formatsOf(
  types: Readonly<Record<string, TensorNotation>>,
): Record<string, Quantisation> {
  return Object.fromEntries(
    Object.entries(types).flatMap(([name, { format }]) => format ? [[name, format]] : []),
  );
}
