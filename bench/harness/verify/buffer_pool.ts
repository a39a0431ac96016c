import type { Gpu, Tensor } from "../../../kernels/runtime/mod.ts";

/** Buffers that are kept for the next case: a driver can take 50 ms to allocate a large one. */
export class BufferPool implements Disposable {
  readonly gpu: Gpu;
  #spares = new Map<number, Tensor<"u8">[]>();

  constructor(gpu: Gpu) {
    this.gpu = gpu;
  }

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
