import {
  bytesOf,
  byteSpan,
  type DType,
  fromNumbers,
  gather,
  type HostArray,
  hostArray,
  InputError,
  isFloat,
  sizeOf,
  toLayout,
  toNumbers,
} from "../../kernels/runtime/mod.ts";
import { mapValues } from "../records.ts";
import type { AnyCase, HostTensor, HostTensors, Input, RandomFill } from "./case.ts";
import { fillRandom } from "./random.ts";

const BLOCK = 1 << 14;
export const DEFAULT_FILL: RandomFill = { range: [-1, 1] };

/** Other inputs need only be different, so they repeat after this prime number of values. */
const PERIOD = 262_139;

const LEADING_VALUES = 16;

/** The contents of each input's whole buffer. */
export type HostBuffers = Readonly<Record<string, HostArray>>;

/** A row-major host tensor over `data`, which may be a function that is called when it is needed. */
export function hostTensor(
  dtype: DType,
  shape: readonly number[],
  data: HostArray | (() => HostArray),
): HostTensor {
  let values: HostTensor["values"] | undefined;
  const made = (): HostArray => typeof data === "function" ? data = data() : data;
  return {
    dtype,
    shape,
    get data(): HostArray {
      return made();
    },
    get values(): HostTensor["values"] {
      return values ??= toNumbers(made(), dtype);
    },
  };
}

/** Every value of a 16-bit dtype, in the order of their bits. */
export function everyHalf(dtype: DType): HostArray {
  return hostArray(dtype, Uint16Array.from({ length: 1 << 16 }, (_, bits) => bits).buffer);
}

/** The inputs as a reference takes them: the elements that their layouts pick. */
export function referenceInputs({ inputs }: AnyCase, buffers: HostBuffers): HostTensors {
  return mapValues(inputs, (input, name) => {
    return hostTensor(input.dtype, input.shape, () => gather(buffers[name], toLayout(input, name)));
  });
}

/** `length` values that go through `values` again and again. */
export function repeated<A extends HostArray>(values: A, length: number): A {
  if (values.length >= length) return values.subarray(0, length) as A;
  const all = new (values.constructor as new (length: number) => A)(length);
  all.set(values as never);
  for (let filled = values.length; filled < length; filled *= 2) all.copyWithin(filled, 0, filled);
  return all;
}

/** The elements in the buffer behind an input. */
function lengthOf(name: string, input: Input): number {
  return byteSpan(toLayout(input, name)).end / sizeOf(input.dtype);
}

/** The contents of an input's buffer. The same seed gives the same values on any machine. */
export function drawInput(name: string, input: Input, seed: number): HostArray {
  const { dtype, fill = DEFAULT_FILL } = input;
  if (typeof fill === "function") return fill(seed);
  const total = lengthOf(name, input);
  const length = Math.min(total, fill.period ?? total);
  const { step = isFloat(dtype) ? 0 : 1 } = fill;
  const data = hostArray(dtype, length);
  const whole = new Float64Array(Math.min(BLOCK, length));
  for (let start = 0; start < length; start += BLOCK) {
    const block = whole.subarray(0, length - start);
    fillRandom(block, { ...fill, step }, seed, name, start);
    data.set((dtype === "f32" ? block : fromNumbers(block, dtype)) as never, start);
  }
  return repeated(data, total);
}

/** The contents of all a case's input buffers. */
export function drawInputs({ inputs }: AnyCase, seed: number): HostBuffers {
  return mapValues(inputs, (input, name) => drawInput(name, input, seed));
}

/** Whether two draws of a case's inputs hold the same bits. */
export function sameBuffers(first: HostBuffers, second: HostBuffers): boolean {
  return Object.keys(first).every((name) => {
    if (first[name] === second[name]) return true;
    const [left, right] = [bytesOf(first[name]), bytesOf(second[name])];
    if (left.length !== right.length) return false;
    for (let i = 0; i < left.length; i++) if (left[i] !== right[i]) return false;
    return true;
  });
}

/** Inputs like `buffers`, from another seed. None if the case gives the same for every seed. */
export function otherBuffers(
  { inputs }: AnyCase,
  buffers: HostBuffers,
  seed: number,
): HostBuffers | undefined {
  const other = mapValues(inputs, ({ fill = DEFAULT_FILL, ...layout }, name) => {
    if (typeof fill !== "function") fill = { period: PERIOD, ...fill };
    const data = drawInput(name, { ...layout, fill }, seed + 1);
    return data.length === buffers[name].length ? data : buffers[name];
  });
  return sameBuffers(other, buffers) ? undefined : other;
}

/**
 * Fixed inputs with their floats shifted along, for a launch that is neither judged nor timed.
 * Integers and each tensor's first values stay, since they may be indices or sizes.
 */
export function decoyBuffers({ inputs }: AnyCase, buffers: HostBuffers): HostBuffers | undefined {
  const shifted = mapValues(inputs, ({ dtype, offset = 0 }, name) => {
    const kept = offset + LEADING_VALUES;
    return isFloat(dtype) ? buffers[name].slice().copyWithin(kept, kept + 1) : buffers[name];
  });
  return sameBuffers(shifted, buffers) ? undefined : shifted;
}

/** Draws inputs, and keeps those of the latest case, which the next often shares. */
export class InputMaker {
  #latest = new Map<unknown, HostArray>();

  constructor(readonly seed: number) {}

  /** The contents of a case's input buffers. */
  buffersOf({ inputs }: Pick<AnyCase, "inputs">): HostBuffers {
    const earlier = this.#latest;
    this.#latest = new Map();
    return mapValues(inputs, (input, name) => {
      const [{ dtype, fill }, length] = [input, lengthOf(name, input)];
      const key = typeof fill === "function" ? fill : JSON.stringify([name, dtype, length, fill]);
      const data = earlier.get(key) ?? drawInput(name, input, this.seed);
      this.#latest.set(key, data);
      if (data.length >= length) return data;
      throw new InputError(`${name} needs ${length} elements, but its fill gave ${data.length}`);
    });
  }
}
