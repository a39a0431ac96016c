// The launch of wgsl/projection_matrix.wgsl, which explains the sizes.

import {
  type Gpu,
  InputError,
  type Launch,
  roundUp,
  type SubgroupMatrixConfig,
  type Tunable,
  UnsupportedError,
} from "../runtime/mod.ts";
import {
  affordableSplits,
  FEW_OUTPUTS,
  MOST_COLUMNS,
  type Projection,
  type ProjectionGrid,
} from "./projection.ts";
import file from "./wgsl/projection_matrix.wgsl" with { type: "text" };

/** What `tune` tries. */
export const MATRIX_SPACE = {
  workgroupSize: [32, 64, 128, 256, 512],
  /** The most inputs whose weights one subgroup holds. It is lowered until the memory fits. */
  slice: [8, 16, 32, 64, 128],
  /** The blocks of tokens that are fetched together. */
  blocks: [1, 2, 4],
  /** The tokens are shared out until the grid has about this many workgroups. */
  workgroups: [66, 132, 264, 396, 528, 1056],
};

/** Batches up to this size fill the GPU only with single blocks. */
const MOST_FEW_TOKENS = 128;

/** lavapipe ends an invocation's loops after 65,535 iterations, those within matrices included. */
const MOST_SOFTWARE_TURNS = 64;

/** The device's best tile for a projection: f32 sums, the least padding, then the most work. */
function tileFor(gpu: Gpu, { outputs }: Projection): SubgroupMatrixConfig | undefined {
  return gpu.subgroupMatrixConfigs
    .filter(({ componentType, resultComponentType, M, N, K }) =>
      resultComponentType === "f32" && (componentType === "f32" || gpu.features.has("f16")) &&
      [M, N, K].every((size) => Number.isInteger(Math.log2(size))) && Math.min(N, K) >= 4
    )
    .sort((a, b) =>
      roundUp(outputs, a.N) - roundUp(outputs, b.N) || b.M * b.N * b.K - a.M * a.N * a.K
    )[0];
}

/** The tuning key, and the default launch with the largest workgroup whose memory fits. */
export function matrixDefaults(gpu: Gpu, projection: Projection): Tunable {
  const { label, dtype, tokens, outputs } = projection;
  const { limits } = gpu;
  const tile = tileFor(gpu, projection);
  if (!tile) {
    throw new UnsupportedError(
      `the matrix variant needs subgroup matrices with f32 sums, which ${gpu.info.name} lacks ` +
        "under this WebGPU. Dawn has them on some devices",
    );
  }
  const least = Math.max(limits.maxSubgroupSize, tile.M, tile.N, 32);
  const isHalf = dtype !== "f32";
  // A software renderer gets a launch that compiles quickly. The other was tuned on an H200, whose
  // 132 multiprocessors each hold one workgroup, or two if there are few outputs.
  const launch = gpu.info.software
    ? { workgroupSize: least, slice: 8, blocks: 1, workgroups: 66 }
    : {
      workgroupSize: 256,
      slice: 64,
      blocks: isHalf && tokens > MOST_FEW_TOKENS ? 2 : 1,
      workgroups: isHalf && outputs <= FEW_OUTPUTS ? 264 : 132,
    };
  while (
    launch.workgroupSize > least && (launch.workgroupSize > limits.workgroupSize ||
      matrixGrid(gpu, projection, launch).workgroupBytes > limits.workgroupBytes)
  ) launch.workgroupSize /= 2;
  const batch = tokens <= MOST_FEW_TOKENS ? `B<=${MOST_FEW_TOKENS}` : "B=many";
  return { key: `mhc/${label}/${dtype}/N=${outputs},${batch},matrix`, launch, space: MATRIX_SPACE };
}

/** Whether the device has matrices, and they beat multiply-adds at such a size on an H100. */
export function matrixIsFaster(gpu: Gpu, projection: Projection): boolean {
  const { dtype, tokens, rowLength, outputs, norm, fusedStreams } = projection;
  const isHalf = dtype !== "f32";
  const values = tokens * rowLength;
  const fewestValues = 2 ** (isHalf && outputs === MOST_COLUMNS ? 21 : 22);
  // In f32, the tiled kernel is as fast on a large x, unless a fused post step adds to its
  // arithmetic. In the GEMM, which takes no norm, it is as fast at every size.
  const mostValues = isHalf || fusedStreams ? Infinity : norm ? 2 ** 24 : 0;
  const suitsSize = tokens >= MOST_FEW_TOKENS && values >= fewestValues && values <= mostValues;
  // More outputs make several workgroups scale the same x. Few leave little to gain.
  const suitsOutputs = outputs <= FEW_OUTPUTS
    ? rowLength >= 2 ** 13
    : outputs === MOST_COLUMNS || isHalf && outputs < MOST_COLUMNS;
  const suitsDevice = gpu.info.vendor === "nvidia" && tileFor(gpu, projection);
  if (!suitsDevice || !suitsSize || !suitsOutputs) return false;
  const { splits } = matrixGrid(gpu, projection, matrixDefaults(gpu, projection).launch);
  return splits <= affordableSplits(projection);
}

/** The sizes that follow from a launch, on a device that has a tile. */
export function matrixGrid(gpu: Gpu, projection: Projection, launch: Launch): ProjectionGrid {
  const { dtype, tokens, rowLength, outputs, norm, weightsAlongK, fusedStreams } = projection;
  const { workgroupSize, slice, blocks, workgroups } = launch;
  const { minSubgroupSize, maxSubgroupSize } = gpu.limits;
  const { M, N, K, componentType } = tileFor(gpu, projection)!;
  const least = Math.max(maxSubgroupSize, M, roundUp(MOST_COLUMNS, N));
  if (workgroupSize < least) {
    throw new InputError(`workgroupSize must be ${least} or more here, but is ${workgroupSize}`);
  }
  const runs = fusedStreams ?? 1;
  const slices = workgroupSize / maxSubgroupSize;
  const columnBlocks = Math.ceil(outputs / roundUp(MOST_COLUMNS, N));
  const columns = roundUp(outputs / columnBlocks, N);
  const stagedTokens = Math.max(M, workgroupSize / minSubgroupSize);
  const lanes = workgroupSize / stagedTokens;
  const [cellBytes, weightParts] = componentType === "f16" ? [8, 2] : [16, 1];
  const valueParts = dtype === "f32" ? weightParts : 1;
  // The cells after each staged row put the next one in other banks.
  const padding = 16 / cellBytes;

  // `length` is the inputs in a span, over all its runs. The cells hold weights, and then values.
  const cellsFor = (length: number): number => {
    const quads = length / slices / 4;
    return Math.max(stagedTokens * (valueParts * quads + padding), columns * (quads + padding));
  };
  const bytesFor = (length: number): number =>
    slices * (cellsFor(length) * cellBytes + 4 * stagedTokens * columns) + 8 * columns;
  // A span is whole tiles for each slice, and whole octets of each run for each lane.
  let unit = slices * K;
  while (unit % (8 * lanes * runs) !== 0) unit += slices * K;
  let length = unit *
    Math.max(Math.min(Math.floor(slices * slice / unit), Math.ceil(rowLength / unit)), 1);
  while (length > unit && bytesFor(length) > gpu.limits.workgroupBytes) length -= unit;

  const splits = Math.ceil(rowLength / length);
  const fetches = Math.ceil(tokens / (blocks * stagedTokens));
  const wantedGroups = Math.max(Math.floor(workgroups / (splits * columnBlocks)), 1);
  const mostTurns = gpu.info.software ? MOST_SOFTWARE_TURNS : Infinity;
  const turns = Math.min(Math.ceil(fetches / wantedGroups), mostTurns);

  const lineColumns = weightsAlongK ? 1 : 4;
  const slicePlaces = length / slices / 4 * lineColumns;
  // The most invocations that a line of weights can have, and that share each slice evenly.
  const mostStagers = 2 ** Math.floor(Math.log2(workgroupSize / (columns / lineColumns)));
  const stagers = Math.min(mostStagers, slicePlaces & -slicePlaces, 2 * lanes * lineColumns);
  return {
    kernel: "matrix",
    name: `${fusedStreams ? "fused " : ""}matrix ${M}×${N}×${K}`,
    file,
    span: length / runs,
    tileStep: length / runs,
    splits,
    columnBlocks,
    blockTokens: blocks * stagedTokens,
    tokenGroups: Math.ceil(fetches / turns),
    workgroupBytes: bytesFor(length),
    constants: {
      WORKGROUP_SIZE: workgroupSize,
      FIXED_WIDTH: minSubgroupSize === maxSubgroupSize,
      F16_OPERANDS: componentType === "f16",
      TILE_M: M,
      TILE_N: N,
      TILE_K: K,
      SPLITS: splits,
      SLICES: slices,
      STEPS: length / slices / K,
      COLUMNS: columns,
      COLUMN_TILES: columns / N,
      TOKENS: stagedTokens,
      BLOCKS: blocks,
      BANDS: stagedTokens / M,
      LANES: lanes,
      LANE_BITS: Math.log2(lanes),
      QUADS: length / lanes / 4,
      OCTETS: length / lanes / 8 / runs,
      COMB_LOADS: Math.ceil(runs * runs / lanes),
      POST_LOADS: Math.ceil(runs / lanes),
      VALUE_PARTS: valueParts,
      WEIGHT_PARTS: weightParts,
      CELLS: cellsFor(length),
      PADDING: padding,
      LINE_COLUMNS: lineColumns,
      STAGERS: stagers,
      WEIGHT_LOADS: slices * slicePlaces / stagers,
      RECORD_ROUNDS: Math.ceil((columns / 2 + (norm ? 2 : 0)) / lanes),
    },
  };
}
