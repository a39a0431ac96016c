import type { Validator } from "./validator.ts";

/** The shaders, by their paths under `kernels/`, that the null back end cannot compile. */
export const NEEDS_MATRICES: RegExp[] = [];

/** Compiles every shader of the layers, as part of shaders_test.ts. */
export function registerTests(_validator: Validator) {}
