import { bytesOf, hostArray } from "../../kernels/runtime/tensor/dtype.ts";
import { gather } from "../../kernels/runtime/tensor/gather.ts";
import { byteSpan, toLayout } from "../../kernels/runtime/tensor/layout.ts";
import {
  type DType,
  fromNumbers,
  type HostArray,
  InputError,
  sizeOf,
  toNumbers,
} from "../../kernels/runtime/mod.ts";
import type { AnyCase, HostTensor, HostTensors, Input, RandomFill } from "./case.ts";
import { fillRandom } from "./random.ts";

const BLOCK = 1 << 14;
const DEFAULT_FILL: RandomFill = { range: [-1, 1] };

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
  return Object.fromEntries(
    Object.entries(inputs).map(([name, input]) => [
      name,
      hostTensor(input.dtype, input.shape, () => gather(buffers[name], toLayout(input, name))),
    ]),
  );
}

/** `length` values that go through `values` again and again. */
export function repeated<A extends HostArray>(values: A, length: number): A {
  if (values.length >= length) return values.subarray(0, length) as A;
  const all = new (values.constructor as new (length: number) => A)(length);
  all.set(values as never);
  for (let filled = values.length; filled < length; filled *= 2) all.copyWithin(filled, 0, filled);
  return all;
}

function shapeDraws(block: Float64Array, fill: RandomFill, step: number): void {
  const { range: [low, high], zeros = 0 } = fill;
  for (let i = 0; i < block.length; i++) {
    // One draw decides both whether the element is zero and, if not, its value.
    const draw = (block[i] - zeros) / (1 - zeros);
    const value = draw < 0 ? 0 : low + draw * (high - low);
    block[i] = step > 0 ? Math.floor(value / step) * step : value;
  }
}

function drawUniform(
  name: string,
  { dtype }: Input,
  fill: RandomFill,
  seed: number,
  total: number,
): HostArray {
  const length = Math.min(total, fill.period ?? total);
  const data = hostArray(dtype, length);
  const whole = new Float64Array(Math.min(BLOCK, length));
  for (let start = 0; start < length; start += BLOCK) {
    const block = whole.subarray(0, length - start);
    fillRandom(block, seed, name, start);
    shapeDraws(block, fill, fill.step ?? (/^b?f/.test(dtype) ? 0 : 1));
    data.set((dtype === "f32" ? block : fromNumbers(block, dtype)) as never, start);
  }
  return repeated(data, total);
}

/** Whether two arrays hold the same bits. */
export function sameBits(first: HostArray, second: HostArray): boolean {
  if (first === second) return true;
  const [left, right] = [bytesOf(first), bytesOf(second)];
  if (left.length !== right.length) return false;
  for (let i = 0; i < left.length; i++) if (left[i] !== right[i]) return false;
  return true;
}

/** Inputs like `buffers`, from another seed. None if the case gives the same for every seed. */
export function otherBuffers(
  { inputs }: AnyCase,
  buffers: HostBuffers,
  seed: number,
): HostBuffers | undefined {
  const other = Object.entries(inputs).map(([name, input]) => {
    const { fill = DEFAULT_FILL } = input;
    const { length } = buffers[name];
    if (typeof fill === "function") {
      const data = fill(seed + 1);
      return [name, data.length === length ? data : buffers[name]] as const;
    }
    return [name, drawUniform(name, input, { period: PERIOD, ...fill }, seed + 1, length)] as const;
  });
  const differs = other.some(([name, data]) => !sameBits(data, buffers[name]));
  return differs ? Object.fromEntries(other) : undefined;
}

/**
 * Fixed inputs with their floats shifted along, for a launch that is neither judged nor timed.
 * Integers and each tensor's first values stay, since they may be indices or sizes.
 */
export function decoyBuffers({ inputs }: AnyCase, buffers: HostBuffers): HostBuffers | undefined {
  const shifted = Object.entries(inputs).map(([name, { dtype, offset = 0 }]) => {
    const kept = offset + LEADING_VALUES;
    const data = /^b?f/.test(dtype) ? buffers[name].slice().copyWithin(kept, kept + 1) : undefined;
    return [name, data ?? buffers[name]] as const;
  });
  const differs = shifted.some(([name, data]) => !sameBits(data, buffers[name]));
  return differs ? Object.fromEntries(shifted) : undefined;
}

/** Makes seeded inputs. It keeps those of the latest case, which the next often shares. */
export class InputMaker {
  readonly #seed: number;
  #latest = new Map<unknown, HostArray>();

  /** The same seed gives the same values on any machine. */
  constructor(seed: number) {
    this.#seed = seed;
  }

  /** The contents of a case's input buffers. */
  buffersOf({ inputs }: Pick<AnyCase, "inputs">): HostBuffers {
    const made = new Map<unknown, HostArray>();
    const buffers = Object.entries(inputs)
      .map(([name, input]) => [name, this.#make(name, input, made)]);
    this.#latest = made;
    return Object.fromEntries(buffers);
  }

  #make(name: string, input: Input, made: Map<unknown, HostArray>): HostArray {
    const { dtype, fill = DEFAULT_FILL } = input;
    const length = byteSpan(toLayout(input, name)).end / sizeOf(dtype);
    if (typeof fill === "function") {
      const data = this.#latest.get(fill) ?? fill(this.#seed);
      made.set(fill, data);
      if (data.length >= length) return data;
      throw new InputError(`${name} needs ${length} elements, but its fill gave ${data.length}`);
    }
    const key = JSON.stringify([name, dtype, length, fill]);
    const data = this.#latest.get(key) ??
      drawUniform(name, input, fill, this.#seed, length);
    made.set(key, data);
    return data;
  }
}
