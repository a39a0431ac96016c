/**
 * The whole kernel library: the runtime and every family.
 *
 * @module
 */

export * from "./activations/mod.ts";
export * from "./comparisons/mod.ts";
export * from "./layers/mod.ts";
export * from "./mhc/mod.ts";
export * from "./probes/mod.ts";
export * from "./runtime/public.ts";
