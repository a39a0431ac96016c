import { compose, type Constants, uniformWords } from "../runtime/plan/compose.ts";
import { foldGrid } from "../runtime/plan/window.ts";
import type { Gpu } from "../runtime/tensor/gpu.ts";
import {
  type PostPiece,
  type Projection,
  type Projector,
  projectorOf,
  recordQuads,
  type Spans,
} from "./projection.ts";
import { accessInRuns, codecSnippet, reader, writer } from "./stream_access.ts";
import type { Placed } from "./token_pieces.ts";
import fusedPost from "./wgsl/fused_post.wgsl" with { type: "text" };
import span from "./wgsl/span.wgsl" with { type: "text" };

/** How a projection's work is shared out among workgroups. */
export interface Blocking extends Spans {
  /** The outputs that one workgroup takes: a multiple of 4. */
  readonly columns: number;
  /** The workgroups that share the outputs. */
  readonly columnBlocks: number;
  /** The tokens that a workgroup takes at a time. */
  readonly blockTokens: number;
  /** The length of the run that it takes at a time. */
  readonly tileStep: number;
  /** The workgroups that take turns at a span's blocks. By default each block has its own. */
  readonly tokenGroups?: number;
  readonly workgroupSize: number;
  readonly workgroupBytes: number;
}

/** The constants and WGSL that are particular to one kernel, for the streams' placement. */
export type Specialise = (
  x: Placed,
  post?: PostPiece,
) => { constants: Constants; fragments: readonly string[] };

/** The binding numbers that span.wgsl and fused_post.wgsl leave for the operands. */
export const BINDINGS = { x: 2, weight: 3, post: 5, comb: 6, f: 7, y: 8 } as const;

/** WGSL that binds x, and a fused post step's f and new streams, to be moved a quad at a time. */
export function quadAccess(runLength: number, x: Placed, post?: PostPiece): string[] {
  const read = reader("x", BINDINGS.x, x, accessInRuns(x, runLength));
  if (!post) return [read];
  return [
    read,
    reader("f", BINDINGS.f, post.f, accessInRuns(post.f, runLength)),
    writer(BINDINGS.y, post.streams, accessInRuns(post.streams, runLength)),
  ];
}

function fusedPostSnippets(tensors: PostPiece, streams: number): string[] {
  const gates = (["post", "comb"] as const).map((name) =>
    reader(name, BINDINGS[name], tensors[name], accessInRuns(tensors[name], streams))
  );
  return [...gates, fusedPost];
}

/** A tiled or matrix projection, with the post step that it may carry out. */
export function spanProjector(
  gpu: Gpu,
  name: string,
  projection: Projection,
  blocking: Blocking,
  specialise: Specialise,
): Projector {
  const { label, dtype, rowLength, outputs, weightsAlongK } = projection;
  const { runLength, splits, columns, columnBlocks, blockTokens, workgroupSize } = blocking;
  return projectorOf(name, projection, blocking, ({ tokens, x, partials }, weight, post) => {
    const tokenGroups = Math.min(Math.ceil(tokens / blockTokens), blocking.tokenGroups ?? Infinity);
    const kernel = specialise(x, post);
    const weightAccess = accessInRuns(weight, weightsAlongK ? runLength : outputs);
    const values = post ? [x, post.f, post.streams] : [x];
    const constants = {
      WORKGROUP_SIZE: workgroupSize,
      OUTPUTS: outputs,
      STREAMS: projection.fusedStreams ?? 1,
      NORM: projection.norm,
      RECORD_QUADS: recordQuads(projection),
      WEIGHTS_ALONG_K: weightsAlongK,
      COLUMNS: columns,
      COLUMN_QUADS: columns / 4,
      COLUMN_BLOCKS: columnBlocks,
      WHOLE_QUADS: runLength % 4 === 0,
      WHOLE_TILES: runLength % blocking.tileStep === 0,
      WHOLE_BLOCKS: tokens % blockTokens === 0,
      ALL_VECTORS: weightAccess === "vector" &&
        values.every((it) => accessInRuns(it, runLength) === "vector"),
      ...kernel.constants,
    };
    const code = compose(
      constants,
      codecSnippet(gpu, dtype),
      reader("weight", BINDINGS.weight, weight, weightAccess),
      span,
      ...(post ? fusedPostSnippets(post, constants.STREAMS) : []),
      ...kernel.fragments,
    );
    return {
      shader: { label: `${label} projection`, code },
      grid: foldGrid(gpu, tokenGroups * splits * columnBlocks),
      bindings: {
        params: uniformWords(
          ...[tokens, rowLength, runLength, blocking.span, splits],
          ...[x.start, weight.start, partials.start / 4, tokenGroups],
        ),
        x: x.window,
        weight: weight.window,
        partials: partials.window,
        ...(post && {
          post_params: uniformWords(
            ...[post.f, post.post, post.comb, post.streams].map(({ start }) => start),
          ),
          f: post.f.window,
          post: post.post.window,
          comb: post.comb.window,
          y: post.streams.window,
        }),
      },
    };
  });
}
