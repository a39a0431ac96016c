import type { HostArray, Plan } from "../../../kernels/runtime/mod.ts";
import type { BufferPool } from "./buffer_pool.ts";
import type { Answers, AnyCase } from "../../cases/case.ts";
import { type Expectation, expectationOf } from "./expectation.ts";
import type { Assessment } from "./faults.ts";
import { decoyBuffers, type HostBuffers, otherBuffers } from "../../cases/host_inputs.ts";
import { poison, TensorSet } from "./tensor_set.ts";
import { fingerprints } from "./words.ts";

/** A judgement, with the outputs themselves where further runs are to be compared with them. */
export interface Judged extends Assessment {
  /** Each output, or none. */
  results: HostArray[];
}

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
  readonly #pool: BufferPool;
  readonly #declared: AnyCase;
  readonly #seed: number;
  readonly #answers?: Answers;
  #expectation?: Expectation;
  /** The fixture whose answers a copy takes. */
  #original?: Fixture;
  #uploaded?: {
    set: TensorSet;
    inputFingerprint: string;
    isOverwritten: boolean;
    isIntact: boolean;
  };
  #companions?: { other?: Fixture; decoy?: Fixture };
  /** Judgements by fingerprint, and the terms on which they were made. */
  #judged?: { tolerances: string; excuse: unknown; byFingerprint: Map<string, Judged> };

  /** Nothing is uploaded or computed until it is needed. */
  constructor(pool: BufferPool, declared: AnyCase, seed: number, { buffers, answers }: HostData) {
    this.#pool = pool;
    this.#declared = declared;
    this.#seed = seed;
    this.buffers = buffers;
    this.#answers = answers;
  }

  /** The tensors, once `restore` has put them on the GPU. */
  get set(): TensorSet {
    return this.#uploaded!.set;
  }

  /** The same case on new inputs, if its inputs follow the seed. */
  get other(): Fixture | undefined {
    return this.#makeCompanions().other;
  }

  /** `other`, or else altered inputs with no answers, run only to overwrite what a plan kept. */
  get decoy(): Fixture | undefined {
    return this.#makeCompanions().decoy;
  }

  /** The answers, computed once. */
  async expectation(): Promise<Expectation> {
    if (this.#original) return await this.#original.expectation();
    return this.#expectation ??= await expectationOf(
      this.#declared,
      this.buffers,
      this.#seed,
      this.#answers,
    );
  }

  /** The same inputs and answers, in buffers of their own. The caller disposes of it. */
  copy(): Fixture {
    const copy = new Fixture(this.#pool, this.#declared, this.#seed, { buffers: this.buffers });
    copy.#original = this;
    return copy;
  }

  /** Makes `set` hold the inputs, even if an earlier kernel wrote over them. */
  async restore(): Promise<void> {
    const fingerprintOf = async (set: TensorSet): Promise<string> =>
      (await fingerprints(this.#pool.gpu, [set.kept]))[0];
    const known = this.#uploaded;
    if (known && (known.isIntact ||= await fingerprintOf(known.set) === known.inputFingerprint)) {
      return this.#restoreOverwritten();
    }
    this.#release();
    using owner = new DisposableStack();
    const set = owner.use(TensorSet.upload(this.#pool, this.#declared, this.buffers));
    this.#uploaded = {
      set,
      inputFingerprint: await fingerprintOf(set),
      isOverwritten: false,
      isIntact: true,
    };
    owner.move();
  }

  /** Runs a plan once over outputs that are filled with a byte, and fingerprints them. */
  async launch(plan: Plan, fill?: number): Promise<{ fingerprint: string; changedInput: boolean }> {
    const { set, inputFingerprint } = this.#uploaded!;
    this.#restoreOverwritten();
    poison(this.#pool.gpu, [set], fill);
    plan.run(set.tensors);
    Object.assign(this.#uploaded!, { isOverwritten: true, isIntact: false });
    const [fingerprint, inputs] = await fingerprints(this.#pool.gpu, [set.written, set.kept]);
    this.#uploaded!.isIntact = inputs === inputFingerprint;
    return { fingerprint, changedInput: inputs !== inputFingerprint };
  }

  /** `set`, for launches that are not watched. The next `restore` checks its inputs. */
  lend(): TensorSet {
    this.#uploaded!.isIntact = false;
    return this.set;
  }

  /** How outputs with this fingerprint were judged, if that was by the same tolerances. */
  recall(declared: AnyCase, fingerprint: string): Judged | undefined {
    const [tolerances, { excuse }] = [JSON.stringify(declared.outputs), declared];
    if (this.#judged?.tolerances !== tolerances || this.#judged.excuse !== excuse) {
      this.#judged = { tolerances, excuse, byFingerprint: new Map() };
    }
    return this.#judged.byFingerprint.get(fingerprint);
  }

  /** Keeps a judgement for `recall`. Of those that hold their outputs, only the latest stays. */
  remember(declared: AnyCase, fingerprint: string, judged: Judged): void {
    this.recall(declared, fingerprint);
    if (judged.results.length > 0) this.#judged!.byFingerprint.clear();
    this.#judged!.byFingerprint.set(fingerprint, judged);
  }

  /** Gives its buffers back. The fixture stays usable, and uploads again. */
  [Symbol.dispose](): void {
    this.#release();
    for (const companion of Object.values(this.#companions ?? {})) companion?.[Symbol.dispose]();
  }

  #release(): void {
    this.#uploaded?.set[Symbol.dispose]();
    this.#uploaded = undefined;
  }

  #restoreOverwritten(): void {
    if (this.#uploaded!.isOverwritten) this.set.restore(this.buffers);
    this.#uploaded!.isOverwritten = false;
  }

  #makeCompanions(): { other?: Fixture; decoy?: Fixture } {
    const declared = this.#declared;
    if (this.#companions || declared.fixedInputs) return this.#companions ?? {};
    const fixtureOf = (buffers?: HostBuffers): Fixture | undefined =>
      buffers && new Fixture(this.#pool, declared, this.#seed, { buffers });
    const other = fixtureOf(otherBuffers(declared, this.buffers, this.#seed));
    const decoy = other ? undefined : fixtureOf(decoyBuffers(declared, this.buffers));
    return this.#companions = { other, decoy };
  }
}
