import { type Gpu, InputError, type Tunable } from "../../kernels/runtime/mod.ts";
import { bytesMoved, type Kernel, planIfSupported } from "../cases/case.ts";
import { featuredVariants, isQuick } from "../harness/selection.ts";

/** Enough to fill the device, yet quick to verify for every launch. */
const MOST_TIMED_BYTES = { gpu: 256 * 2 ** 20, software: 16 * 2 ** 20 } as const;
const MOST_SMALL_KERNELS = 8;

/** A launch of a large kernel takes most of a second to compile, and a plain `tune` has many. */
const DEFAULT_BUDGET = 24;

/** One tuning key, and the cases that its search uses. */
export interface Target {
  /** The tuning key. */
  id: string;
  /** The built-in parameters and the values to try. */
  tunable: Tunable;
  /** The kernel that launches are verified and timed on. */
  kernel: Kernel;
  /** Small kernels with the same key, which a winner must get right too. Finding them compiles them. */
  smallKernels(): Kernel[];
  /** The launches after which a large space gets no further round. */
  budget?: number;
}

/** A kernel's launch parameters, if it has any and this device can run it. */
export function tunableOf(gpu: Gpu, kernel: Kernel): Tunable | undefined {
  using plan = planIfSupported(gpu, kernel);
  return plan?.tunable;
}

/** A featured kernel; or else the largest of a moderate size; or else the smallest. */
function kernelToTime(gpu: Gpu, kernels: readonly Kernel[]): Kernel {
  const most = MOST_TIMED_BYTES[gpu.info.software ? "software" : "gpu"];
  const bySize = kernels.toSorted((a, b) => bytesMoved(a.declared) - bytesMoved(b.declared));
  return bySize.findLast(({ declared }) => featuredVariants(declared, gpu.info).length > 0) ??
    bySize.findLast(({ declared }) => bytesMoved(declared) <= most) ?? bySize[0];
}

/** Up to `MOST_SMALL_KERNELS` of the small `declared` kernels that share a key with `timed`. */
function smallKernelsOf(
  gpu: Gpu,
  key: string,
  timed: Kernel,
  declared: readonly Kernel[],
): Kernel[] {
  const nameOf = ({ declared, variant }: Kernel): string =>
    [declared.operation, declared.dtype, variant].join();
  const others = declared.filter((it) =>
    it.id !== timed.id && nameOf(it) === nameOf(timed) && isQuick(it.declared) &&
    tunableOf(gpu, it)?.key === key
  );
  const step = Math.ceil(others.length / MOST_SMALL_KERNELS);
  return others.filter((_, index) => index % step === 0);
}

/** The keys of the `matching` cases; or with `featuredOnly`, of those that a plain `bench` runs. */
export function chooseTargets(
  gpu: Gpu,
  matching: readonly Kernel[],
  declared: readonly Kernel[],
  featuredOnly: boolean,
): Target[] {
  // A case's last variant is the one that the library runs.
  const last = [...new Map(matching.map((kernel) => [kernel.declared, kernel])).values()];
  const featured = last.filter(({ declared }) => featuredVariants(declared, gpu.info).length > 0);
  const chosen = featuredOnly && featured.length > 0 ? featured : last;
  const byKey = Map.groupBy(chosen, (kernel) => tunableOf(gpu, kernel)?.key);
  const targets = [...byKey].flatMap(([id, sharing]): Target[] => {
    if (id === undefined) return [];
    const kernel = kernelToTime(gpu, sharing);
    const smallKernels = (): Kernel[] => smallKernelsOf(gpu, id, kernel, declared);
    const budget = featuredOnly ? DEFAULT_BUDGET : Infinity;
    return [{ id, tunable: tunableOf(gpu, kernel)!, kernel, smallKernels, budget }];
  });
  if (targets.length > 0) return targets;
  throw new InputError("none of the selected kernels has launch parameters on this device");
}
