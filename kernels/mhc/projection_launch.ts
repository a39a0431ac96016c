import { sizeOf } from "../runtime/dtype.ts";
import { InputError } from "../runtime/errors.ts";
import type { Gpu } from "../runtime/gpu.ts";
import { assertInSpace, chooseLaunch, type Launch, type Tunable } from "../runtime/launch.ts";
import { roundUp } from "../runtime/layout.ts";
import type { DType } from "../runtime/dtype.ts";

/** What is projected. */
export interface Projection {
  /** The operation, for labels and tuning keys. */
  readonly label: string;
  /** The dtype of the values. */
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

/** The tuned projection's launch parameters. projection_tiled.wgsl explains most. */
export type ProjectionLaunch = {
  workgroupSize: number;
  rows: number;
  lanes: number;
  segments: number;
  sharers: number;
  /** K is split until the grid has about this many workgroups. */
  workgroups: number;
};

/** How K is cut. */
export interface Spans {
  /** The length of what is cut: K, or C in a fused step. */
  readonly runLength: number;
  /** The length of each span but the last. */
  readonly span: number;
  /** The number of spans. */
  readonly splits: number;
}

/** The sizes that follow from a launch. */
export interface Tiling extends Spans {
  /** The outputs that one workgroup takes: a multiple of 4. */
  readonly columns: number;
  /** The workgroups that share the outputs. */
  readonly columnBlocks: number;
  /** The tokens that one workgroup takes. */
  readonly blockTokens: number;
  /** The vectors that the shader's main workgroup array holds. */
  readonly sharedQuads: number;
  /** The vectors that a fused step's gates take. */
  readonly gateQuads: number;
}

/** More sums for each row would not stay in registers. */
const MOST_COLUMNS = 24;

/** lavapipe ends loops after 65,535 iterations, and long f32 sums lose digits. */
const MOST_TILES_PER_SPAN = 1024;

/** From this many tokens on, the records stay under a quarter of x's size. */
const SCRATCH_BOUNDED_FROM = 1024;

const SPACE = {
  workgroupSize: [32, 64, 128, 256],
  rows: [1, 2, 3, 4],
  lanes: [2, 4, 8, 16, 32],
  segments: [1, 2, 4, 8],
  sharers: [1, 2],
  workgroups: [66, 132, 264, 396, 528, 1056],
};

/** Defaults by the most tokens that each serves, tuned on an H100. */
const GPU_LAUNCHES: readonly (readonly [number, ProjectionLaunch])[] = [
  [4, { workgroupSize: 128, rows: 1, lanes: 32, segments: 1, sharers: 1, workgroups: 132 }],
  [32, { workgroupSize: 256, rows: 1, lanes: 16, segments: 2, sharers: 2, workgroups: 132 }],
  [256, { workgroupSize: 256, rows: 2, lanes: 16, segments: 4, sharers: 2, workgroups: 132 }],
  [Infinity, { workgroupSize: 256, rows: 4, lanes: 16, segments: 4, sharers: 2, workgroups: 132 }],
];

/** Compiles quickly on a software renderer, and fits the least workgroup memory a device may have. */
const MODEST_LAUNCH: ProjectionLaunch = {
  workgroupSize: 64,
  rows: 2,
  lanes: 8,
  segments: 1,
  sharers: 2,
  workgroups: 66,
};

/** The vectors in one record of partial sums. */
export function recordQuads({ outputs, norm }: Projection): number {
  return Math.ceil(outputs / 4) + Number(norm);
}

/** Cuts a run into about `wanted` spans, each a multiple of `step` and at most `longest`. */
export function cutSpans(
  projection: Projection,
  wanted: number,
  step: number,
  longest: number,
): Spans {
  const { tokens, rowLength, dtype, fusedStreams = 1 } = projection;
  const runLength = rowLength / fusedStreams;
  const affordable = tokens < SCRATCH_BOUNDED_FROM
    ? Infinity
    : Math.ceil(rowLength * sizeOf(dtype) / 4 / (16 * recordQuads(projection))) - 1;
  const splits = Math.max(Math.min(wanted, affordable), 1);
  const span = Math.min(roundUp(runLength / splits, step), longest);
  return { runLength, span, splits: Math.ceil(runLength / span) };
}

/** The sizes of the tuned projection under a launch. */
export function tilingOf(projection: Projection, launch: ProjectionLaunch): Tiling {
  const { tokens, outputs, norm, fusedStreams } = projection;
  const { workgroupSize, rows, lanes, workgroups } = launch;
  const segments = fusedStreams ?? launch.segments;
  const columnBlocks = Math.ceil(outputs / MOST_COLUMNS);
  const columns = roundUp(outputs / columnBlocks, 4);
  const rowGroups = workgroupSize / lanes;
  const blockTokens = rows * rowGroups;
  const step = 4 * lanes * (fusedStreams ? 1 : segments);
  const splits = Math.floor(workgroups / (Math.ceil(tokens / blockTokens) * columnBlocks));
  const staging = lanes * segments * (columns + 1);
  const reduction = rowGroups * (columns / 4 + Number(norm)) * (lanes + 1);
  return {
    ...cutSpans(projection, splits, step, step * MOST_TILES_PER_SPAN),
    columns,
    columnBlocks,
    blockTokens,
    sharedQuads: Math.max(staging, reduction),
    gateQuads: fusedStreams ? blockTokens * (fusedStreams + 1) : 0,
  };
}

/** The workgroup memory that a tiling uses. */
export function workgroupBytesOf({ sharedQuads, gateQuads }: Tiling): number {
  return 16 * (sharedQuads + gateQuads);
}

/** The launch of a tuned projection, with `extra` parameters for the pass that follows it. */
export function chooseProjectionLaunch<Extra extends Launch>(
  gpu: Gpu,
  projection: Projection,
  extra: Omit<Tunable<Extra>, "key">,
  overrides?: Launch,
): Tunable<ProjectionLaunch & Extra> {
  const { label, dtype, tokens, outputs } = projection;
  const [mostTokens, preferred] = GPU_LAUNCHES.find(([most]) => tokens <= most)!;
  const fits = preferred.workgroupSize <= gpu.limits.workgroupSize &&
    workgroupBytesOf(tilingOf(projection, preferred)) <= gpu.limits.workgroupBytes;
  const tunable = chooseLaunch(gpu, {
    key: `mhc/${label}/${dtype}/N=${outputs},B${
      mostTokens < Infinity ? `<=${mostTokens}` : "=many"
    }`,
    launch: { ...(fits && !gpu.info.software ? preferred : MODEST_LAUNCH), ...extra.launch },
    space: { ...SPACE, ...extra.space },
  } as Tunable<ProjectionLaunch & Extra>, overrides);
  assertInSpace(tunable, Object.keys(tunable.space).filter((name) => name !== "workgroups"));
  const { workgroupSize, lanes, sharers } = tunable.launch;
  if (workgroupSize % (lanes * sharers) !== 0) {
    throw new InputError(`lanes × sharers (${lanes} × ${sharers}) must divide ${workgroupSize}`);
  }
  return tunable;
}
