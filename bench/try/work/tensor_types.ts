// The types that `--in` and `--out` give tensors, GGML's block formats among them.

import { type DType, DTYPES, InputError, MAX_RANK, numel } from "../../../kernels/runtime/mod.ts";
import {
  BLOCK_BYTES,
  BLOCK_VALUES,
  dequantise,
  type Quantisation,
  quantise,
} from "../../../references/quantised.ts";
import { evaluate, explaining } from "../../../wgsl/read/template/expression.ts";
import type { HostTensors, Input } from "../../cases/case.ts";
import { hostTensor, InputMaker } from "../../cases/host_inputs.ts";
import type { TryCase } from "./task.ts";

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
  [name, text]: readonly [string, string],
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
    if (
      shape && (shape.length > MAX_RANK || !shape.every((it) => Number.isInteger(it) && it > 0))
    ) {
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

function blocksOf(name: string, { shape, fill }: Input, format: Quantisation): Input {
  const length = shape.at(-1) ?? 1;
  if (length % BLOCK_VALUES !== 0) {
    throw new InputError(
      `${name} is ${format}, so its last size must be a multiple of ${BLOCK_VALUES}, not ${length}`,
    );
  }
  const inputs = { [name]: { dtype: "f32", shape, fill } as const };
  return {
    dtype: "u8",
    shape: [numel(shape) / BLOCK_VALUES * BLOCK_BYTES[format]],
    fill: (seed) =>
      quantise(new InputMaker(seed).buffersOf({ inputs })[name] as Float32Array, format),
  };
}

/** A case in which some inputs are stored as blocks. Its reference still sees their values. */
export function withQuantisedInputs(
  declared: TryCase,
  formats: Readonly<Record<string, Quantisation>>,
): TryCase {
  const { inputs, reference } = declared;
  const each = <T>(make: (name: string, format: Quantisation) => T): Record<string, T> =>
    Object.fromEntries(Object.entries(formats).map(([name, it]) => [name, make(name, it)]));
  const unpacked = (given: HostTensors): HostTensors => ({
    ...given,
    ...each((name, format) =>
      hostTensor("f32", inputs[name].shape, dequantise(given[name].data as Uint8Array, format))
    ),
  });
  return {
    ...declared,
    valueShapes: each((name) => inputs[name].shape),
    inputs: { ...inputs, ...each((name, format) => blocksOf(name, inputs[name], format)) },
    reference: reference && ((given, rows) => reference(unpacked(given), rows)),
  };
}
