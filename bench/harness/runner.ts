import {
  type Gpu,
  InputError,
  type Launch,
  type MatrixTypes,
  type Plan,
  UnsupportedError,
} from "../../kernels/runtime/mod.ts";
import { multipliedMatrices } from "../../wgsl/read/matrix_types.ts";
import { interfaceOf } from "../../wgsl/read/shader_interface.ts";
import { type AnyCase, bytesMoved, caseId, type Kernel, planOf } from "../cases/case.ts";
import { resultId } from "../results/ids.ts";
import { type Result, type Results, SCHEMA } from "../results/results.ts";
import { addExplanation, addTopNote } from "./explain.ts";
import { timeEndToEnd } from "./time/end_to_end.ts";
import { Instruments } from "./time/instruments.ts";
import { unlessOutOfMemory } from "./time/memory.ts";
import type { Measured, SamplingEffort, TimeSampler } from "./time/sampler.ts";
import type { Workload } from "./time/workload.ts";
import { createWorkloads, type TimingSetup } from "./time/workloads.ts";
import { verdictOn, type VerifyContext } from "./verdict.ts";
import type { Fixture } from "./verify/fixture.ts";
import { Fixtures, type Precomputed } from "./verify/fixtures.ts";
import { letEventsRun } from "./verify/pause.ts";
import type { PlannedKernel } from "./verify/verify.ts";

/** How a `Runner` verifies and times. */
export interface RunnerOptions extends Omit<TimingSetup, "mostSets"> {
  /** Times without verifying; results are then `unchecked`. */
  skipVerify?: boolean;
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

/** A kernel that has its verdict. Timing and explaining add to the result. */
type Verified = PlannedKernel & { result: Result };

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
  async bench(declared: AnyCase, variant: string, launch?: Launch): Promise<Result> {
    return (await this.race([{ declared, variant, launch }]))[0];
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
    const verified = await this.#verify(kernel, owner.use(planOf(this.gpu, kernel)), []);
    const { result } = verified;
    if (result.status === "fail") return { result };
    const instruments = await this.instruments();
    const setup = { ...this.#options, mostSets };
    const [workload] = await createWorkloads(instruments, [verified], setup, owner);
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
    for (let isLast = false;; isLast = true) {
      const results = await unlessOutOfMemory(this.gpu, (it) => this.#attempt(kernels, it, time));
      if (!(results instanceof Error)) return results;
      this.#fixtures[Symbol.dispose]();
      this.#instruments?.dropEvictor();
      if (isLast) throw results;
    }
  }

  async #attempt(kernels: Kernel[], owner: DisposableStack, time?: Timer): Promise<Result[]> {
    const options = this.#options;
    const results: Result[] = [];
    const verified: Verified[] = [];
    const inUse: Fixture[] = [];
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
      // A kernel that spoilt shared inputs during a race would make its rivals wrong.
      const needsCopy = kernels.length > 1 && canWriteInputs(plan);
      verified.push(await this.#verify(kernel, plan, inUse, needsCopy ? owner : undefined));
      results.push(verified.at(-1)!.result);
    }
    const right = verified.filter((it) => it.result.status !== "fail" && it.plan.launches.length);
    if (time && right.length > 0) await this.#time(right, time);
    const run = this.document("", []);
    for (const kernel of verified) {
      if (options.explain) await addExplanation(kernel.result, kernel, run, options);
      else if (options.topNote) await addTopNote(kernel.result, kernel, run, options);
    }
    return results;
  }

  /** Its fixture joins those `inUse`. With `copyOwner`, it runs on a copy of that. */
  async #verify(
    kernel: Kernel,
    plan: Plan,
    inUse: Fixture[],
    copyOwner?: DisposableStack,
  ): Promise<Verified> {
    const { signal, skipVerify } = this.#options;
    const withTensors: VerifyContext["withTensors"] = async (kernel, plan) => {
      await letEventsRun(signal);
      // No inputs are drawn for a plan that does not compile.
      await plan.ready();
      const fixture = await this.#fixtures.of(kernel.declared, inUse);
      await letEventsRun(signal);
      return { ...kernel, plan, fixture };
    };
    const beforeLongWork = (): void => this.#instruments?.booster?.startBurst();
    const planned = await withTensors(kernel, plan);
    inUse.push(planned.fixture);
    if (copyOwner) planned.fixture = copyOwner.use(planned.fixture.copy());
    const verdict = skipVerify
      ? { status: "unchecked" } as const
      : await verdictOn(planned, { ...this.#options, withTensors, beforeLongWork });
    const result: Result = {
      id: kernel.id,
      group: kernel.declared.group,
      ...verdict,
      kernel: plan.kernel,
      launch: plan.tunable?.launch ?? kernel.launch,
      dispatches: plan.launches,
      scratchBytes: plan.scratchBytes,
    };
    return { ...planned, result };
  }

  /** Adds the times to the results, or makes them failures if a timed launch is wrong. */
  async #time(kernels: readonly Verified[], time: Timer): Promise<void> {
    const options = this.#options;
    // The roofs may need the room that the fixtures take.
    if (!this.#instruments) this.#fixtures[Symbol.dispose]();
    const instruments = await this.instruments();
    using owner = new DisposableStack();
    const workloads = await createWorkloads(instruments, kernels, options, owner);
    const times = await time(instruments.sampler, workloads);
    owner.dispose();
    for (const [index, kernel] of kernels.entries()) {
      const [{ declared, result }, measured] = [kernel, times[index]];
      if ("fault" in measured) {
        Object.assign(result, { status: "fail", reason: measured.fault });
        delete result.error;
        continue;
      }
      Object.assign(result, { bytes: bytesMoved(declared), flops: declared.flops ?? 0 }, measured);
      if (options.endToEnd === false) continue;
      result.endToEndNs = await timeEndToEnd(this.#fixtures, kernel, options.signal);
    }
    for (const { plan, result } of kernels) {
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

/** The kind of subgroup matrices that a plan's shaders multiply, if they do. */
function matrixTypesOf({ program }: Plan): MatrixTypes | undefined {
  const [types] = program.dispatches.flatMap(({ shader }) => multipliedMatrices(shader.code) ?? []);
  if (!types) return undefined;
  return types.left.endsWith("8") ? "i8-i32" : types.result === "f16" ? "f16-f16" : "f16-f32";
}

/** Whether a plan binds any of its inputs for writing, as many users' shaders do. */
function canWriteInputs({ program, inputs }: Plan): boolean {
  return program.dispatches.some(({ shader, bindings }) =>
    interfaceOf(shader).variables.some(({ name, type }) => {
      const bound = bindings[name];
      return type === "storage" && "tensor" in bound && Object.hasOwn(inputs, bound.tensor);
    })
  );
}
