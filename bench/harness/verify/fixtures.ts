import { type Gpu, toLayout } from "../../../kernels/runtime/mod.ts";
import { type AnyCase, bytesMoved, caseId } from "../../cases/case.ts";
import { InputMaker, sameBuffers } from "../../cases/host_inputs.ts";
import { mapValues } from "../../records.ts";
import { Fixture, type HostData } from "./fixture.ts";
import { BufferPool, bufferSizes } from "./tensor_set.ts";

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
  const { inputs, outputs, overwrites = {}, sampledRows, distinctRows, fixedInputs } = declared;
  const fills = Object.values(inputs).map(({ fill }) => fill);
  const layouts = [inputs, outputs].map((tensors) => mapValues(tensors, toLayout));
  const facts = [layouts, fills, overwrites, sampledRows, distinctRows, Boolean(fixedInputs)];
  return {
    description: caseId(declared) + JSON.stringify(facts),
    reference: declared.reference,
    fills: fills.map((fill) => typeof fill === "function" && fill),
    isSmall: bytesMoved({ ...declared, bytes: undefined }) <= SMALL_BYTES,
  };
}

/** The latest fixtures. Cases with the same id, reference and inputs share one. */
export class Fixtures implements Disposable {
  readonly pool: BufferPool;
  readonly #inputs: InputMaker;
  /** The most recently used first. */
  #held: Held[] = [];

  constructor(gpu: Gpu, seed: number, private readonly precomputed?: Precomputed) {
    this.pool = new BufferPool(gpu);
    this.#inputs = new InputMaker(seed);
  }

  /** The fixture of a case. Making a new one may drop others, but none that is `inUse`. */
  async of(declared: AnyCase, inUse: readonly Fixture[]): Promise<Fixture> {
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
      const data = await this.precomputed?.(declared) ??
        { buffers: this.#inputs.buffersOf(declared) };
      found = alike.find(({ fixture }) => sameBuffers(fixture.buffers, data.buffers));
      if (!found) this.#makeRoom(wanted.isSmall, inUse);
      found ??= { ...wanted, fixture: new Fixture(this.pool, declared, this.#inputs.seed, data) };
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
    const { gpu } = this.pool;
    this.pool[Symbol.dispose]();
    using trial = new DisposableStack();
    const allocations = Object.entries({ ...inputs, ...outputs })
      .filter(([name, { strides }]) => !strides && !(name in overwrites))
      .map(([, { shape, dtype }]) => trial.use(gpu.zeros(shape, dtype)).storage.allocation);
    for (const allocation of allocations) await gpu.context.errors.raise(allocation);
  }
}
