// The first pass of every operation but post: each token's K values times the weights. This file
// has what its three kernels share, and the launch of wgsl/projection_basic.wgsl.

import {
  type Constants,
  type Dispatch,
  type DType,
  type Gpu,
  roundUp,
  sizeOf,
} from "../runtime/mod.ts";
import {
  areWide,
  dispatchOf,
  dtypeHelpers,
  hasVectors,
  octetHelpers,
  quadHelpers,
  rowHelpers,
  type TokenPiece,
} from "./dispatch.ts";
import basic from "./wgsl/projection_basic.wgsl" with { type: "text" };
import shared from "./wgsl/shared/projection.wgsl" with { type: "text" };
import spanFile from "./wgsl/shared/span.wgsl" with { type: "text" };

/** The work of a projection. */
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
  /** n, if a post step makes the values on the way. */
  readonly fusedStreams?: number;
  /** Whether that step also leaves the blend of its streams in y. */
  readonly blends?: boolean;
}

/** How one of the kernels shares a projection out among workgroups. */
export interface ProjectionGrid {
  readonly kernel: "basic" | "tiled" | "matrix";
  /** Its name in `plan.kernel`. */
  readonly name: string;
  readonly file: string;
  /** Those that only its own file uses. */
  readonly constants: Constants;
  /** The length of each span but the last. */
  readonly span: number;
  /** The number of spans. */
  readonly splits: number;
  /** The length of a span that a workgroup takes at a time. */
  readonly tileStep: number;
  /** The workgroups that share the outputs. */
  readonly columnBlocks: number;
  /** The tokens that a workgroup takes at a time. */
  readonly blockTokens: number;
  /** The workgroups that take turns at a span's blocks. By default each block has its own. */
  readonly tokenGroups?: number;
  readonly workgroupBytes: number;
}

/** The outputs that one workgroup takes. More would not stay in registers. */
export const MOST_COLUMNS = 24;

/** As many outputs as a head of four streams has. */
export const FEW_OUTPUTS = 4;

/** From this many tokens on, the records stay under a quarter of x's size. */
const SCRATCH_BOUNDED_FROM = 1024;

const BASIC_SPAN = 1024;

/** The quads in one record of partial sums. */
export function recordQuads({ outputs, norm }: Projection): number {
  return Math.ceil(outputs / 4) + Number(norm);
}

/** The quads that hold one token's gates in a fused step. */
export function gateRows({ fusedStreams, blends }: Projection): number {
  return fusedStreams ? fusedStreams + (blends ? 2 : 1) : 0;
}

/** The most spans whose records keep to the bound on scratch memory. */
export function affordableSplits(projection: Projection): number {
  const { tokens, rowLength, dtype } = projection;
  if (tokens < SCRATCH_BOUNDED_FROM) return Infinity;
  return Math.max(Math.ceil(rowLength * sizeOf(dtype) / 4 / (16 * recordQuads(projection))) - 1, 1);
}

/** Cuts K, or C if fused, into about `wanted` spans that are multiples of `step`, to `longest`. */
export function cutSpans(
  projection: Projection,
  wanted: number,
  step: number,
  longest: number,
): Pick<ProjectionGrid, "span" | "splits" | "tileStep"> {
  const runLength = projection.rowLength / (projection.fusedStreams ?? 1);
  const splits = Math.max(Math.min(wanted, affordableSplits(projection)), 1);
  const span = Math.min(roundUp(runLength / splits, step), longest);
  return { span, splits: Math.ceil(runLength / span), tileStep: step };
}

/** A workgroup for each record. */
export function basicGrid(projection: Projection): ProjectionGrid {
  return {
    ...cutSpans(projection, Math.ceil(projection.rowLength / BASIC_SPAN), 1, 8 * BASIC_SPAN),
    kernel: "basic",
    name: "basic",
    file: basic,
    constants: {},
    columnBlocks: 1,
    blockTokens: 1,
    workgroupBytes: 0,
  };
}

/** The projection of one piece, which has `x`, `weight`, `partials` and a fused step's tensors. */
export function projectionDispatch(
  gpu: Gpu,
  projection: Projection,
  grid: ProjectionGrid,
  piece: TokenPiece,
): Dispatch {
  const { label, dtype, rowLength, outputs, weightsAlongK, fusedStreams, blends } = projection;
  const { kernel, span, splits, blockTokens, columnBlocks } = grid;
  const { x, weight, partials, f, post, comb, streams, pre, y } = piece;
  const tokens = x.shape[0];
  const runLength = rowLength / (fusedStreams ?? 1);
  const tokenGroups = Math.min(Math.ceil(tokens / blockTokens), grid.tokenGroups ?? Infinity);

  const rows: TokenPiece = { x, ...fusedStreams && { f, streams }, ...blends && { y } };
  const gates: TokenPiece = fusedStreams ? { post, comb, ...blends && { pre } } : {};
  const weightVectors = kernel !== "basic" &&
    hasVectors(weight, weightsAlongK ? runLength : outputs);
  const access = kernel === "basic"
    ? [quadHelpers("x", x, false)]
    : (kernel === "matrix" ? octetHelpers : rowHelpers)(runLength, rows);

  return dispatchOf(gpu, {
    label: `${label} ${kernel} projection`,
    files: [
      ...[grid.file, shared, spanFile, dtypeHelpers(gpu, dtype), ...access],
      quadHelpers("weight", weight, weightVectors),
      ...kernel === "tiled" ? rowHelpers(fusedStreams ?? 1, gates) : [],
    ],
    constants: {
      ...grid.constants,
      OUTPUTS: outputs,
      STREAMS: fusedStreams ?? 1,
      RECORD_QUADS: recordQuads(projection),
      GATE_ROWS: gateRows(projection),
      COLUMN_BLOCKS: columnBlocks,
      NORM: projection.norm,
      WEIGHTS_ALONG_K: weightsAlongK,
      FUSED: Boolean(fusedStreams),
      BLENDS: Boolean(blends),
      WHOLE_QUADS: runLength % 4 === 0,
      WHOLE_TILES: runLength % grid.tileStep === 0,
      WHOLE_BLOCKS: tokens % blockTokens === 0,
      ALL_VECTORS: weightVectors && Object.values(rows).every((it) => hasVectors(it, runLength)),
      WIDE: areWide(runLength, rows),
    },
    workgroups: tokenGroups * splits * columnBlocks,
    params: [tokens, rowLength, runLength, span, splits, tokenGroups],
    tensors: { partials, weight, ...rows, ...gates },
  });
}
