import { type DType, numel } from "../../kernels/runtime/mod.ts";
import { mapValues } from "../records.ts";
import type { AnyCase, Output, Tolerance } from "./case.ts";
import { drawInputs, referenceInputs } from "./host_inputs.ts";
import { resolveTolerance } from "./tolerance.ts";

/** The parts of a tolerance that a user gave. */
export type GivenTolerance = Pick<Tolerance, "rtol" | "atol">;

/**
 * Wide enough for a plain formula in the dtype's own arithmetic, and for a sum of thousands of
 * terms in f32. `most` bounds the absolute part for an operation that declares no scaled one.
 */
export const DEFAULT_TOLERANCES: Partial<
  Record<DType, Record<"rtol" | "scaled" | "most", number>>
> = {
  f32: { rtol: 1e-4, scaled: 2e-5, most: 1e-5 },
  f16: { rtol: 4e-3, scaled: 2e-3, most: 2e-3 },
  bf16: { rtol: 1.6e-2, scaled: 2e-3, most: 2e-3 },
  f64: { rtol: 1e-9, scaled: 1e-12, most: 1e-12 },
};

/** GPUs flush f32 subnormals to zero, and an f16 subnormal is only as fine as its spacing. */
const FLOORS: Partial<Record<DType, number>> = { f32: 2 ** -126, bf16: 2 ** -126, f16: 2 ** -24 };

/** An operation's absolute tolerance holds whole down to answers of this scale, then shrinks. */
const FULL_FROM_SCALE = 0.25;

/** So few answers may all lie near zero by chance, and so many draws of them hardly ever do. */
const FEW = 3;

/** The tolerance for a computation of which nothing is known. Integers must be exact. */
export function toleranceOf(dtype: DType): Tolerance {
  const usual = DEFAULT_TOLERANCES[dtype];
  return usual ? { rtol: usual.rtol, scaled: usual.scaled, atol: FLOORS[dtype] } : {};
}

/** The tolerance for a user's version of an operation: the default, or its own where wider. */
export function operationTolerance({ dtype, tolerance: own = {} }: Output): Tolerance {
  const usual = DEFAULT_TOLERANCES[dtype];
  if (!usual || own.scaled) return own;
  const most = Math.max(usual.most, own.atol ?? 0);
  return {
    ...toleranceOf(dtype),
    rtol: Math.max(usual.rtol, own.rtol ?? 0),
    scaled: most / FULL_FROM_SCALE,
    scaledUpTo: most,
  };
}

/**
 * Tensor cores truncate as they add, so their error in an f32 output grows with the count of terms,
 * and not with its root. It stays far below that of sums in f16.
 */
export function withTruncatedSums({ dtype, tolerance = {} }: Output, terms: number): Tolerance {
  const scaled = Math.min(terms * 2 ** -25, DEFAULT_TOLERANCES.f16!.scaled);
  if (dtype !== "f32" || !(scaled > (tolerance.scaled ?? Infinity))) return tolerance;
  return { ...tolerance, scaled, scaledUpTo: undefined };
}

/** A kernel in f16 may round a factor that it works out itself to f16, even for an f32 output. */
export function withRoundedFactors({ dtype, tolerance = {} }: Output): Tolerance {
  return dtype === "f32" ? { ...tolerance, scaled: DEFAULT_TOLERANCES.f16!.scaled } : tolerance;
}

/** Obeys a user's parts. Their `atol` is the whole of the absolute part. */
export function withGiven(tolerance: Tolerance = {}, { rtol, atol }: GivenTolerance): Tolerance {
  return { ...atol === undefined ? tolerance : { atol }, rtol: rtol ?? tolerance.rtol };
}

/** Widens a tolerance to a user's parts, and never narrows it. */
export function atLeast(tolerance: Tolerance = {}, given: GivenTolerance): Tolerance {
  const wider = (part: keyof GivenTolerance): number =>
    Math.max(tolerance[part] ?? 0, given[part] ?? 0);
  return { ...tolerance, rtol: wider("rtol"), atol: wider("atol") };
}

/** A case with a new tolerance for each output. */
export function withTolerance<C extends AnyCase>(
  declared: C,
  of: (output: Output, name: string) => Tolerance,
): C {
  const outputs = mapValues(declared.outputs, (it, name) => ({ ...it, tolerance: of(it, name) }));
  return { ...declared, outputs };
}

/**
 * A sum's error follows its terms, and not how nearly they happen to cancel. So an output of few
 * elements takes its scale from the answers to other draws of the inputs.
 */
export async function withPooledScale<C extends AnyCase>(declared: C, seed: number): Promise<C> {
  const { reference, outputs } = declared;
  const isFew = ({ shape, tolerance }: Output): boolean =>
    numel(shape) <= FEW && tolerance?.scaled !== undefined;
  if (!reference || !Object.values(outputs).some(isFew)) return declared;
  const draws = await Array.fromAsync({ length: FEW }, (_, draw) => {
    return reference(referenceInputs(declared, drawInputs(declared, seed + 1 + draw)));
  });
  return withTolerance(declared, (output, name) => {
    if (!isFew(output)) return output.tolerance ?? {};
    const answers = draws.flatMap((it) => Array.from(it[name]));
    return resolveTolerance(output.tolerance, answers);
  });
}
