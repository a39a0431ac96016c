import { firstError } from "../../../kernels/runtime/device/error_watch.ts";
import { type BoundPlan, planCopy, roundUp, type Tensors } from "../../../kernels/runtime/mod.ts";
import { type AnyCase, bytesMoved } from "../../cases/case.ts";
import { mapValues } from "../../records.ts";
import type { Fixture } from "../verify/fixture.ts";
import { poison, type TensorSet } from "../verify/tensor_set.ts";
import { cacheSweepBytes, type Workload } from "./workload.ts";

const MOST_SETS = 256;

/** How launches are kept from finding their data in the cache. */
export interface Cold {
  /** The bytes that must move between two uses of a tensor. */
  bytes: number;
  /** Whether memory is so short that the rotation gets no set to spare. */
  isTight?: boolean;
  /** The most sets of tensors. */
  mostSets?: number;
  /** Gives a launch that moves `bytes`. */
  evictor(): Promise<BoundPlan>;
}

/** One launch of a rotation. */
interface Turn {
  /** The set whose outputs it writes. */
  target: TensorSet;
  /** The inputs that it reads. */
  source: Fixture;
  /** What it binds. */
  tensors: Tensors;
}

/** The sets of tensors that timed launches take turns on. Kernels of one case may share them. */
export interface Rotation {
  /** One full cycle. */
  turns: readonly Turn[];
  /** Whether the preparation resets every set's outputs. */
  resets: boolean;
  /** The parts of a workload that follow from the rotation alone. */
  shared: Pick<Workload, "cache" | "coldBytes" | "mostLaunches" | "preparation">;
}

/**
 * Makes enough sets of tensors to sweep the cache, or one if there is no `cold`. Where they are too
 * small for that, the evictor runs before each pass, and a pass uses each set once.
 *
 * With two `sources`, each launch has other inputs than the one before it, and than the last one
 * that wrote its outputs, so it finds its answer neither in scratch memory nor there. With
 * `repoisons`, outputs are poisoned before each pass instead. `owner` takes what is allocated.
 */
export async function createRotation(
  declared: AnyCase,
  { sources, cold, repoisons }: { sources: readonly Fixture[]; cold?: Cold; repoisons?: boolean },
  owner: DisposableStack,
): Promise<Rotation> {
  for (const source of sources) await source.restore();
  const [{ gpu }] = sources;
  const { outputs, overwrites = {} } = declared;
  const resets = repoisons || Object.keys(overwrites).length > 0;
  const needed = cold
    ? Math.ceil(cold.bytes / Math.max(bytesMoved(declared), 1)) + (cold.isTight ? 0 : 1)
    : 1;
  const wanted = Math.min(needed, cold?.mostSets ?? MOST_SETS);
  // Two sources alternate over an even number of sets. Unless outputs are reset anyway, the last
  // set's stay unused, and every other lap takes its inputs from one set further on.
  const shifts = sources.length === 2 && !resets;
  const spare = shifts && cold && !cold.isTight ? 2 : 0;
  const count = roundUp(wanted + spare, sources.length);
  const sourceOf = (index: number): Fixture => sources[index % sources.length];
  // Where buffers are reset, the sources' own sets stay out, as the copies to reset them from.
  const sets = Array.from({ length: count }, (_, index) => {
    const source = sourceOf(index);
    return index < sources.length && !resets ? source.lend() : owner.use(source.set.clone());
  });
  // Work on a buffer that could not be allocated would fail with a less telling error.
  const buffers = sets.flatMap(({ buffers }) => Object.values(buffers));
  await gpu.context.errors.raise(firstError(buffers.map(({ storage }) => storage.allocation)));
  poison(gpu, [...new Set([...sets, ...sources.map(({ set }) => set)])]);

  const targets = shifts ? sets.slice(0, -1) : sets;
  const turns = (shifts ? [0, 1] : [0]).flatMap((shift) =>
    targets.map((target, index): Turn => {
      const written = mapValues(outputs, (_, name) => target.tensors[name]);
      const tensors = { ...sets[index + shift].tensors, ...written };
      return { target, source: sourceOf(index + shift), tensors };
    })
  );
  const preparation = !resets ? [] : Object.keys(outputs).flatMap((output) => {
    const name = overwrites[output] ?? output;
    const plan = owner.use(planCopy(gpu, { x: sets[0].buffers[name] }));
    return sets.map(({ buffers }, index) =>
      plan.bind({ x: sourceOf(index).set.buffers[name], y: buffers[name] })
    );
  });
  if (cold && (needed > wanted || resets)) preparation.push(await cold.evictor());
  return {
    turns,
    resets,
    shared: {
      cache: cold ? "cold" : "warm",
      coldBytes: cold && cold.bytes < cacheSweepBytes(gpu) ? cold.bytes : undefined,
      mostLaunches: preparation.length > 0 ? Math.max(count - 2 * Number(shifts), 1) : Infinity,
      preparation,
    },
  };
}
