// The launch of wgsl/projection_tiled.wgsl, which explains the parameters.

import { type Gpu, InputError, type Launch, roundUp, type Tunable } from "../runtime/mod.ts";
import {
  cutSpans,
  FEW_OUTPUTS,
  gateRows,
  MOST_COLUMNS,
  type Projection,
  type ProjectionGrid,
} from "./projection.ts";
import file from "./wgsl/projection_tiled.wgsl" with { type: "text" };

/** What `tune` tries. K is split until the grid has about `workgroups`. */
export const TILED_SPACE = {
  workgroupSize: [32, 64, 128, 256, 512],
  rows: [1, 2, 3, 4],
  lanes: [4, 8, 16, 32],
  segments: [1, 2, 4],
  sharers: [1, 2],
  workgroups: [66, 132, 264, 396, 528, 1056],
};

/** Batches up to each of these sizes share a launch. */
const BATCH_CLASSES = [4, 32, 256, Infinity];

/** lavapipe ends loops after 65,535 iterations, and long f32 sums lose digits. */
const MOST_TILES_PER_SPAN = 1024;

/** The two flags that tell whether shuffles are safe, as WebGPU counts them. */
const FLAG_BYTES = 32;

function launch(
  workgroupSize: number,
  rows: number,
  lanes: number,
  segments: number,
  sharers: number,
  workgroups: number,
): Launch {
  return { workgroupSize, rows, lanes, segments, sharers, workgroups };
}

// One launch for each batch class, tuned on an H100, whose 132 multiprocessors the grids fill.
const SMALL_BATCHES = [
  launch(128, 1, 32, 1, 1, 132),
  launch(128, 1, 8, 4, 2, 132),
  launch(128, 2, 8, 2, 2, 264),
];
const SINGLE = [...SMALL_BATCHES, launch(128, 4, 8, 2, 1, 264)];
const HALF = [...SMALL_BATCHES, launch(256, 4, 16, 2, 2, 132)];
const FUSED = [
  launch(128, 1, 8, 1, 1, 132),
  launch(128, 1, 8, 1, 2, 132),
  launch(256, 2, 16, 1, 2, 132),
];
const FUSED_HALF = [...FUSED, launch(256, 4, 16, 1, 2, 132)];
// In f32, four rows of every stream in flight do not fit the registers.
const FUSED_SINGLE = [...FUSED, launch(128, 2, 8, 1, 2, 264)];

/** For less workgroup memory. The last fits WebGPU's least limits at any size. */
const COMPACT = [launch(128, 2, 8, 2, 2, 264), launch(64, 2, 8, 2, 2, 396)];

/** Compiles quickly on a software renderer. */
const MODEST = launch(64, 2, 4, 2, 2, 66);

/** The tuning key and the default launch. */
export function tiledDefaults(gpu: Gpu, projection: Projection): Tunable {
  const { label, dtype, tokens, outputs, fusedStreams } = projection;
  const batchClass = BATCH_CLASSES.findIndex((most) => tokens <= most);
  const mostTokens = BATCH_CLASSES[batchClass];
  const batch = mostTokens < Infinity ? `B<=${mostTokens}` : "B=many";
  const [single, half] = fusedStreams ? [FUSED_SINGLE, FUSED_HALF] : [SINGLE, HALF];
  const preferred = (dtype === "f32" ? single : half)[batchClass];
  const launch =
    [preferred, ...COMPACT].find((it) =>
      !gpu.info.software && it.workgroupSize <= gpu.limits.workgroupSize &&
      tiledGrid(gpu, projection, it).workgroupBytes <= gpu.limits.workgroupBytes
    ) ?? MODEST;
  return { key: `mhc/${label}/${dtype}/N=${outputs},${batch}`, launch, space: TILED_SPACE };
}

/** The sizes that follow from a launch. */
export function tiledGrid(gpu: Gpu, projection: Projection, launch: Launch): ProjectionGrid {
  const { dtype, tokens, outputs, norm, fusedStreams } = projection;
  const { workgroupSize, rows, lanes, sharers, workgroups } = launch;
  const segments = fusedStreams ?? launch.segments;
  const tileQuads = lanes * segments;
  if (workgroupSize % (lanes * sharers) !== 0) {
    throw new InputError(`lanes × sharers (${lanes} × ${sharers}) must divide ${workgroupSize}`);
  }
  if (tileQuads > workgroupSize) {
    throw new InputError(`lanes × segments (${tileQuads}) must not pass ${workgroupSize}`);
  }
  const columnBlocks = Math.ceil(outputs / MOST_COLUMNS);
  const columns = roundUp(outputs / columnBlocks, 4);
  const sumQuads = columns / 4 + Number(norm);
  const rowGroups = workgroupSize / lanes;
  const blockTokens = rows * rowGroups;
  const tileStep = 4 * tileQuads / (fusedStreams ?? 1);
  const splits = Math.floor(workgroups / (Math.ceil(tokens / blockTokens) * columnBlocks));
  const shuffles = gpu.features.has("subgroups") && lanes * sharers <= gpu.limits.maxSubgroupSize;
  // One array holds the weights, and then the lanes' sums.
  const laneCells = rowGroups * (lanes + 1) * (shuffles ? 1 : sumQuads);
  const tileRows = Math.max(tileQuads, Math.ceil(laneCells / (columns + 1)));
  return {
    ...cutSpans(projection, splits, tileStep, tileStep * MOST_TILES_PER_SPAN),
    kernel: "tiled",
    name: fusedStreams ? "fused" : "tiled",
    file,
    columnBlocks,
    blockTokens,
    workgroupBytes: 16 * (tileRows * (columns + 1) + blockTokens * gateRows(projection)) +
      (shuffles ? FLAG_BYTES : 0),
    constants: {
      WORKGROUP_SIZE: workgroupSize,
      ROWS: rows,
      LANES: lanes,
      LANE_BITS: Math.log2(lanes),
      SEGMENTS: segments,
      SHARERS: sharers,
      COLUMNS: columns,
      COLUMN_QUADS: columns / 4,
      SUM_QUADS: sumQuads,
      TILE_ROWS: tileRows,
      WEIGHT_LOADS: Math.ceil(columns / Math.floor(workgroupSize / tileQuads)),
      SHUFFLES: shuffles,
      HALVINGS: Math.log2(Math.min(rows & -rows, lanes)),
      // The next tile's loads then go out before the barrier. On an H100 that saves these kernels
      // up to 7%, and costs the others up to 5%.
      LATE_BARRIERS: dtype !== "f32" && (Boolean(fusedStreams) || outputs <= FEW_OUTPUTS),
    },
  };
}
