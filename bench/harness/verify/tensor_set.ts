import {
  byteSpan,
  copy,
  type Gpu,
  type HostArray,
  type LayoutInit,
  roundUp,
  sizeOf,
  Tensor,
  toLayout,
} from "../../../kernels/runtime/mod.ts";
import type { AnyCase } from "../../cases/case.ts";
import type { HostBuffers } from "../../cases/host_inputs.ts";
import { POISON } from "./judge.ts";
import { fillWords } from "./words.ts";

/** Buffers that are kept for the next case: a driver can take 50 ms to allocate a large one. */
export class BufferPool implements Disposable {
  readonly #spares = new Map<number, Tensor<"u8">[]>();

  constructor(readonly gpu: Gpu) {}

  /** A buffer with any contents, until `owner` is disposed of. */
  lend(bytes: number, owner: DisposableStack): Tensor<"u8"> {
    const spares = this.#spares.get(bytes) ?? [];
    this.#spares.set(bytes, spares);
    const buffer = spares.pop() ?? this.gpu.zeros([bytes], "u8");
    owner.defer(() =>
      this.#spares.get(bytes) === spares ? void spares.push(buffer) : buffer.dispose()
    );
    return buffer;
  }

  /** Frees the buffers of all other sizes, the lent ones when they come back. */
  keepOnly(sizes: readonly number[]): void {
    for (const [bytes, spares] of this.#spares) {
      if (sizes.includes(bytes)) continue;
      for (const buffer of spares) buffer.dispose();
      this.#spares.delete(bytes);
    }
  }

  /** Frees them all, as it must once one could not be allocated. The pool stays usable. */
  [Symbol.dispose](): void {
    this.keepOnly([]);
  }
}

/** The bytes of the buffer behind an output that overwrites no input. */
function outputBytes(output: LayoutInit): number {
  return roundUp(byteSpan(toLayout(output)).end, 4);
}

/** The bytes in each of a case's buffers. */
export function bufferSizes({ outputs }: AnyCase, host: HostBuffers): number[] {
  const ofInputs = Object.values(host).map((it) => it.byteLength);
  return [...ofInputs, ...Object.values(outputs).map(outputBytes)];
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

  /** `inputs` are uploaded, or copied if they are on the GPU. The outputs may hold anything. */
  constructor(pool: BufferPool, declared: AnyCase, inputs: Record<string, HostArray | Tensor>) {
    using lent = new DisposableStack();
    this.#pool = pool;
    this.#declared = declared;
    for (const [name, input] of Object.entries(declared.inputs)) {
      const [{ dtype }, source] = [input, inputs[name]];
      const length = source instanceof Tensor ? source.numel : source.length;
      const buffer = pool.lend(length * sizeOf(dtype), lent).view({ dtype, shape: [length] });
      if (source instanceof Tensor) copy(source, { out: buffer });
      else buffer.write(source);
      this.buffers[name] = buffer;
      this.tensors[name] = buffer.view(input);
    }
    for (const [name, output] of Object.entries(declared.outputs)) {
      const owner = declared.overwrites?.[name] ?? name;
      this.buffers[owner] ??= pool.lend(outputBytes(output), lent);
      this.tensors[name] = this.buffers[owner].view(output);
    }
    this.#lent = lent.move();
  }

  /** Another set with the same inputs. */
  clone(): TensorSet {
    return new TensorSet(this.#pool, this.#declared, this.buffers);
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
