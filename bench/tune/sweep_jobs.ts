import { type DType, type Gpu, InputError } from "../../kernels/runtime/mod.ts";
import { type Case, type Kernel, planOf } from "../cases/case.ts";
import { caseOf, type Operation, type Options } from "../cases/operation.ts";
import { refusalOf } from "../cases/options.ts";
import { type Job, raceOf } from "../harness/job.ts";
import { combinations, isQuick, kernelAt, kernelsOf } from "../harness/selection.ts";
import { formatLaunch, type Point } from "../results/ids.ts";
import { tunableOf } from "./targets.ts";

type Shapes = readonly (readonly number[])[];

/** As `workgroups`: enough for each invocation of a grid-stride kernel to take one step. */
export const COVER = "cover";

/** The values to try, by launch parameter. An empty list stands for those that the kernel declares. */
export type Axes = Readonly<Record<string, readonly (number | typeof COVER)[]>>;

export interface Sweep {
  operation: Operation;
  dtype: DType;
  options?: Options;
  /** By default the operation's grid-stride kernels, or else its last. */
  variant?: string;
  /** The sizes to time. */
  shapes?: Shapes;
  /** Where fewer than two are given, the kernel's first parameters make up the number. */
  axes?: Axes;
}

/** The sizes for an operation that takes any shape. */
const ELEMENTWISE = {
  timed: [[4096, 4096], [6144, 4096], [4096, 8192]],
  ragged: [[257, 258], [513, 1025]],
};

/** Counts too small to fill a GPU are what shows how a grid-stride kernel scales. */
const GRID_STRIDE: Axes = {
  workgroupSize: [64, 128, 256, 512],
  workgroups: [8, 16, 32, 64, 128, COVER],
};

/** The cases that are timed, and the small ones that every launch must get right first. */
function casesOf(gpu: Gpu, sweep: Sweep): { timed: Case[]; small: Case[] } {
  const { operation, dtype, options, shapes } = sweep;
  const { axes, defaultShapes: { everywhere, onGpu } } = operation;
  const casesAt = (sizes: Shapes): Case[] =>
    Array.from(new Map(sizes.map((shape) => [shape.join(), shape])).values(), (shape) => {
      const refusal = refusalOf(operation, dtype, shape);
      if (refusal) throw refusal;
      return caseOf(operation, shape, dtype, { options });
    });
  const largest = [...everywhere, ...gpu.info.software ? [] : onGpu].slice(-1);
  return {
    timed: casesAt(shapes ?? (axes ? largest : ELEMENTWISE.timed)),
    small: axes ? casesAt(everywhere).filter(isQuick) : casesAt(ELEMENTWISE.ragged),
  };
}

function kernelsToSweep(gpu: Gpu, declared: Case, variant?: string): Kernel[] {
  const all = kernelsOf([declared]);
  const named = all.filter((kernel) => kernel.variant === variant);
  if (named.length > 0) return named;
  if (variant !== undefined) {
    const known = all.map((kernel) => kernel.variant).join(", ");
    throw new InputError(`${declared.operation} has no kernel "${variant}"; choose ${known}`);
  }
  const gridStride = all.filter((kernel) => tunableOf(gpu, kernel)?.covering !== undefined);
  return gridStride.length > 0 ? gridStride : all.slice(-1);
}

function axesOf(gpu: Gpu, kernel: Kernel, given: Axes = {}): Axes {
  using plan = planOf(gpu, kernel);
  const [{ id }, { tunable }] = [kernel, plan];
  if (!tunable) throw new InputError(`${id} has no launch parameters on this device`);
  const isGridStride = tunable.covering !== undefined;
  const declared: Axes = { ...tunable.space, ...isGridStride && GRID_STRIDE };
  const known = Object.keys(declared);
  for (const [name, values] of Object.entries(given)) {
    if (!known.includes(name)) {
      throw new InputError(`${id} has no launch parameter "${name}"; it takes ${known.join(", ")}`);
    }
    if (values.includes(COVER) && !(isGridStride && name === "workgroups")) {
      throw new InputError(`${COVER} is only for the workgroups of a grid-stride kernel`);
    }
  }
  const asked = Object.keys(given);
  const names = [...new Set([...asked, ...known])].slice(0, Math.max(2, asked.length));
  return Object.fromEntries(
    known.filter((name) => names.includes(name))
      .map((name) => [name, given[name]?.length ? given[name] : declared[name]]),
  );
}

function kernelCovering(gpu: Gpu, kernel: Kernel, point: Point): Kernel {
  const at = kernelAt(kernel, point);
  if (point.workgroups !== COVER) return at;
  const workgroups = Math.ceil(tunableOf(gpu, kernel)!.covering! / Number(point.workgroupSize));
  return { ...at, launch: { ...at.launch, workgroups } };
}

/**
 * A job for each launch on each case. Those on the small cases come first and give no results, but
 * a launch that is wrong there fails on the others untimed.
 */
export function sweepJobs(gpu: Gpu, sweep: Sweep): Job[] {
  const { timed, small } = casesOf(gpu, sweep);
  const cells = timed.flatMap((declared) =>
    kernelsToSweep(gpu, declared, sweep.variant).flatMap((kernel) =>
      combinations(axesOf(gpu, kernel, sweep.axes))
        .map((point) => ({ kernel, point, key: `${kernel.variant} ${formatLaunch(point)}` }))
    )
  );
  const faults = new Map<string, string>();
  const distinct = [...new Map(cells.map((cell) => [cell.key, cell])).values()];
  const checks = small.flatMap((declared) =>
    distinct.map(({ kernel, point, key }): Job => {
      const { id, variant, launch } = kernelCovering(gpu, { ...kernel, declared }, point);
      const run: Job["run"] = async (runner) => {
        const { status, reason } = await runner.check(declared, variant, launch);
        if (status === "fail") faults.set(key, `at ${declared.name}: ${reason}`);
        return [];
      };
      return { id, run };
    })
  );
  const timings = cells.map(({ kernel, point, key }): Job => {
    const at = kernelCovering(gpu, kernel, point);
    const [{ id, launch }, { run }] = [at, raceOf([at], true)];
    return {
      id,
      run: async (runner) =>
        faults.has(key)
          ? { id, status: "fail", reason: faults.get(key), launch }
          : await run(runner),
    };
  });
  return [...checks, ...timings];
}
