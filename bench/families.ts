import { activations } from "./activations/cases.ts";
import { comparisons } from "./comparisons/cases.ts";
import { layers } from "./layers/family.ts";
import { mhc } from "./mhc/cases.ts";
import { probes } from "./probes/cases.ts";
import type { Case } from "./cases/case.ts";
import type { Family, Operation } from "./cases/operation.ts";

/** The registry: a new family is one more entry here. */
export const FAMILIES: readonly Family[] = [
  activations,
  comparisons,
  mhc,
  layers,
  probes,
];

export const OPERATIONS: readonly Operation[] = FAMILIES.flatMap(({ operations }) => operations);

export const CASES: readonly Case[] = FAMILIES.flatMap(({ cases }) => cases);
