// The operations' options, with their defaults and limits.

import { assertFinite, assertOneOf, InputError, type Launch } from "../runtime/mod.ts";
import type { MhcOperation, NamesOf } from "./signatures.ts";

/** The constants that each operation takes, where those are not all of `GateSettings`. */
interface OwnSettings {
  "mhc-gemm": GemmEpilogue;
  "mhc-post": unknown;
  "mhc-head": Omit<GateSettings, "iterations">;
}

/** An operation's options: its constants, and the choice of its kernel. */
export type MhcOptions<Name extends MhcOperation = MhcOperation> =
  & (Name extends keyof OwnSettings ? OwnSettings[Name] : GateSettings)
  & {
    /** Default `tuned`. `matrix` throws an `UnsupportedError` without subgroup matrices. */
    variant?: NamesOf<Name, "variants">;
    /** Launch parameters that replace the tuned kernels' own; `plan.tunable` lists them. */
    launch?: Launch;
  };

/** The constants in the formulas of the gates. */
export interface GateSettings {
  /** Sinkhorn iterations, from 1 to 10,000. Default 20. */
  iterations?: number;
  /** Added to pre, to the softmax and to Sinkhorn's sums. Default 1e-6. */
  eps?: number;
  /** Added to each mean square under its root. Default 1e-6. */
  normEps?: number;
}

/** What is applied to the product s = x·phi. */
export interface GemmEpilogue {
  /**
   * `none`, the default, or `sigmoid`: pre = (α_pre/r)·σ(s) + bias,
   * post = (α_post/r)·2σ(s) + bias and comb = (α_comb/r)·s + bias. This is Composable Kernel's form,
   * not the paper's σ(α·s/r + b).
   */
  epilogue?: "none" | "sigmoid";
  /** The divisor of α. Default 1. */
  r?: number;
  /** α for the pre, post and comb columns. Default [1, 1, 1]. */
  alpha?: readonly number[];
  /** Added to every column, last. Default 0. */
  bias?: number;
}

/** An epilogue as its shader takes it. */
export interface ResolvedEpilogue {
  readonly sigmoid: boolean;
  /** α/r for each of the three parts, then the bias. */
  readonly coefficients: readonly number[];
}

const MOST_ITERATIONS = 10_000;

/** Validates the settings and fills in their defaults. */
export function resolveGateSettings(given: GateSettings): Required<GateSettings> {
  const { iterations = 20, eps = 1e-6, normEps = 1e-6 } = given;
  if (!Number.isInteger(iterations) || iterations < 1 || iterations > MOST_ITERATIONS) {
    throw new InputError(
      `iterations must be a whole number from 1 to ${MOST_ITERATIONS}, but is ${iterations}`,
    );
  }
  for (const [name, value] of Object.entries({ eps, normEps })) {
    assertFinite(name, value);
    if (value < 0) throw new InputError(`${name} must not be negative, but is ${value}`);
  }
  return { iterations, eps, normEps };
}

/** Validates an epilogue and fills in its defaults. */
export function resolveEpilogue(given: GemmEpilogue): ResolvedEpilogue {
  const { epilogue = "none", r = 1, alpha = [1, 1, 1], bias = 0 } = given;
  assertOneOf("epilogue", epilogue, ["none", "sigmoid"]);
  if (alpha?.length !== 3) {
    throw new InputError(`alpha needs three numbers, for pre, post and comb, but is ${alpha}`);
  }
  assertFinite("r", r);
  assertFinite("bias", bias);
  for (const value of alpha) assertFinite("alpha / r", value / r);
  const coefficients = [...Array.from(alpha, (value) => value / r), bias];
  return { sigmoid: epilogue === "sigmoid", coefficients };
}
