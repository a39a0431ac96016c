// Chooses the kernels of the operations that take two passes, and puts their dispatches in order.

import {
  assertInSpace,
  byteSpan,
  chooseLaunch,
  type Gpu,
  numel,
  type Program,
  scratchOperand,
  type Tunable,
} from "../runtime/mod.ts";
import { hasVectors, type NamedOperands, tokenPieces } from "./dispatch.ts";
import { type Finish, gemmFinish, layerFinish } from "./finish.ts";
import { MATRIX_SPACE, matrixDefaults, matrixGrid, matrixIsFaster } from "./matrix.ts";
import { postProgram } from "./post.ts";
import {
  basicGrid,
  type Projection,
  projectionDispatch,
  type ProjectionGrid,
  recordQuads,
} from "./projection.ts";
import type { GateSettings, MhcOptions, ResolvedEpilogue } from "./settings.ts";
import { TILED_SPACE, tiledDefaults, tiledGrid } from "./tiled.ts";

/** With more streams a token takes several workgroups, which would each repeat the post step. */
const MOST_FUSED_STREAMS = 4;

/** The storage buffers of a fused projection that blends. */
const BLENDING_BUFFERS = 9;

function chooseGrid(
  gpu: Gpu,
  projection: Projection,
  finish: Finish,
  { variant, launch = {} }: MhcOptions,
): { grid: ProjectionGrid; tunable?: Tunable } {
  if (variant === "basic") return { grid: basicGrid(projection) };
  // `tuned` keeps to the tiled kernel for a caller who sets a parameter that only it has.
  const asksForTiled = Object.keys(launch).some((it) => it in TILED_SPACE && !(it in MATRIX_SPACE));
  const onMatrices = variant === "matrix" || !asksForTiled && matrixIsFaster(gpu, projection);
  const defaults = (onMatrices ? matrixDefaults : tiledDefaults)(gpu, projection);
  const tunable = chooseLaunch(gpu, {
    key: defaults.key,
    launch: { ...defaults.launch, ...finish.launch },
    space: { ...defaults.space, ...finish.space },
  }, launch);
  assertInSpace(tunable, Object.keys(tunable.space).filter((name) => name !== "workgroups"));
  return { grid: (onMatrices ? matrixGrid : tiledGrid)(gpu, projection, tunable.launch), tunable };
}

function twoPassProgram(
  gpu: Gpu,
  projection: Projection,
  finish: Finish,
  options: MhcOptions,
  perToken: NamedOperands,
  shared: NamedOperands,
): Program {
  const { grid, tunable } = chooseGrid(gpu, projection, finish, options);
  const shape = [projection.tokens, grid.splits * recordQuads(projection) * 4];
  const partials = scratchOperand("partials", { dtype: "f32", shape });
  const pieces = tokenPieces(gpu, projection.tokens, { ...perToken, partials }, shared);
  return {
    kernel: `${grid.name}, ${grid.splits} splits`,
    dispatches: pieces.flatMap((piece) => [
      projectionDispatch(gpu, projection, grid, piece),
      ...finish.dispatches(piece, grid.splits, tunable?.launch ?? finish.launch),
    ]),
    tunable,
    scratch: { partials: byteSpan(partials).end },
  };
}

/** y = x·phi, on contiguous operands. */
export function gemmProgram(
  gpu: Gpu,
  { x, phi, y }: NamedOperands,
  epilogue: ResolvedEpilogue,
  options: MhcOptions,
): Program {
  const projection = {
    label: "mhc-gemm",
    dtype: x.dtype,
    tokens: x.shape[0],
    rowLength: x.shape[1],
    outputs: phi.shape[1],
    norm: false,
    weightsAlongK: false,
  };
  const finish = gemmFinish(gpu, projection, epilogue);
  return twoPassProgram(gpu, projection, finish, options, { x, y }, { weight: phi });
}

/**
 * Pre, head or a delayed step, on contiguous operands, with a post step before it if they include
 * `f`. The gates that it writes are `nextPre`, `nextPost` and `nextComb`.
 */
export function layerProgram(
  gpu: Gpu,
  label: string,
  operands: NamedOperands,
  settings: Required<GateSettings>,
  options: MhcOptions,
): Program {
  const { fn, base, scale, gain, ...perToken } = operands;
  const { dtype, shape } = operands.x;
  const [n, width] = shape.slice(-2);
  const { variant } = options;

  if (operands.f && (variant === "basic" || variant === "unfused" || n > MOST_FUSED_STREAMS)) {
    const { x, f, post, comb, streams, ...rest } = operands;
    const first = postProgram(gpu, { x, f, post, comb, y: streams }, { variant });
    const preLabel = label.replace("post-", "");
    const second = layerProgram(gpu, preLabel, { ...rest, x: streams }, settings, options);
    const dispatches = [...first.dispatches, ...second.dispatches];
    return { ...second, kernel: `${first.kernel}; ${second.kernel}`, dispatches };
  }

  // The projection can leave the blend in y only if that costs the result no accuracy: as f32, or
  // for bf16 as f16, on a device that converts to f16 quickly and rightly.
  const yHoldsBlend = dtype === "f32" ||
    dtype === "bf16" && gpu.features.has("f16-rounding") && hasVectors(operands.y, width);
  const projection = {
    label,
    dtype,
    tokens: numel(shape.slice(0, -2)),
    rowLength: n * width,
    outputs: fn.shape[0],
    norm: true,
    weightsAlongK: true,
    fusedStreams: operands.f && n,
    blends: Boolean(operands.f && gain) && yHoldsBlend &&
      gpu.limits.storageBuffers >= BLENDING_BUFFERS,
  };
  const delayed = gain && { inOneDispatch: variant !== "basic" };
  const finish = layerFinish(gpu, projection, n, settings, delayed);
  const shared = { weight: fn, base, scale, ...gain && { gain } };
  return twoPassProgram(gpu, projection, finish, options, perToken, shared);
}
