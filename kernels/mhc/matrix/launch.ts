import {
  assertInSpace,
  chooseLaunch,
  type Launch,
  type Tunable,
} from "../../runtime/device/launch.ts";
import type { SubgroupMatrixConfig } from "../../runtime/mod.ts";
import type { Gpu } from "../../runtime/tensor/gpu.ts";
import { affordableSplits, MOST_COLUMNS, type Projection } from "../projection.ts";
import { type MatrixLaunch, slicingOf } from "./slicing.ts";

/** What `tune` tries. All but `workgroups` must keep to these. */
export const MATRIX_SPACE = {
  workgroupSize: [32, 64, 128, 256, 512],
  slice: [8, 16, 32, 64, 128],
  blocks: [1, 2, 4],
  workgroups: [66, 132, 264, 396, 528, 1056],
};

/** Compiles quickly on a software renderer. */
const MODEST: MatrixLaunch = { workgroupSize: 32, slice: 8, blocks: 1, workgroups: 66 };

/** Batches up to this size fill the GPU only with single blocks. */
const MOST_FEW_TOKENS = 128;

/** As many as a head of four streams has. */
const FEW_OUTPUTS = 4;

/** Tuned on an H200, whose 132 multiprocessors each hold one workgroup, or two of few outputs. */
function preferredLaunch({ dtype, tokens, outputs }: Projection): MatrixLaunch {
  const isHalf = dtype !== "f32";
  return {
    workgroupSize: 256,
    slice: 64,
    blocks: isHalf && tokens > MOST_FEW_TOKENS ? 2 : 1,
    workgroups: isHalf && outputs <= FEW_OUTPUTS ? 264 : 132,
  };
}

/** The preferred launch, with the largest workgroup whose memory fits the device. */
function defaultLaunch(gpu: Gpu, projection: Projection, tile: SubgroupMatrixConfig): MatrixLaunch {
  const { limits } = gpu;
  const least = Math.max(limits.maxSubgroupSize, tile.M, tile.N, MODEST.workgroupSize);
  if (gpu.info.software) return { ...MODEST, workgroupSize: least };
  const launch = preferredLaunch(projection);
  while (
    launch.workgroupSize > least && (launch.workgroupSize > limits.workgroupSize ||
      slicingOf(gpu, projection, tile, launch).workgroupBytes > limits.workgroupBytes)
  ) launch.workgroupSize /= 2;
  return launch;
}

/** Whether matrices were measured to beat multiply-adds at such a size, on an H100. */
export function matrixIsFaster(
  gpu: Gpu,
  projection: Projection,
  tile: SubgroupMatrixConfig,
): boolean {
  const { dtype, tokens, rowLength, outputs, fusedStreams } = projection;
  const isHalf = dtype !== "f32";
  const values = tokens * rowLength;
  const fewestValues = 2 ** (isHalf && outputs === MOST_COLUMNS ? 21 : 22);
  // In f32, multiply-adds keep up with memory on a long run, unless post adds to their work.
  const mostValues = isHalf || fusedStreams ? Infinity : 2 ** 24;
  const suitsSize = tokens >= MOST_FEW_TOKENS && values >= fewestValues && values <= mostValues;
  // More outputs make several workgroups scale the same x. Few leave little to gain.
  const suitsOutputs = outputs <= FEW_OUTPUTS
    ? rowLength >= 2 ** 13
    : outputs === MOST_COLUMNS || isHalf && outputs < MOST_COLUMNS;
  if (gpu.info.vendor !== "nvidia" || !suitsSize || !suitsOutputs) return false;
  const { splits } = slicingOf(gpu, projection, tile, defaultLaunch(gpu, projection, tile));
  return splits <= affordableSplits(projection);
}

/** The launch of a matrix projection, with `extra` parameters for the pass that follows it. */
export function chooseMatrixLaunch<Extra extends Launch>(
  gpu: Gpu,
  projection: Projection,
  tile: SubgroupMatrixConfig,
  extra: Omit<Tunable<Extra>, "key">,
  overrides?: Launch,
): Tunable<MatrixLaunch & Extra> {
  const { label, dtype, tokens, outputs } = projection;
  const batch = tokens <= MOST_FEW_TOKENS ? `B<=${MOST_FEW_TOKENS}` : "B=many";
  const tunable = chooseLaunch(gpu, {
    key: `mhc/${label}/${dtype}/N=${outputs},${batch},matrix`,
    launch: { ...defaultLaunch(gpu, projection, tile), ...extra.launch },
    space: { ...MATRIX_SPACE, ...extra.space },
  } as Tunable<MatrixLaunch & Extra>, overrides);
  assertInSpace(tunable, Object.keys(tunable.space).filter((name) => name !== "workgroups"));
  return tunable;
}
