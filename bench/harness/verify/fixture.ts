import type { Gpu, Plan } from "../../../kernels/runtime/mod.ts";
import type { Answers, AnyCase } from "../../cases/case.ts";
import { decoyBuffers, type HostBuffers, otherBuffers } from "../../cases/host_inputs.ts";
import { type Expectation, expectationOf } from "./expectation.ts";
import type { Assessment } from "./faults.ts";
import { type BufferPool, poison, TensorSet } from "./tensor_set.ts";
import { fingerprints } from "./words.ts";

/** A case's inputs and answers. */
export interface HostData {
  /** The contents of the inputs' buffers. */
  buffers: HostBuffers;
  /** The answers, if they have been computed already. */
  answers?: Answers;
}

/** One draw of a case's inputs, on the host and on the GPU, which serves all its kernels. */
export class Fixture implements Disposable {
  /** The contents of the inputs' buffers. */
  readonly buffers: HostBuffers;
  /** Gives the answers, which are computed once. */
  expectation: () => Promise<Expectation>;
  /** How outputs were judged, by their fingerprint and tolerances. */
  readonly judged = new Map<string, Assessment & Pick<AnyCase, "excuse">>();
  #set?: TensorSet;
  #inputFingerprint?: string;
  /** Whether a launch may have written over the inputs: those it is allowed to, and the others. */
  #isOverwritten = false;
  #isInDoubt = false;
  #companions?: { other?: Fixture; decoy?: Fixture };

  /** Nothing is uploaded or computed until it is needed. */
  constructor(
    readonly pool: BufferPool,
    private readonly declared: AnyCase,
    private readonly seed: number,
    { buffers, answers }: HostData,
  ) {
    let known: Expectation | undefined;
    this.buffers = buffers;
    this.expectation = async () => known ??= await expectationOf(declared, buffers, seed, answers);
  }

  get gpu(): Gpu {
    return this.pool.gpu;
  }

  /** The tensors, once `restore` has put them on the GPU. */
  get set(): TensorSet {
    return this.#set!;
  }

  /**
   * The same case on `other` inputs, if they follow the seed. Otherwise a `decoy`: altered inputs
   * with no answers, which are run only to overwrite what a plan kept.
   */
  companions(): { other?: Fixture; decoy?: Fixture } {
    const { declared, buffers, seed } = this;
    if (this.#companions || declared.fixedInputs) return this.#companions ?? {};
    const other = otherBuffers(declared, buffers, seed);
    if (other) return this.#companions = { other: this.#on(other) };
    const decoy = decoyBuffers(declared, buffers);
    return this.#companions = { decoy: decoy && this.#on(decoy) };
  }

  /** The same inputs and answers, in buffers of their own. The caller disposes of it. */
  copy(): Fixture {
    return Object.assign(this.#on(this.buffers), { expectation: this.expectation });
  }

  /** Makes `set` hold the inputs, even if an earlier kernel wrote over them. */
  async restore(): Promise<void> {
    if (this.#set && this.#isInDoubt) {
      const [inputs] = await fingerprints(this.gpu, [this.#set.kept]);
      if (inputs !== this.#inputFingerprint) this.#release();
    }
    if (!this.#set) {
      using owner = new DisposableStack();
      const set = owner.use(new TensorSet(this.pool, this.declared, this.buffers));
      [this.#inputFingerprint] = await fingerprints(this.gpu, [set.kept]);
      this.#set = set;
      owner.move();
    } else if (this.#isOverwritten) this.#set.restore(this.buffers);
    this.#isOverwritten = this.#isInDoubt = false;
  }

  /** Runs a plan once over outputs that are filled with a byte, and fingerprints them. */
  async launch(plan: Plan, fill?: number): Promise<{ fingerprint: string; changedInput: boolean }> {
    await this.restore();
    const { gpu, set } = this;
    poison(gpu, [set], fill);
    plan.run(set.tensors);
    this.#isOverwritten = this.#isInDoubt = true;
    const [fingerprint, inputs] = await fingerprints(gpu, [set.written, set.kept]);
    this.#isInDoubt = inputs !== this.#inputFingerprint;
    return { fingerprint, changedInput: this.#isInDoubt };
  }

  /** `set`, for launches that are not watched. The next `restore` checks its inputs. */
  lend(): TensorSet {
    this.#isInDoubt = true;
    return this.set;
  }

  /** Gives its buffers back. The fixture stays usable, and uploads again. */
  [Symbol.dispose](): void {
    this.#release();
    for (const companion of Object.values(this.#companions ?? {})) companion?.[Symbol.dispose]();
  }

  #on(buffers: HostBuffers): Fixture {
    return new Fixture(this.pool, this.declared, this.seed, { buffers });
  }

  #release(): void {
    this.#set?.[Symbol.dispose]();
    this.#set = undefined;
  }
}
