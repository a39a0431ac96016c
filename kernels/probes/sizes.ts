import { InputError } from "../runtime/mod.ts";

/** The invocations in a probe's workgroup, and the entries in its table of operands. */
export const LANES = 256;

/** lavapipe silently ends an invocation's loops after 65,535 iterations. */
const MOST_STEPS = 2 ** 15;

/** How much work a probe does. */
export interface ProbeSize {
  /** The number of workgroups of 256 invocations. */
  workgroups: number;
  /** How often each invocation repeats its work. */
  steps: number;
}

/** Throws unless `value` is a positive multiple of `unit`, at most `most`. */
export function assertMultiple(name: string, value: number, unit: number, most = Infinity): void {
  if (value > 0 && value <= most && value % unit === 0) return;
  const kind = unit === 1 ? "whole number" : `multiple of ${unit}`;
  const bound = most < Infinity ? ` up to ${most}` : "";
  throw new InputError(`${name} must be a positive ${kind}${bound}, but is ${value}`);
}

/** Throws unless `value` is a power of two within bounds. */
export function assertPowerOfTwo(name: string, value: number, low: number, high: number): void {
  if (value >= low && value <= high && value === 2 ** Math.round(Math.log2(value))) return;
  throw new InputError(`${name} must be a power of two from ${low} to ${high}, but is ${value}`);
}

/** Throws unless a probe whose loop takes `unroll` steps at a time can do this work. */
export function assertProbeSize({ workgroups, steps }: ProbeSize, unroll: number): void {
  assertMultiple("workgroups", workgroups, 1);
  assertMultiple("steps", steps, unroll, MOST_STEPS);
}
