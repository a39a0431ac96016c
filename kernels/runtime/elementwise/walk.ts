import type { Tunable } from "../device/launch.ts";
import type { Constants } from "../program/compose.ts";
import type { Operand } from "../program/program.ts";

/** How a quad, four neighbours along one dimension, is moved. */
export type QuadAccess = "vector" | "repeat" | "strided";

/** The fastest access that an operand allows along `axis`. */
export function accessAlong({ strides, offset, padded }: Operand, axis: number): QuadAccess {
  if (strides[axis] === 0) return "repeat";
  const quadsAlign = offset % 4 === 0 &&
    strides.every((stride, other) => other === axis ? stride === 1 : stride % 4 === 0);
  return quadsAlign && padded ? "vector" : "strided";
}

/** One way to go through some operands: inputs, then the output, innermost dimension first. */
export interface QuadWalk {
  /** What `plan.kernel` calls it. */
  readonly name: "basic" | "rows" | "flat" | "tiles" | "pairs" | "staged";
  readonly code: string;
  readonly constants: Constants;
  /** The dimensions that it steps through itself. `outer_position` takes the rest. */
  readonly innerRank: number;
  /** How each operand's quads are moved. */
  readonly accesses: readonly QuadAccess[];
  /** Whether the code loads and stores the operands itself, with no help from `accesses`. */
  readonly movesOperands?: boolean;
  /** The operands that are read across the output's rows. */
  readonly transposed?: readonly boolean[];
  /** The count of whatever the kernel divides among its invocations. */
  readonly workItems: number;
  readonly workgroups: number;
}

/** Launch parameters, and the walk that they give to each piece of the operands. */
export interface Walker {
  /** They are the same for every piece. */
  readonly tunable: Tunable;
  /** The walk for operands that fit their bindings. */
  walk(piece: readonly Operand[]): QuadWalk;
}
