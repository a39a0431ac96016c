import { byteSpan, roundUp, toLayout } from "../../../kernels/runtime/tensor/layout.ts";
import {
  copy,
  type Gpu,
  type LayoutInit,
  sizeOf,
  type Tensor,
} from "../../../kernels/runtime/mod.ts";
import { BufferPool } from "./buffer_pool.ts";
import type { AnyCase } from "../../cases/case.ts";
import type { HostBuffers } from "../../cases/host_inputs.ts";
import { POISON } from "./judge.ts";
import { fillWords } from "./words.ts";

/** The bytes of the buffer behind an output that overwrites no input. */
function outputBytes(output: LayoutInit): number {
  return roundUp(byteSpan(toLayout(output)).end, 4);
}

export function bufferSizes({ outputs }: AnyCase, host: HostBuffers): number[] {
  return [
    ...Object.values(host).map((it) => it.byteLength),
    ...Object.values(outputs).map(outputBytes),
  ];
}

/** One copy of a case's tensors on the GPU. */
export class TensorSet implements Disposable {
  /** The inputs and outputs, in their declared layouts. */
  readonly tensors: Record<string, Tensor> = {};
  /** The whole buffer behind each input, and behind each output that overwrites none. */
  readonly buffers: Record<string, Tensor> = {};
  readonly #pool: BufferPool;
  readonly #declared: AnyCase;
  readonly #lent: DisposableStack;

  private constructor(
    pool: BufferPool,
    declared: AnyCase,
    lengthOf: (input: string) => number,
    fill: (input: string, buffer: Tensor) => void,
  ) {
    using lent = new DisposableStack();
    this.#pool = pool;
    this.#declared = declared;
    for (const [name, input] of Object.entries(declared.inputs)) {
      const [{ dtype }, length] = [input, lengthOf(name)];
      this.buffers[name] = pool.lend(length * sizeOf(dtype), lent).view({ dtype, shape: [length] });
      fill(name, this.buffers[name]);
      this.tensors[name] = this.buffers[name].view(input);
    }
    for (const [name, output] of Object.entries(declared.outputs)) {
      const owner = declared.overwrites?.[name] ?? name;
      this.buffers[owner] ??= pool.lend(outputBytes(output), lent);
      this.tensors[name] = this.buffers[owner].view(output);
    }
    this.#lent = lent.move();
  }

  /** Uploads the inputs into new buffers, or into a pool's, whose outputs may hold anything. */
  static upload(source: Gpu | BufferPool, declared: AnyCase, host: HostBuffers): TensorSet {
    const pool = source instanceof BufferPool ? source : new BufferPool(source);
    try {
      return new TensorSet(
        pool,
        declared,
        (name) => host[name].length,
        (name, buffer) => buffer.write(host[name]),
      );
    } finally {
      if (pool !== source) pool[Symbol.dispose]();
    }
  }

  /** Another set with the same inputs, copied on the GPU. */
  clone(): TensorSet {
    const { buffers } = this;
    return new TensorSet(
      this.#pool,
      this.#declared,
      (name) => buffers[name].numel,
      (name, out) => copy(buffers[name], { out }),
    );
  }

  /** Uploads again the inputs that outputs overwrite. */
  restore(host: HostBuffers): void {
    for (const name of Object.values(this.#declared.overwrites ?? {})) {
      this.buffers[name].write(host[name]);
    }
  }

  /** The buffers that a launch writes. */
  get written(): Tensor[] {
    const { outputs, overwrites } = this.#declared;
    return Object.keys(outputs).map((name) => this.buffers[overwrites?.[name] ?? name]);
  }

  /** The buffers that it must leave as they are. */
  get kept(): Tensor[] {
    const { written } = this;
    return Object.values(this.buffers).filter((buffer) => !written.includes(buffer));
  }

  /** The buffers of the outputs that overwrite no input. */
  get blank(): Tensor[] {
    return Object.keys(this.buffers).filter((name) => !(name in this.#declared.inputs))
      .map((name) => this.buffers[name]);
  }

  /** Gives the buffers back. */
  [Symbol.dispose](): void {
    this.#lent.dispose();
  }
}

/** Fills the sets' outputs with a byte: by default, one that no right answer leaves there. */
export function poison(gpu: Gpu, sets: readonly TensorSet[], byte: number = POISON): void {
  fillWords(gpu, sets.flatMap((set) => set.blank), byte * 0x01010101);
}
