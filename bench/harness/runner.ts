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
import { type AnyCase, bytesMoved, caseId, type Kernel } from "../cases/case.ts";
import { addExplanation, addTopNote } from "./explain.ts";
import { canWriteInputs, matrixTypesOf } from "./plan_traits.ts";
import { timeEndToEnd } from "./time/end_to_end.ts";
import { Instruments } from "./time/instruments.ts";
import { unlessOutOfMemory } from "./time/memory.ts";
import type { Measured, SamplingEffort, TimeSampler } from "./time/sampler.ts";
import type { Workload } from "./time/workload.ts";
import { createWorkloads } from "./time/workloads.ts";
import { examine, hardFindings, verdictOn, type VerifyOptions } from "./verdict.ts";
import type { Fixture } from "./verify/fixture.ts";
import { Fixtures, type Precomputed } from "./verify/fixtures.ts";
import { letEventsRun } from "./verify/pause.ts";
import type { PlannedKernel } from "./verify/verify.ts";

/** How a `Runner` verifies and times. */
export interface RunnerOptions extends VerifyOptions {
  /** Times without verifying; results are then `unchecked`. */
  skipVerify?: boolean;
  /** Reuses the same tensors, so that data which fits the cache stays there. */
  warm?: boolean;
  /** Takes exactly this many samples. */
  repeats?: number;
  /** Also times allocating, uploading, running and downloading. Default true. */
  endToEnd?: boolean;
  /** Without `explain`, gives a large kernel that is far below its roof its top note. */
  topNote?: boolean;
  /** Supplies inputs and answers that were computed from the same seed on other threads. */
  precomputed?: Precomputed;
  /** Measures the rate of subgroup matrices. It is called once a timed shader has used them. */
  matrixRoof?(runner: Runner, types: MatrixTypes): Promise<number | undefined>;
}

type Timer = (sampler: TimeSampler, workloads: Workload[]) => Promise<Measured[]>;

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
  async check(declared: AnyCase, variant: string, launch?: Launch): Promise<Result> {
    return (await this.#evaluate([{ declared, variant, launch }]))[0];
  }

  /** Verifies one variant of a case and, unless it is wrong, times it. */
  async bench(
    declared: AnyCase,
    variant: string,
    launch?: Launch,
    effort?: Pick<SamplingEffort, "brief">,
  ): Promise<Result> {
    return (await this.race([{ declared, variant, launch }], effort))[0];
  }

  /** Verifies each, then times the right ones with their samples interleaved: drift cancels. */
  race(
    kernels: readonly Omit<Kernel, "id">[],
    effort?: Pick<SamplingEffort, "brief">,
  ): Promise<Result[]> {
    const { repeats } = this.#options;
    return this.#evaluate(kernels, (sampler, all) => sampler.race(all, { ...effort, repeats }));
  }

  /** Verifies, then runs a fixed number of labelled passes for an outside profiler. */
  async profile(declared: AnyCase, variant: string, launch?: Launch): Promise<Result> {
    const kernels = [{ declared, variant, launch }];
    return (await this.#evaluate(kernels, async (sampler, [it]) => [await sampler.profile(it)]))[0];
  }

  /**
   * @internal Verifies, then binds a kernel for another timer to launch, over at most `mostSets` sets of
   * tensors. `owner` takes its buffers. The workload lasts until the runner's next step.
   */
  async prepare(
    kernel: Kernel,
    owner: DisposableStack,
    mostSets?: number,
  ): Promise<{ result: Result; workload?: Workload }> {
    const planned = await this.#withTensors(kernel, owner.use(planOf(this.gpu, kernel)), []);
    const result = await this.#verify(planned, [planned.fixture]);
    if (result.status === "fail") return { result };
    const instruments = await this.instruments();
    const [{ pool }, setup] = [this.#fixtures, { ...this.#options, mostSets }];
    const [workload] = await createWorkloads(pool, instruments, [planned], setup, owner);
    // Single passes between waits would let the GPU's clock fall.
    const preparation = [...instruments.booster?.burst() ?? [], ...workload.preparation];
    return { result, workload: { ...workload, preparation } };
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
  async #evaluate(given: readonly Omit<Kernel, "id">[], time?: Timer): Promise<Result[]> {
    const kernels = given.map((it) => ({ id: resultId(caseId(it.declared), it.variant), ...it }));
    const attempt = (): Promise<Result[]> => this.#attempt(kernels, time);
    for (let isLast = false;; isLast = true) {
      const results = await unlessOutOfMemory(this.gpu, attempt);
      if (!(results instanceof Error)) return results;
      this.#fixtures[Symbol.dispose]();
      this.#instruments?.dropEvictor();
      if (isLast) throw results;
    }
  }

  async #attempt(kernels: readonly Kernel[], time?: Timer): Promise<Result[]> {
    using owner = new DisposableStack();
    const results: Result[] = [];
    const inUse: Fixture[] = [];
    const verified = new Map<PlannedKernel, Result>();
    const timed = new Map<PlannedKernel, Result>();
    for (const kernel of kernels) {
      const { id, declared: { group }, launch } = kernel;
      let plan: Plan;
      try {
        plan = owner.use(planOf(this.gpu, kernel));
      } catch (error) {
        if (!(error instanceof (launch ? InputError : UnsupportedError))) throw error;
        results.push({ id, group, status: "bypassed", reason: error.message, launch });
        continue;
      }
      const planned = await this.#withTensors(kernel, plan, inUse);
      inUse.push(planned.fixture);
      // A kernel that spoilt shared inputs during a race would make its rivals wrong.
      if (kernels.length > 1 && canWriteInputs(plan)) {
        planned.fixture = owner.use(planned.fixture.copy());
      }
      const result = await this.#verify(planned, inUse);
      results.push(result);
      verified.set(planned, result);
      if (result.status !== "fail" && plan.launches.length > 0) timed.set(planned, result);
    }
    if (time && timed.size > 0) await this.#time(timed, time);
    for (const [kernel, result] of verified) await this.#explain(kernel, result);
    return results;
  }

  async #explain(kernel: PlannedKernel, result: Result): Promise<void> {
    const [options, device] = [this.#options, this.document("", [])];
    if (options.explain) await addExplanation(result, kernel, device, options);
    else if (options.topNote) await addTopNote(result, kernel, device, options);
  }

  /** No inputs are drawn for a plan that does not compile. */
  async #withTensors(
    kernel: Kernel,
    plan: Plan,
    inUse: readonly Fixture[],
  ): Promise<PlannedKernel> {
    await letEventsRun(this.#options.signal);
    await plan.ready();
    const fixture = await this.#fixtures.of(kernel.declared, inUse);
    await letEventsRun(this.#options.signal);
    return { ...kernel, plan, fixture, replan: () => planOf(this.gpu, kernel) };
  }

  async #verdict(kernel: PlannedKernel, inUse: readonly Fixture[]): Promise<Omit<Result, "id">> {
    const [{ gpu }, options] = [this, this.#options];
    if (options.skipVerify) return { status: "unchecked" };
    const evidence = await examine(
      gpu,
      kernel,
      options,
      () => this.#instruments?.booster?.startBurst(),
    );
    if (verdictOn(evidence, {}).status === "pass") {
      const found = await hardFindings(gpu, kernel, evidence.findings, options, (declared) => {
        const hard = { ...kernel, declared };
        return this.#withTensors(hard, planOf(gpu, hard), inUse);
      });
      evidence.findings.push(...found);
    }
    return verdictOn(evidence, options);
  }

  async #verify(kernel: PlannedKernel, inUse: readonly Fixture[]): Promise<Result> {
    const { id, declared, plan, launch } = kernel;
    return {
      id,
      group: declared.group,
      ...await this.#verdict(kernel, inUse),
      kernel: plan.kernel,
      launch: plan.tunable?.launch ?? launch,
      dispatches: plan.launches,
      scratchBytes: plan.scratchBytes,
    };
  }

  /** Adds the times to the results, or makes them failures if a timed launch is wrong. */
  async #time(timed: ReadonlyMap<PlannedKernel, Result>, time: Timer): Promise<void> {
    // The roofs may need the room that the fixtures take.
    if (!this.#instruments) this.#fixtures[Symbol.dispose]();
    const instruments = await this.instruments();
    const kernels = [...timed.keys()];
    let times: Measured[];
    {
      using owner = new DisposableStack();
      const workloads = await createWorkloads(
        this.#fixtures.pool,
        instruments,
        kernels,
        this.#options,
        owner,
      );
      times = await time(instruments.sampler, workloads);
    }
    for (const [index, [kernel, result]] of [...timed].entries()) {
      const measured = times[index];
      if ("fault" in measured) {
        Object.assign(result, { status: "fail", reason: measured.fault });
        delete result.error;
        continue;
      }
      const work = { bytes: bytesMoved(kernel.declared), flops: kernel.declared.flops ?? 0 };
      Object.assign(result, work, measured);
      if (this.#options.endToEnd === false) continue;
      result.endToEndNs = await timeEndToEnd(this.#fixtures, kernel, this.#options.signal);
    }
    for (const [{ plan }, result] of timed) {
      const types = result.status === "fail" ? undefined : matrixTypesOf(plan);
      if (!types) continue;
      result.matrices = true;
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

function planOf(gpu: Gpu, { declared, variant, launch }: Kernel): Plan {
  if (Object.hasOwn(declared.variants, variant)) return declared.variants[variant](gpu, launch);
  const known = Object.keys(declared.variants).join(", ");
  throw new InputError(`${caseId(declared)} has no variant "${variant}"; it has ${known}`);
}
