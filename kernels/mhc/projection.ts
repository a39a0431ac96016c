import { scratchOperand } from "../runtime/elementwise/dense_operands.ts";
import type { Dispatch } from "../../wgsl/read/dispatch.ts";
import type { Operand } from "../runtime/plan/program.ts";
import { type DType, sizeOf } from "../runtime/tensor/dtype.ts";
import { roundUp } from "../runtime/tensor/layout.ts";
import type { Placed, TokenPiece } from "./token_pieces.ts";

/** The product of each token's K values with the weights, which is the first of two passes. */
export interface Projection {
  /** The operation, for labels and tuning keys. */
  readonly label: string;
  readonly dtype: DType;
  /** B. */
  readonly tokens: number;
  /** K. */
  readonly rowLength: number;
  /** The sums for each token. */
  readonly outputs: number;
  /** Whether the sum of squares is wanted too. */
  readonly norm: boolean;
  /** Whether the weights are [outputs, K] rather than [K, outputs]. */
  readonly weightsAlongK: boolean;
  /** n, if the values come from a fused post step. */
  readonly fusedStreams?: number;
}

/** A kernel for a projection. It leaves a record of sums for each token and span. */
export interface Projector {
  readonly projection: Projection;
  /** Its name in `plan.kernel`. */
  readonly kernel: string;
  /** The records of each token. */
  readonly splits: number;
  /** The scratch area that holds the records. */
  readonly partials: Operand;
  /** The dispatch for some tokens. A fused projection also takes the post step's tensors. */
  dispatch(piece: TokenPiece<"x" | "partials">, weight: Placed, post?: PostPiece): Dispatch;
}

/** The tensors of a post step that a projection carries out on the way. */
export type PostPiece = TokenPiece<"f" | "post" | "comb" | "streams">;

/** How K is cut. */
export interface Spans {
  /** The length of what is cut: K, or C in a fused step. */
  readonly runLength: number;
  /** The length of each span but the last. */
  readonly span: number;
  /** The number of spans. */
  readonly splits: number;
}

/** The outputs that one workgroup takes. More would not stay in registers. */
export const MOST_COLUMNS = 24;

/** From this many tokens on, the records stay under a quarter of x's size. */
const SCRATCH_BOUNDED_FROM = 1024;

/** The vectors in one record of partial sums. */
export function recordQuads({ outputs, norm }: Projection): number {
  return Math.ceil(outputs / 4) + Number(norm);
}

/** The most spans whose records keep to the bound on scratch memory. */
export function affordableSplits(projection: Projection): number {
  const { tokens, rowLength, dtype } = projection;
  if (tokens < SCRATCH_BOUNDED_FROM) return Infinity;
  return Math.max(Math.ceil(rowLength * sizeOf(dtype) / 4 / (16 * recordQuads(projection))) - 1, 1);
}

/** Cuts a run into about `wanted` spans, each a multiple of `step` and at most `longest`. */
export function cutSpans(
  projection: Projection,
  wanted: number,
  step: number,
  longest: number,
): Spans {
  const runLength = projection.rowLength / (projection.fusedStreams ?? 1);
  const splits = Math.max(Math.min(wanted, affordableSplits(projection)), 1);
  const span = Math.min(roundUp(runLength / splits, step), longest);
  return { runLength, span, splits: Math.ceil(runLength / span) };
}

/** A projector with the scratch memory that its spans need. */
export function projectorOf(
  name: string,
  projection: Projection,
  { splits }: Spans,
  dispatch: Projector["dispatch"],
): Projector {
  const shape = [projection.tokens, splits * recordQuads(projection) * 4];
  const partials = scratchOperand("partials", { dtype: "f32", shape });
  return { projection, kernel: `${name}, ${splits} splits`, splits, partials, dispatch };
}
