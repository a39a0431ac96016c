import type { DeviceInfo } from "../../kernels/runtime/mod.ts";
import { resultId } from "../results/ids.ts";
import { type AnyCase, type Case, caseId } from "../cases/case.ts";
import { bytesMoved } from "./time/workload.ts";

const QUICK_BYTES = 2 ** 21;

/** One variant of one case. */
export interface Kernel<C extends AnyCase = Case> {
  /** The id of its result. */
  id: string;
  declared: C;
  variant: string;
}

/** Every variant of every case, a case's variants together. */
export function kernelsOf<C extends AnyCase>(cases: readonly C[]): Kernel<C>[] {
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
export function featuredKernels<C extends AnyCase>(
  kernels: readonly Kernel<C>[],
  device: Pick<DeviceInfo, "software">,
): Kernel<C>[] {
  return kernels.filter(({ declared, variant }) =>
    featuredVariants(declared, device).includes(variant)
  );
}

/** Whether a case is small enough to verify in a moment, even on a software renderer. */
export function isQuick(declared: AnyCase): boolean {
  return bytesMoved(declared) <= QUICK_BYTES;
}
