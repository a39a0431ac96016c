import {
  type Gpu,
  InputError,
  type Launch,
  type MatrixTypes,
  type Plan,
  UnsupportedError,
} from "../../kernels/runtime/mod.ts";
import { resultId } from "../results/ids.ts";
import { type Result, type Results, SCHEMA } from "../results/results.ts";
import { type AnyCase, caseId } from "../cases/case.ts";
import { timeEndToEnd } from "./time/end_to_end.ts";
import type { Fixture } from "./verify/fixture.ts";
import { Fixtures, type Precomputed } from "./verify/fixtures.ts";
import { Instruments } from "./time/instruments.ts";
import { unlessOutOfMemory } from "./time/memory.ts";
import { breathe } from "./verify/pause.ts";
import { canWriteInputs, matrixTypesOf } from "./plan_traits.ts";
import type { Measured, Sampler, SamplingEffort } from "./time/sampler.ts";
import { type CpuReport, runOnCpu } from "./verify/sanitizer/mod.ts";
import { type Rigour, type Verification, verify } from "./verify/verify.ts";
import { bytesMoved, type Workload } from "./time/workload.ts";
import { createWorkloads, type Entrant } from "./time/workloads.ts";

/** How a `Runner` verifies and times. */
export interface RunnerOptions extends Rigour {
  /** The seed of the inputs. Default 1. */
  seed?: number;
  /** Times without verifying; results are then `unchecked`. */
  skipVerify?: boolean;
  /** Reuses the same tensors, so that data which fits the cache stays there. */
  warm?: boolean;
  /** Takes exactly this many samples. */
  repeats?: number;
  /** Also times allocating, uploading, running and downloading. Default true. */
  endToEnd?: boolean;
  /** How much of each launch also runs on the CPU. By default `sample` if `thorough`, else `off`. */
  sanitize?: "sample" | "full" | "off";
  /** The invocation whose values the sanitizer traces. */
  print?: { workgroup: number; invocation: number };
  /** Supplies inputs and answers that were computed from the same seed on other threads. */
  precomputed?: Precomputed;
  /** Measures the rate of subgroup matrices. It is called once a timed shader has used them. */
  matrixRoof?(runner: Runner, types: MatrixTypes): Promise<number | undefined>;
}

/** One kernel of a race. */
export interface RaceEntry {
  declared: AnyCase;
  /** Its name among the case's variants. */
  variant: string;
  /** Replaces some of its launch parameters. */
  launch?: Launch;
}

/** A result, with any misses that its case excused. */
export type Outcome = Result & Pick<Verification, "excused" | "trace">;

type Timer = (sampler: Sampler, workloads: Workload[]) => Promise<Measured[]>;

/** Verifies and times cases: the one path that every command, test and benchmark takes. */
export class Runner implements Disposable {
  readonly gpu: Gpu;
  readonly #options: RunnerOptions;
  readonly #seed: number;
  readonly #fixtures: Fixtures;
  readonly #roofedTypes = new Set<MatrixTypes>();
  #instruments?: Instruments;

  /** To time anything, `gpu` must have been opened with `{ serial: true }`. */
  constructor(gpu: Gpu, options: RunnerOptions = {}) {
    this.gpu = gpu;
    this.#options = options;
    this.#seed = options.seed ?? 1;
    this.#fixtures = new Fixtures(gpu, this.#seed, options.precomputed);
  }

  /** Verifies one variant of a case. */
  async check(declared: AnyCase, variant: string, launch?: Launch): Promise<Outcome> {
    return (await this.#evaluate([{ declared, variant, launch }]))[0];
  }

  /** Verifies one variant of a case and, unless it is wrong, times it. */
  async bench(
    declared: AnyCase,
    variant: string,
    launch?: Launch,
    effort?: Pick<SamplingEffort, "brief">,
  ): Promise<Outcome> {
    return (await this.race([{ declared, variant, launch }], effort))[0];
  }

  /** Verifies each, then times the right ones with their samples interleaved: drift cancels. */
  race(entries: readonly RaceEntry[], effort?: Pick<SamplingEffort, "brief">): Promise<Outcome[]> {
    const { repeats } = this.#options;
    return this.#evaluate(entries, (sampler, all) => sampler.race(all, { ...effort, repeats }));
  }

  /** Verifies, then runs a fixed number of labelled passes for an outside profiler. */
  async profile(declared: AnyCase, variant: string, launch?: Launch): Promise<Outcome> {
    const entries = [{ declared, variant, launch }];
    return (await this.#evaluate(entries, async (sampler, [it]) => [await sampler.profile(it)]))[0];
  }

  /**
   * Verifies, then binds the variant for another timer to launch, over at most `mostSets` sets of
   * tensors. `owner` takes its buffers. The workload lasts until the runner's next step.
   */
  async prepare(
    declared: AnyCase,
    variant: string,
    owner: DisposableStack,
    mostSets?: number,
  ): Promise<{ verification: Verification; workload?: Workload }> {
    const entry = { declared, variant };
    const plan = owner.use(planOf(this.gpu, entry));
    const fixture = await this.#fixtureFor(entry, plan, []);
    const { verification, entrant } = await this.#verify(entry, plan, fixture);
    if (verification.status === "fail") return { verification };
    const instruments = await this.instruments();
    const setting = { ...this.#options, mostSets };
    const [workload] = await createWorkloads(
      this.#fixtures.pool,
      instruments,
      [entrant],
      setting,
      owner,
    );
    // Single passes between waits would let the GPU's clock fall.
    const preparation = [...instruments.booster?.burst() ?? [], ...workload.preparation];
    return { verification, workload: { ...workload, preparation } };
  }

  /** @internal The clock, the sampler and the roofs, which are set up at the first call. */
  async instruments(): Promise<Instruments> {
    return this.#instruments ??= await Instruments.open(this.gpu, this.#options.signal);
  }

  /** A saved run of `results`, with this runner's device, seed and roofs. */
  document(command: string, results: Result[]): Results {
    return {
      schema: SCHEMA,
      command,
      created: new Date().toISOString(),
      device: this.gpu.info,
      seed: this.#seed,
      roofs: this.#instruments?.roofs,
      results,
    };
  }

  /** Frees what verifying and timing allocated. The `Gpu` stays open. */
  [Symbol.dispose](): void {
    this.#fixtures[Symbol.dispose]();
    this.#instruments?.[Symbol.dispose]();
  }

  /** If memory runs out, frees all that earlier cases left on the GPU, and tries once more. */
  async #evaluate(entries: readonly RaceEntry[], time?: Timer): Promise<Outcome[]> {
    const attempt = (): Promise<Outcome[]> => this.#attempt(entries, time);
    for (let isLast = false;; isLast = true) {
      const outcomes = await unlessOutOfMemory(this.gpu, attempt);
      if (!(outcomes instanceof Error)) return outcomes;
      this.#fixtures[Symbol.dispose]();
      this.#instruments?.dropEvictor();
      if (isLast) throw outcomes;
    }
  }

  async #attempt(entries: readonly RaceEntry[], time?: Timer): Promise<Outcome[]> {
    using owner = new DisposableStack();
    const outcomes: Outcome[] = [];
    const timed = new Map<Entrant, Outcome>();
    const meanwhile = time && ((): Promise<Instruments> => this.instruments());
    for (const entry of entries) {
      const identity = { id: idOf(entry), group: entry.declared.group };
      let plan: Plan;
      try {
        plan = owner.use(planOf(this.gpu, entry));
      } catch (error) {
        if (!(error instanceof UnsupportedError)) throw error;
        outcomes.push({ ...identity, status: "bypassed", reason: error.message });
        continue;
      }
      const inUse = [...timed.keys()].map(({ fixture }) => fixture);
      const shared = await this.#fixtureFor(entry, plan, inUse, meanwhile);
      // A kernel that spoilt shared inputs during a race would make its rivals wrong.
      const fixture = entries.length > 1 && canWriteInputs(plan)
        ? owner.use(shared.twin())
        : shared;
      const { verification, entrant } = await this.#verify(entry, plan, fixture);
      const outcome: Outcome = {
        ...identity,
        ...verification,
        kernel: plan.kernel,
        launch: plan.tunable?.launch,
        dispatches: plan.launches,
        scratchBytes: plan.scratchBytes,
      };
      outcomes.push(outcome);
      if (outcome.status !== "fail" && plan.launches.length > 0) timed.set(entrant, outcome);
    }
    if (time && timed.size > 0) await this.#time(timed, time);
    return outcomes;
  }

  /** No inputs are drawn for a plan that does not compile. */
  async #fixtureFor(
    { declared }: RaceEntry,
    plan: Plan,
    inUse: readonly Fixture[],
    meanwhile?: () => Promise<unknown>,
  ): Promise<Fixture> {
    await breathe(this.#options.signal);
    await plan.ready();
    return await this.#fixtures.of(declared, inUse, meanwhile);
  }

  async #verify(
    entry: RaceEntry,
    plan: Plan,
    fixture: Fixture,
  ): Promise<{ verification: Verification; entrant: Entrant }> {
    const { gpu } = this;
    const { declared } = entry;
    await breathe(this.#options.signal);
    const entrant = {
      declared,
      fixture,
      plan,
      replan: () => planOf(gpu, entry),
      label: idOf(entry),
    };
    if (this.#options.skipVerify) return { verification: { status: "unchecked" }, entrant };
    const cpu = await this.#runOnCpu(entrant);
    if (cpu?.hangs) return { verification: cpu.conclude({ status: "fail" }, false), entrant };
    const { verification, isFirstRunWrong, print } = await verify(
      entrant,
      this.#options,
      () => this.#instruments?.booster?.tideOver(),
    );
    return {
      verification: cpu?.conclude(verification, isFirstRunWrong) ?? verification,
      entrant: { ...entrant, print },
    };
  }

  async #runOnCpu({ declared, plan, fixture }: Entrant): Promise<CpuReport | undefined> {
    const { thorough, sanitize = thorough ? "sample" : "off" } = this.#options;
    if (declared.sanitize === false || sanitize === "off" && !thorough) return undefined;
    const [{ gpu }, { buffers }, expectation] = [this, fixture, await fixture.expectation()];
    const options = { ...this.#options, sanitize, seed: this.#seed };
    return await runOnCpu({ gpu, declared, plan, buffers, expectation, options });
  }

  /** Adds the times to the outcomes, or makes them failures if a timed launch is wrong. */
  async #time(timed: ReadonlyMap<Entrant, Outcome>, time: Timer): Promise<void> {
    // The roofs may need the room that the fixtures take.
    if (!this.#instruments) this.#fixtures[Symbol.dispose]();
    const instruments = await this.instruments();
    const entrants = [...timed.keys()];
    let times: Measured[];
    {
      using owner = new DisposableStack();
      const workloads = await createWorkloads(
        this.#fixtures.pool,
        instruments,
        entrants,
        this.#options,
        owner,
      );
      times = await time(instruments.sampler, workloads);
    }
    for (const [index, [entrant, outcome]] of [...timed].entries()) {
      const measured = times[index];
      if ("fault" in measured) {
        Object.assign(outcome, { status: "fail", reason: measured.fault });
        delete outcome.error;
        continue;
      }
      const work = { bytes: bytesMoved(entrant.declared), flops: entrant.declared.flops ?? 0 };
      Object.assign(outcome, work, measured);
      if (this.#options.endToEnd === false) continue;
      outcome.endToEndNs = await timeEndToEnd(this.#fixtures, entrant, this.#options.signal);
    }
    for (const [{ plan }, outcome] of timed) {
      const types = outcome.status === "fail" ? undefined : matrixTypesOf(plan);
      if (!types) continue;
      outcome.matrices = true;
      await this.#measureMatrixRoof(instruments, types);
    }
  }

  /** Where a run uses several kinds of matrices, the fastest is the roof. */
  async #measureMatrixRoof({ roofs }: Instruments, types: MatrixTypes): Promise<void> {
    if (!roofs || this.#roofedTypes.has(types)) return;
    this.#roofedTypes.add(types);
    const rate = await this.#options.matrixRoof?.(this, types);
    if (rate) roofs.matrixFlopsPerSecond = Math.max(rate, roofs.matrixFlopsPerSecond ?? 0);
  }
}

function idOf({ declared, variant }: RaceEntry): string {
  return resultId(caseId(declared), variant);
}

function planOf(gpu: Gpu, { declared, variant, launch }: RaceEntry): Plan {
  if (Object.hasOwn(declared.variants, variant)) return declared.variants[variant](gpu, launch);
  const known = Object.keys(declared.variants).join(", ");
  throw new InputError(`${caseId(declared)} has no variant "${variant}"; it has ${known}`);
}
