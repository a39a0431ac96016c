import { compose, uniformWords } from "../runtime/plan/compose.ts";
import type { Gpu } from "../runtime/tensor/gpu.ts";
import { assertInSpace, chooseLaunch, type Launch } from "../runtime/device/launch.ts";
import type { Operand, Program } from "../runtime/plan/program.ts";
import { foldGrid } from "../runtime/plan/window.ts";
import type { Geometry } from "./geometry.ts";
import type { MhcVariant } from "./kernel_choice.ts";
import { accessInRuns, codecSnippet, reader, writer } from "./stream_access.ts";
import { tokenPieces } from "./token_pieces.ts";
import tuned from "./wgsl/post.wgsl" with { type: "text" };
import basic from "./wgsl/post_basic.wgsl" with { type: "text" };
import inputs from "./wgsl/post_inputs.wgsl" with { type: "text" };

/** Up to this many values in x, a shorter shader saves more than reading x again costs. */
const MOST_VALUES_REREAD = 2 ** 19;

/** The post step on contiguous operands. Only the tuned kernel can work in place. */
export function postProgram(
  gpu: Gpu,
  { dtype, tokens, streams, width }: Geometry,
  operands: Readonly<Record<"x" | "f" | "post" | "comb" | "y", Operand>>,
  variant: MhcVariant,
  overrides?: Launch,
): Program {
  const isSmall = variant === "tuned" && tokens * streams * width <= MOST_VALUES_REREAD;
  const tunable = chooseLaunch(gpu, {
    key: `mhc/mhc-post/${dtype}/n=${streams},${variant}${isSmall ? ",small" : ""}`,
    launch: { workgroupSize: isSmall ? 256 : 128, quads: 1 },
    space: { workgroupSize: [32, 64, 128, 256, 512], quads: [1, 2, 4] },
  }, overrides);
  assertInSpace(tunable, ["quads"]);
  const { workgroupSize, quads } = tunable.launch;
  const written = variant === "basic" || isSmall && !operands.x.inPlace ? 1 : streams;
  const constants = {
    WORKGROUP_SIZE: workgroupSize,
    QUADS: quads,
    STREAMS: streams,
    WIDTH: width,
    WRITTEN: written,
  };
  const workgroupsPerToken = Math.ceil(width / (4 * workgroupSize * quads)) * streams / written;
  const dispatches = tokenPieces(gpu, tokens, operands).map(({ tokens, x, f, post, comb, y }) => {
    const grid = foldGrid(gpu, tokens * workgroupsPerToken);
    const starts = [x, f, post, comb, y].map(({ start }) => start);
    const code = compose(
      { ...constants, NEEDS_PARAMS: grid[1] > 1 || starts.some((start) => start > 0) },
      codecSnippet(gpu, dtype),
      reader("x", 1, x, accessInRuns(x, width)),
      reader("f", 2, f, accessInRuns(f, width)),
      writer(3, y, accessInRuns(y, width)),
      inputs,
      variant === "basic" ? basic : tuned,
    );
    return {
      shader: { label: `mhc-post ${variant}`, workgroupSize, code },
      grid,
      bindings: {
        given: uniformWords(tokens, ...starts),
        x: x.window,
        f: f.window,
        post: post.window,
        comb: comb.window,
        y: y.window,
      },
    };
  });
  return { kernel: written === streams ? "all streams" : "one stream", dispatches, tunable };
}
