import { InputError } from "../../runtime/device/errors.ts";
import type { SubgroupMatrixConfig } from "../../runtime/mod.ts";
import type { Gpu } from "../../runtime/tensor/gpu.ts";
import { roundUp } from "../../runtime/tensor/layout.ts";
import { MOST_COLUMNS, type Projection } from "../projection.ts";
import type { Blocking } from "../span_projector.ts";

export type MatrixLaunch = {
  workgroupSize: number;
  /** The most inputs whose weights one subgroup holds. It is lowered until the memory fits. */
  slice: number;
  /** The blocks of tokens that are fetched together. */
  blocks: number;
  /** The tokens are shared out until the grid has about this many workgroups. */
  workgroups: number;
};

/** The sizes that follow from a launch and a tile. wgsl/projection.wgsl explains them. */
export interface Slicing extends Blocking {
  /** The tokens that are staged at a time. */
  readonly stagedTokens: number;
  /** One for each of the widest subgroups. */
  readonly slices: number;
  /** The tiles along one slice. */
  readonly steps: number;
  /** The invocations that share a token. */
  readonly lanes: number;
  /** The quads that each of them takes. */
  readonly quads: number;
  /** The operands that one value of x is cut into. */
  readonly valueParts: number;
  /** The operands that one weight is cut into. */
  readonly weightParts: number;
  /** The length of each slice's staging array, in quads of operands. */
  readonly cells: number;
  /** The cells after each staged row, which put the next one in other banks. */
  readonly padding: number;
}

/** lavapipe ends an invocation's loops after 65,535 iterations, those within matrices included. */
const MOST_SOFTWARE_TURNS = 64;

/** The device's best tile for a projection: f32 sums, the least padding, then the most work. */
export function tileFor(gpu: Gpu, { outputs }: Projection): SubgroupMatrixConfig | undefined {
  return gpu.subgroupMatrixConfigs
    .filter(({ componentType, resultComponentType, M, N, K }) =>
      resultComponentType === "f32" && (componentType === "f32" || gpu.features.has("f16")) &&
      [M, N, K].every((size) => Number.isInteger(Math.log2(size))) && Math.min(N, K) >= 4
    )
    .sort((a, b) =>
      roundUp(outputs, a.N) - roundUp(outputs, b.N) || b.M * b.N * b.K - a.M * a.N * a.K
    )[0];
}

/** The sizes of the matrix projection under a launch. */
export function slicingOf(
  { info, limits }: Gpu,
  { dtype, tokens, rowLength, outputs, fusedStreams = 1 }: Projection,
  tile: SubgroupMatrixConfig,
  { workgroupSize, slice, blocks, workgroups }: MatrixLaunch,
): Slicing {
  const least = Math.max(limits.maxSubgroupSize, tile.M, roundUp(MOST_COLUMNS, tile.N));
  if (workgroupSize < least) {
    throw new InputError(`workgroupSize must be ${least} or more here, but is ${workgroupSize}`);
  }
  const slices = workgroupSize / limits.maxSubgroupSize;
  const columnBlocks = Math.ceil(outputs / roundUp(MOST_COLUMNS, tile.N));
  const columns = roundUp(outputs / columnBlocks, tile.N);
  const stagedTokens = Math.max(tile.M, workgroupSize / limits.minSubgroupSize);
  const lanes = workgroupSize / stagedTokens;
  const blockTokens = blocks * stagedTokens;
  const isF16 = tile.componentType === "f16";
  const [cellBytes, weightParts] = isF16 ? [8, 2] : [16, 1];
  const valueParts = dtype === "f32" ? weightParts : 1;
  const padding = 16 / cellBytes;
  const mostTurns = info.software ? MOST_SOFTWARE_TURNS : Infinity;

  const slicing = (length: number): Slicing => {
    const sliceQuads = length / slices / 4;
    const cells = Math.max(
      stagedTokens * (valueParts * sliceQuads + padding),
      columns * (sliceQuads + padding),
    );
    const [runLength, span] = [rowLength / fusedStreams, length / fusedStreams];
    const splits = Math.ceil(runLength / span);
    const fetches = Math.ceil(tokens / blockTokens);
    const wantedGroups = Math.max(Math.floor(workgroups / (splits * columnBlocks)), 1);
    const turns = Math.min(Math.ceil(fetches / wantedGroups), mostTurns);
    return {
      ...{ runLength, span, splits, tileStep: span, tokenGroups: Math.ceil(fetches / turns) },
      ...{ columns, columnBlocks, blockTokens, stagedTokens, workgroupSize, slices, lanes },
      ...{ valueParts, weightParts, cells, padding },
      steps: length / slices / tile.K,
      quads: length / lanes / 4,
      workgroupBytes: slices * (cells * cellBytes + 4 * stagedTokens * columns) + 8 * columns,
    };
  };
  // A span is whole tiles for each slice, and whole octets of each stream for each lane.
  const tileLength = slices * tile.K;
  let unit = tileLength;
  while (unit % (8 * lanes * fusedStreams) !== 0) unit += tileLength;
  let length = Math.min(unit * Math.floor(slices * slice / unit), roundUp(rowLength, unit));
  while (length > unit && slicing(length).workgroupBytes > limits.workgroupBytes) length -= unit;
  return slicing(Math.max(length, unit));
}
