import type { DeviceInfo } from "../../kernels/runtime/mod.ts";
import { resultId } from "../results/ids.ts";
import { type AnyCase, bytesMoved, caseId, type Kernel } from "../cases/case.ts";

const QUICK_BYTES = 2 ** 21;

/** Every variant of every case, a case's variants together. */
export function kernelsOf(cases: readonly AnyCase[]): Kernel[] {
  return cases.flatMap((declared) =>
    Object.keys(declared.variants)
      .map((variant) => ({ id: resultId(caseId(declared), variant), declared, variant }))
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
