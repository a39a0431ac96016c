import type { DeviceInfo, Launch } from "../../kernels/runtime/mod.ts";
import { type AnyCase, bytesMoved, caseId, type Kernel } from "../cases/case.ts";
import { type Point, resultId } from "../results/ids.ts";

const QUICK_BYTES = 2 ** 21;

/** Every combination of the parameters' values. The last parameter changes fastest. */
export function combinations<V>(
  space: Readonly<Record<string, readonly V[]>>,
): Record<string, V>[] {
  return Object.entries(space).reduce<Record<string, V>[]>(
    (partial, [name, values]) =>
      partial.flatMap((point) => values.map((value) => ({ ...point, [name]: value }))),
    [{}],
  );
}

/** A kernel at one point of a search. The point ends its id, and its numbers are its launch. */
export function kernelAt({ declared, variant }: Omit<Kernel, "id">, point: Point = {}): Kernel {
  const numbers = Object.entries(point).filter(([, value]) => typeof value === "number");
  const launch = numbers.length > 0 ? Object.fromEntries(numbers) as Launch : undefined;
  return { id: resultId(caseId(declared), variant, point), declared, variant, launch };
}

/** Every variant of every case, a case's variants together. */
export function kernelsOf(cases: readonly AnyCase[]): Kernel[] {
  return cases.flatMap((declared) =>
    Object.keys(declared.variants).map((variant) => kernelAt({ declared, variant }))
  );
}

/** The variants of a case that a plain `bench` runs on this kind of device. */
export function featuredVariants(
  { featured }: AnyCase,
  { software }: Pick<DeviceInfo, "software">,
): readonly string[] {
  return featured?.[software ? "software" : "gpu"] ?? [];
}

/** The representative selection for this kind of device. */
export function featuredKernels(
  kernels: readonly Kernel[],
  device: Pick<DeviceInfo, "software">,
): Kernel[] {
  return kernels.filter(({ declared, variant }) =>
    featuredVariants(declared, device).includes(variant)
  );
}

/** Whether a case is small enough to verify in a moment, even on a software renderer. */
export function isQuick(declared: AnyCase): boolean {
  return bytesMoved(declared) <= QUICK_BYTES;
}
