import type { CheckOutput, FieldValue, LaneFields } from "../../../kernels/probes/mod.ts";
import type { Limits } from "../../../kernels/runtime/mod.ts";
import type { Want, Wants } from "../../../references/probes/want.ts";
import type { KnownFault } from "../../harness/verify/known_faults.ts";
import type { LaneRange } from "./dispatch_groups.ts";
import type { Random } from "./draws.ts";

/** One dispatch of a check, and what it left. */
export interface CheckBatch<Operands = LaneFields> extends CheckOutput, LaneRange {
  /** What each lane was given. */
  operands: readonly Operands[];
  /** The shared cells' first values. */
  firstCells: readonly FieldValue[];
  /** The lanes in a workgroup. */
  blockSize: number;
  limits: Limits;
}

/** What a batch must leave. */
export interface Expected {
  /** What a lane's results may be: every one of them. */
  lane(index: number): Wants;
  /** What each shared cell may hold in the end. */
  cells?: readonly Want[];
}

/** The host's side of a check: the operands that it asks about, and the right answers. */
export interface CheckSpec<Operands = LaneFields> {
  /** Operands that every run tries first, however small its batches are. */
  edges?: { count: number; at(index: number, next: Random): Operands };
  /** The operands of the lane at `index` of an iteration. */
  draw(next: Random, index: number): Operands;
  /** The first values of the cells that a dispatch of so many lanes shares. */
  cells?(lanes: number, next: Random): FieldValue[];
  /** What the batch may leave. Where the order is free, it depends on what the lanes reported. */
  expect(batch: CheckBatch<Operands>): Expected;
  /** A known fault that the shader meets, and exactly what it makes the batch leave. */
  knownFault?: { fault: KnownFault; expect(batch: CheckBatch<Operands>): Expected };
  /** For results that are lists of different things, and for cells, the name of each in turn. */
  kinds?: readonly string[];
}

/** Erases the operands' type, so that specs of different shaders fit one table. */
export function spec<Operands>(typed: CheckSpec<Operands>): CheckSpec {
  return typed as unknown as CheckSpec;
}

/** A spec without cells, in which each lane's results follow from the operands. */
export function laneByLane<Operands>(
  draw: CheckSpec<Operands>["draw"],
  answers: (own: Operands, lane: number, batch: CheckBatch<Operands>) => Wants,
  edges?: CheckSpec<Operands>["edges"],
): CheckSpec {
  return spec({
    draw,
    edges,
    expect: (batch) => ({ lane: (lane) => answers(batch.operands[lane], lane, batch) }),
  });
}

/** Adds the answers that a lane gives under a known fault. */
export function withKnownFault<Operands>(
  right: CheckSpec,
  fault: KnownFault,
  answers: (own: Operands) => Wants,
): CheckSpec {
  const { expect } = laneByLane(right.draw as CheckSpec<Operands>["draw"], answers);
  return { ...right, knownFault: { fault, expect } };
}

/** Edges that take every ordered pair of `values`. */
export function everyPair<T, Operands>(
  values: readonly T[],
  operands: (a: T, b: T, next: Random) => Operands,
): CheckSpec<Operands>["edges"] {
  const { length } = values;
  return {
    count: length * length,
    at: (index, next) => operands(values[Math.floor(index / length)], values[index % length], next),
  };
}
