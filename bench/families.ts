import { activations } from "./cases/activations.ts";
import { comparisons } from "./cases/comparisons.ts";
import { mhc } from "./cases/mhc.ts";
import { probes } from "./cases/probes.ts";
import type { Case } from "./harness/case.ts";
import type { Family, Operation } from "./harness/operation.ts";

/** The registry: a new family is one more entry here. */
export const FAMILIES: readonly Family[] = [
  activations,
  comparisons,
  mhc,
  probes,
];

/** Every family's operations. */
export const OPERATIONS: readonly Operation[] = FAMILIES.flatMap(({ operations }) => operations);

/** Every family's cases. */
export const CASES: readonly Case[] = FAMILIES.flatMap(({ cases }) => cases);
