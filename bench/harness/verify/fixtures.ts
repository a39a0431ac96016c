import type { Gpu } from "../../../kernels/runtime/mod.ts";
import { toLayout } from "../../../kernels/runtime/tensor/layout.ts";
import { BufferPool } from "./buffer_pool.ts";
import { type AnyCase, bytesMoved, caseId } from "../../cases/case.ts";
import { Fixture, type HostData } from "./fixture.ts";
import { InputMaker, sameBits } from "../../cases/host_inputs.ts";
import { bufferSizes } from "./tensor_set.ts";

/** Besides those in use, one large fixture is kept, and a few small ones. */
const SMALL_BYTES = 16 * 2 ** 20;
const MOST_SMALL = 4;

/** Drawing the inputs of a larger case takes seconds. */
const DOUBTFUL_BYTES = 256 * 2 ** 20;

/** Gives a case's inputs and answers if they were computed elsewhere, such as on other threads. */
export type Precomputed = (declared: AnyCase) => Promise<HostData | undefined>;

interface Held {
  fixture: Fixture;
  description: string;
  reference: unknown;
  fills: unknown[];
  isSmall: boolean;
}

/** Defaults are filled in, so that it makes no difference whether a case spells them out. */
function describe(declared: AnyCase): Omit<Held, "fixture"> {
  const { inputs, outputs, overwrites = {}, sampledRows, distinctRows, fixedInputs, reference } =
    declared;
  const tensors = [
    Object.entries(inputs).map(([name, input]) => [name, toLayout(input, name), input.fill]),
    Object.entries(outputs).map(([name, output]) => [name, toLayout(output, name)]),
  ];
  const facts = [
    caseId(declared),
    tensors,
    overwrites,
    [sampledRows, distinctRows],
    Boolean(fixedInputs),
  ];
  return {
    description: JSON.stringify(facts),
    reference,
    fills: Object.values(inputs).map(({ fill }) => typeof fill === "function" && fill),
    isSmall: bytesMoved({ ...declared, bytes: undefined }) <= SMALL_BYTES,
  };
}

/** The latest fixtures. Cases with the same id, reference and inputs share one. */
export class Fixtures implements Disposable {
  readonly pool: BufferPool;
  readonly #gpu: Gpu;
  readonly #seed: number;
  readonly #inputs: InputMaker;
  readonly #precomputed?: Precomputed;
  /** The most recently used first. */
  #held: Held[] = [];

  constructor(gpu: Gpu, seed: number, precomputed?: Precomputed) {
    this.#gpu = gpu;
    this.pool = new BufferPool(gpu);
    this.#seed = seed;
    this.#inputs = new InputMaker(seed);
    this.#precomputed = precomputed;
  }

  /** The fixture of a case. Making a new one may drop others, but none that is `inUse`. */
  async of(
    declared: AnyCase,
    inUse: readonly Fixture[],
  ): Promise<Fixture> {
    const wanted = describe(declared);
    const alike = this.#held.filter(({ description, reference }) =>
      description === wanted.description && reference === wanted.reference
    );
    let found = alike.find(({ fills }) => fills.every((fill, at) => fill === wanted.fills[at]));
    if (!found) {
      if (alike.length === 0) {
        this.#makeRoom(wanted.isSmall, inUse);
        if (bytesMoved(declared) > DOUBTFUL_BYTES) await this.#assertAllocatable(declared);
      }
      const data = await this.#precomputed?.(declared) ??
        { buffers: this.#inputs.buffersOf(declared) };
      found = alike.find(({ fixture: { buffers } }) =>
        Object.keys(buffers).every((name) => sameBits(buffers[name], data.buffers[name]))
      );
      if (!found) this.#makeRoom(wanted.isSmall, inUse);
      found ??= { ...wanted, fixture: new Fixture(this.pool, declared, this.#seed, data) };
    }
    this.pool.keepOnly(bufferSizes(declared, found.fixture.buffers));
    this.#held = [found, ...this.#held.filter((it) => it !== found)];
    return found.fixture;
  }

  /** Frees the GPU's memory. Fixtures upload again when they are next used. */
  [Symbol.dispose](): void {
    for (const { fixture } of this.#held) fixture[Symbol.dispose]();
    this.pool[Symbol.dispose]();
  }

  #makeRoom(isSmall: boolean, inUse: readonly Fixture[]): void {
    const dropped = this.#held.filter((it) => it.isSmall === isSmall && !inUse.includes(it.fixture))
      .slice(isSmall ? MOST_SMALL - 1 : 0);
    for (const { fixture } of dropped) fixture[Symbol.dispose]();
    this.#held = this.#held.filter((it) => !dropped.includes(it));
  }

  /** Fails quickly on a case too large for the device, before the host spends minutes on it. */
  async #assertAllocatable({ inputs, outputs, overwrites = {} }: AnyCase): Promise<void> {
    this.pool[Symbol.dispose]();
    using trial = new DisposableStack();
    const allocations = Object.entries({ ...inputs, ...outputs })
      .filter(([name, { strides }]) => !strides && !(name in overwrites))
      .map(([, { shape, dtype }]) => trial.use(this.#gpu.zeros(shape, dtype)).storage.allocation);
    for (const allocation of allocations) await this.#gpu.context.errors.raise(allocation);
  }
}
