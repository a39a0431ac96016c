import { compose, uniformWords } from "../runtime/plan/compose.ts";
import type { Gpu } from "../runtime/tensor/gpu.ts";
import type { Tunable } from "../runtime/device/launch.ts";
import type { Dispatch } from "../../wgsl/read/dispatch.ts";
import { foldGrid } from "../runtime/plan/window.ts";
import type { GateSettings } from "./gate_settings.ts";
import type { Geometry } from "./geometry.ts";
import type { Projector } from "./projection.ts";
import { accessInRuns, codecSnippet, reader, writer } from "./stream_access.ts";
import type { Placed, TokenPiece } from "./token_pieces.ts";
import { totalsOf } from "./totals.ts";
import gates from "./wgsl/gates.wgsl" with { type: "text" };
import mix from "./wgsl/mix.wgsl" with { type: "text" };
import noGates from "./wgsl/no_gates.wgsl" with { type: "text" };

/** The mixing pass's workgroup size, and the quads of each stream that one invocation takes. */
export type MixLaunch = { mixSize: number; mixQuads: number };

/** The mixing pass's defaults and the values worth trying. */
export function mixTunable({ tokens, width }: Geometry): Omit<Tunable<MixLaunch>, "key"> {
  // Each workgroup adds up its token's spans, so long chunks pay where they fill a row and the GPU.
  const isLarge = tokens > 256 && width % 2048 === 0;
  return {
    launch: { mixSize: 128, mixQuads: tokens <= 32 ? 1 : isLarge ? 4 : 2 },
    space: { mixSize: [64, 128, 256], mixQuads: [1, 2, 4] },
  };
}

/** What the mixing pass works from. */
export interface Mix {
  readonly geometry: Geometry;
  readonly settings: Required<GateSettings>;
  /** The first pass. */
  readonly projector: Projector;
  readonly launch: MixLaunch;
  /** The logits' offsets. */
  readonly base: Placed;
  /** The logits' factors. */
  readonly scale: Placed;
}

/** The second pass of pre and head. With `post` and `comb`, it writes those too. */
export function mixDispatch(
  gpu: Gpu,
  { geometry, settings, projector, launch, base, scale }: Mix,
  piece: TokenPiece<"x" | "partials" | "y"> & { post?: Placed; comb?: Placed },
): Dispatch {
  const { dtype, streams, width } = geometry;
  const { tokens, x, y, post, comb } = piece;
  const totals = totalsOf(projector, piece, launch.mixSize);
  const gateWorkgroups = post ? Math.ceil(tokens / totals.tokensPerWorkgroup) : 0;
  const chunks = Math.ceil(width / (4 * launch.mixSize * launch.mixQuads));
  const params = uniformWords(
    ...[width, gateWorkgroups, settings.iterations, { f32: settings.eps }, {
      f32: settings.normEps,
    }],
    ...[x, y, base, scale, post, comb].map((placed) => placed?.start ?? 0),
  );
  return {
    shader: {
      label: `${projector.projection.label} mix`,
      workgroupSize: launch.mixSize,
      code: compose(
        {
          ...totals.constants,
          STREAMS: streams,
          QUADS: launch.mixQuads,
          WHOLE_QUADS: width % 4 === 0,
        },
        codecSnippet(gpu, dtype),
        reader("x", 3, x, accessInRuns(x, width)),
        writer(4, y, accessInRuns(y, width)),
        totals.code,
        mix,
        post ? gates : noGates,
      ),
    },
    grid: foldGrid(gpu, gateWorkgroups + tokens * chunks),
    bindings: {
      ...totals.bindings,
      params,
      x: x.window,
      y: y.window,
      base: base.window,
      scale: scale.window,
      ...(post && comb && { post: post.window, comb: comb.window }),
    },
  };
}
