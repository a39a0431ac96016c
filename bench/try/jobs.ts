import { type Gpu, InputError } from "../../kernels/runtime/mod.ts";
import { CompileError } from "../../wgsl/read/template/source.ts";
import { type Job, raceOf } from "../harness/job.ts";
import type { Runner } from "../harness/runner.ts";
import { applyFilters } from "../results/filters.ts";
import type { Result } from "../results/results.ts";
import { withHints } from "./hints.ts";
import { experimentKernels, type KernelOptions, MISFIT, type TryKernel } from "./kernels.ts";
import { eachExperiment, type LoadedExperiment } from "./load.ts";

/** Kernels that are raced all hold their tensors at once. */
const MOST_RACED = 8;

/** Which of an experiment's results to make, and from which inputs. */
export interface JobOptions extends KernelOptions {
  /** Substrings of the ids to keep. */
  filters?: readonly string[];
  /** Takes fewer samples, for a quick answer. By default, a lone shader's default sizes do. */
  brief?: boolean;
}

/** A result as the author of the shader should see it. */
async function concluded(result: Result, kernel: TryKernel, runner: Runner): Promise<Result> {
  const [{ id, status, reason }, { tried, built, neverRuns }] = [result, kernel];
  if (neverRuns && built instanceof CompileError) {
    return { id, status: "fail", reason: `it does not compile: ${built.message}` };
  }
  if (built) return built instanceof Error ? result : await withHints(result, runner, built, tried);
  // The library's kernel answers only for the inputs that its operation draws.
  if (status !== "fail" || tried.hasUsualInputs) return result;
  return { id, status: "bypassed", reason: `${MISFIT}: ${reason}` };
}

function jobsOfCase(kernels: readonly TryKernel[], options: JobOptions): Job[] {
  const shaders = kernels.filter(({ built }) => built);
  const { brief = !kernels[0].requested && shaders.length === 1 } = options;
  const running = kernels.filter(({ built }) => !(built instanceof Error));
  const races = running.length <= MOST_RACED ? [kernels] : kernels.map((kernel) => [kernel]);
  return races.map((race, index) => ({
    id: race[0].id,
    // The rest share the first one's inputs and answers.
    declared: index === 0 ? running[0]?.declared : undefined,
    async run(runner) {
      const results = [await raceOf(race, brief).run(runner)].flat();
      return await Array.fromAsync(results, (result, at) => concluded(result, race[at], runner));
    },
  }));
}

/**
 * The jobs that verify and time experiments: at each size, the shaders and then the library's
 * kernel. Every fault in an experiment's description is thrown here, before anything runs.
 */
export async function experimentJobs(
  gpu: Gpu,
  experiments: readonly LoadedExperiment[],
  options: JobOptions = {},
): Promise<Job[]> {
  const kernels = new Map<string, TryKernel>();
  await eachExperiment(experiments, async (loaded) => {
    for (const kernel of await experimentKernels(gpu, loaded, options)) {
      if (!kernels.has(kernel.id)) kernels.set(kernel.id, kernel);
      else if (kernel.built) {
        throw new InputError(`two results would be ${kernel.id}; give each kernel its own name`);
      }
    }
  });
  const kept = applyFilters([...kernels.values()], options.filters ?? []);
  return [...Map.groupBy(kept, ({ tried }) => tried).values()]
    .flatMap((ofCase) => jobsOfCase(ofCase, options));
}
