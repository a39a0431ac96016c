import {
  type DType,
  type Gpu,
  InputError,
  type Launch,
  type Tunable,
} from "../../kernels/runtime/mod.ts";
import { type Case, caseId } from "../cases/case.ts";
import { combinations } from "../cases/combinations.ts";
import type { Job } from "../harness/job.ts";
import { caseOf, type Operation, type Options } from "../cases/operation.ts";
import { isQuick, type Kernel, kernelsOf } from "../harness/selection.ts";
import { formatLaunch, resultId } from "../results/ids.ts";
import { tunableIfSupported, tunableOf, unlessRefused } from "./launches.ts";

type Shape = readonly number[];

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
  shapes?: readonly Shape[];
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
function casesOf(gpu: Gpu, sweep: Sweep): { timed: Case[]; witnesses: Case[] } {
  const { operation, dtype, options, shapes } = sweep;
  const { name, axes, dtypes, defaultShapes: { everywhere, onGpu } } = operation;
  if (!dtypes.includes(dtype)) {
    throw new InputError(`${name} takes a --dtype of ${dtypes.join(", ")}, not ${dtype}`);
  }
  const casesAt = (sizes: readonly Shape[]): Case[] =>
    Array.from(new Map(sizes.map((shape) => [shape.join("x"), shape])), ([text, shape]) => {
      if (!axes || axes.length === shape.length) {
        return caseOf(operation, shape, dtype, { options });
      }
      throw new InputError(`${name} takes a --shape of ${axes.join("x")}, not ${text}`);
    });
  const largest = [...everywhere, ...gpu.info.software ? [] : onGpu].slice(-1);
  return {
    timed: casesAt(shapes ?? (axes ? largest : ELEMENTWISE.timed)),
    witnesses: axes ? casesAt(everywhere).filter(isQuick) : casesAt(ELEMENTWISE.ragged),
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
  const gridStride = all.filter((kernel) =>
    tunableIfSupported(gpu, kernel)?.covering !== undefined
  );
  return gridStride.length > 0 ? gridStride : all.slice(-1);
}

function axesOf({ id }: Kernel, tunable: Tunable | undefined, given: Axes): Axes {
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

function launchAt(gpu: Gpu, kernel: Kernel, point: Record<string, number | string>): Launch {
  if (point.workgroups !== COVER) return point as Launch;
  const workgroups = Math.ceil(tunableOf(gpu, kernel)!.covering! / Number(point.workgroupSize));
  return { ...point as Launch, workgroups };
}

/**
 * A job for each launch on each case. Those on the small cases come first and give no results, but
 * a launch that is wrong there fails on the others untimed.
 */
export function sweepJobs(gpu: Gpu, sweep: Sweep): Job[] {
  const { timed, witnesses } = casesOf(gpu, sweep);
  const cells = timed.flatMap((declared) =>
    kernelsToSweep(gpu, declared, sweep.variant).flatMap((kernel) =>
      combinations(axesOf(kernel, tunableOf(gpu, kernel), sweep.axes ?? {}))
        .map((point) => ({ kernel, point, key: `${kernel.variant} ${formatLaunch(point)}` }))
    )
  );
  const faults = new Map<string, string>();
  const distinct = [...new Map(cells.map((cell) => [cell.key, cell])).values()];
  const checks = witnesses.flatMap((declared) =>
    distinct.map(({ kernel, point, key }): Job => ({
      id: resultId(caseId(declared), kernel.variant, point),
      async run(runner) {
        const launch = launchAt(gpu, { ...kernel, declared }, point);
        const result = await unlessRefused(runner.check(declared, kernel.variant, launch));
        if (result.status === "fail") faults.set(key, `at ${declared.name}: ${result.reason}`);
        return [];
      },
    }))
  );
  const timings = cells.map(({ kernel, point, key }): Job => {
    const { declared, variant } = kernel;
    const id = resultId(caseId(declared), variant, point);
    return {
      id,
      async run(runner) {
        const launch = launchAt(gpu, kernel, point);
        if (faults.has(key)) return { id, status: "fail", reason: faults.get(key), launch };
        const timing = runner.bench(declared, variant, launch, { brief: true });
        return { launch, ...await unlessRefused(timing), id };
      },
    };
  });
  return [...checks, ...timings];
}
