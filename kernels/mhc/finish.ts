// The second pass, which adds up a projection's records: the launches of wgsl/finish_*.wgsl.

import type { Constants, Dispatch, Gpu, Launch, LaunchSpace } from "../runtime/mod.ts";
import {
  areWide,
  dispatchOf,
  dtypeHelpers,
  octetHelpers,
  rowHelpers,
  type TokenPiece,
} from "./dispatch.ts";
import { type Projection, recordQuads } from "./projection.ts";
import type { GateSettings, ResolvedEpilogue } from "./settings.ts";
import delayedFile from "./wgsl/finish_delayed.wgsl" with { type: "text" };
import gemmFile from "./wgsl/finish_gemm.wgsl" with { type: "text" };
import preFile from "./wgsl/finish_pre.wgsl" with { type: "text" };
import gatesFile from "./wgsl/shared/gates.wgsl" with { type: "text" };
import spanFile from "./wgsl/shared/span.wgsl" with { type: "text" };
import totalsFile from "./wgsl/shared/totals.wgsl" with { type: "text" };

/** A second pass, with its default launch parameters and the values worth trying. */
export interface Finish {
  readonly launch: Launch;
  readonly space: LaunchSpace;
  dispatches(piece: TokenPiece, splits: number, launch: Launch): Dispatch[];
}

const LARGEST_TEAM = 16;

/** The pairs of quads of a blend that one invocation keeps in registers. */
const MOST_HELD_OCTETS = 8;

/** The storage buffers of wgsl/finish_delayed.wgsl. */
const DELAYED_BUFFERS = 10;

/** The constants of wgsl/shared/totals.wgsl. An invocation has `batch` loads in flight. */
function totalsConstants(
  projection: Projection,
  splits: number,
  workgroupSize: number,
  batch: number,
): Constants & { TOKENS: number } {
  const quads = recordQuads(projection);
  const wanted = 2 ** Math.ceil(Math.log2(Math.ceil(splits / batch)));
  const largestTeam = Math.min(LARGEST_TEAM, Math.floor(workgroupSize / quads));
  const [team, tokenTeam] = [wanted, splits].map((it) => Math.min(it, largestTeam));
  return {
    WORKGROUP_SIZE: workgroupSize,
    OUTPUTS: projection.outputs,
    RECORD_QUADS: quads,
    TEAM: team,
    BATCH: batch,
    LARGEST_TEAM,
    TOKEN_TEAM: tokenTeam,
    TOKEN_BATCH: Math.min(Math.ceil(splits / tokenTeam), batch),
    TOKENS: Math.floor(workgroupSize / (quads * team)),
  };
}

/** Writes the GEMM's `y`. */
export function gemmFinish(gpu: Gpu, projection: Projection, epilogue: ResolvedEpilogue): Finish {
  const STREAMS = Math.sqrt(projection.outputs + 1) - 1;
  return {
    launch: { epilogueSize: 128 },
    space: { epilogueSize: [32, 64, 128, 256] },
    dispatches({ partials, y }, splits, { epilogueSize }) {
      const totals = totalsConstants(projection, splits, epilogueSize, 4);
      return [dispatchOf(gpu, {
        label: "mhc-gemm epilogue",
        files: [gemmFile, totalsFile],
        constants: { ...totals, STREAMS, SIGMOID: epilogue.sigmoid },
        workgroups: Math.ceil(y.shape[0] / totals.TOKENS),
        params: [...epilogue.coefficients.map((f32) => ({ f32 })), y.shape[0], splits],
        tensors: { partials, y },
      })];
    },
  };
}

/** What differs between the dispatches that use wgsl/shared/gates.wgsl. */
interface BlendLaunch {
  readonly file: string;
  readonly constants: Constants & { GATES: boolean };
  readonly workgroupSize: number;
  readonly workgroupsPerToken: number;
}

/** Writes `y` and any gates. A `delayed` piece has `pre` and `gain`. */
export function layerFinish(
  gpu: Gpu,
  projection: Projection,
  streams: number,
  { iterations, eps, normEps }: Required<GateSettings>,
  delayed?: { inOneDispatch: boolean },
): Finish {
  const { label, dtype, tokens, rowLength, blends = false } = projection;
  const width = rowLength / streams;
  const epsilons = [{ f32: eps }, { f32: normEps }];

  const dispatch = (piece: TokenPiece, splits: number, launch: BlendLaunch): Dispatch => {
    const { partials, base, scale, pre, gain, y, nextPre, nextPost, nextComb } = piece;
    const x = piece.streams ?? piece.x;
    const totals = totalsConstants(projection, splits, launch.workgroupSize, 8);
    const gateWorkgroups = launch.constants.GATES ? Math.ceil(x.shape[0] / totals.TOKENS) : 0;
    return dispatchOf(gpu, {
      label: `${label} ${launch.workgroupsPerToken > 0 ? "blend" : "gates"}`,
      files: [
        ...[launch.file, gatesFile, totalsFile, dtypeHelpers(gpu, dtype)],
        ...(delayed ? octetHelpers : rowHelpers)(width, { x, y }),
        ...rowHelpers(width, { gain }),
      ],
      constants: {
        ...totals,
        ...launch.constants,
        STREAMS: streams,
        DELAYED: Boolean(delayed),
        WIDE: areWide(width, { x, y }),
      },
      workgroups: gateWorkgroups + x.shape[0] * launch.workgroupsPerToken,
      params: [x.shape[0], splits, width, gateWorkgroups, iterations, ...epsilons],
      tensors: {
        ...{ partials, base, scale, x, pre, gain, y },
        ...{ next_pre: nextPre, next_post: nextPost, next_comb: nextComb },
      },
    });
  };

  if (!delayed) {
    // Every chunk of a row adds up the token's records again. So chunks are long if they divide the
    // row and there are still enough of them to fill the GPU.
    const isLarge = tokens > 256 && width % 2048 === 0;
    return {
      launch: { mixSize: 128, mixQuads: tokens <= 32 ? 1 : isLarge ? 4 : 2 },
      space: { mixSize: [64, 128, 256], mixQuads: [1, 2, 4] },
      dispatches: (piece, splits, { mixSize, mixQuads }) => [dispatch(piece, splits, {
        file: preFile,
        constants: { GATES: "nextPost" in piece, QUADS: mixQuads },
        workgroupSize: mixSize,
        workgroupsPerToken: Math.ceil(width / (4 * mixSize * mixQuads)),
      })],
    };
  }
  const parts = delayed.inOneDispatch && gpu.limits.storageBuffers >= DELAYED_BUFFERS
    ? [{ GATES: true, NORM: true }]
    : [{ GATES: true, NORM: false }, { GATES: false, NORM: true }];
  return {
    launch: { mixSize: gpu.info.software ? 64 : 128 },
    space: { mixSize: [64, 128, 256, 512] },
    dispatches: (piece, splits, { mixSize }) =>
      parts.map((part) =>
        dispatch(piece, splits, {
          file: delayedFile + spanFile,
          constants: {
            ...part,
            WIDTH: width,
            OCTETS: Math.min(Math.ceil(width / (8 * mixSize)), MOST_HELD_OCTETS),
            BLENDED: blends,
            HALF: dtype !== "f32",
          },
          workgroupSize: mixSize,
          workgroupsPerToken: Number(part.NORM),
        })
      ),
  };
}
