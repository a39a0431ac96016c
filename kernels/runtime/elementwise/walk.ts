import type { Tunable } from "../device/launch.ts";
import type { Constants } from "../plan/compose.ts";
import type { Operand } from "../plan/program.ts";
import type { Access } from "./quads/access.ts";

/** A tile's invocations, and how many of them lie along a row. */
export type TileLaunch = Record<"workgroupSize" | "tileWidth", number>;

/** One way to go through some operands: inputs, then the output, innermost dimension first. */
export interface QuadWalk {
  /** What `plan.kernel` calls it. */
  readonly name: "basic" | "rows" | "flat" | "tiles" | "pairs" | "staged";
  readonly code: string;
  readonly constants: Constants;
  /** The dimensions that it steps through itself. `outer_position` takes the rest. */
  readonly innerRank: number;
  /** How each operand's quads are moved. */
  readonly accesses: readonly Access[];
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
