// The launch of wgsl/post_basic.wgsl and wgsl/post_tuned.wgsl.

import { assertInSpace, chooseLaunch, type Gpu, numel, type Program } from "../runtime/mod.ts";
import {
  dispatchOf,
  dtypeHelpers,
  type NamedOperands,
  rowHelpers,
  tokenPieces,
} from "./dispatch.ts";
import type { MhcOptions } from "./settings.ts";
import basic from "./wgsl/post_basic.wgsl" with { type: "text" };
import tuned from "./wgsl/post_tuned.wgsl" with { type: "text" };

/** Up to this many values in x, a shorter shader saves more than reading x again costs. */
const MOST_VALUES_REREAD = 2 ** 19;

/** The post step on contiguous operands. Only the tuned kernel can work in place. */
export function postProgram(gpu: Gpu, operands: NamedOperands, options: MhcOptions): Program {
  const variant = options.variant === "basic" ? "basic" : "tuned";
  const { dtype, shape, inPlace } = operands.x;
  const [streams, width] = shape.slice(-2);
  const isSmall = variant === "tuned" && numel(shape) <= MOST_VALUES_REREAD;
  const tunable = chooseLaunch(gpu, {
    key: `mhc/mhc-post/${dtype}/n=${streams},${variant}${isSmall ? ",small" : ""}`,
    launch: { workgroupSize: isSmall ? 256 : 128, quads: 1 },
    space: { workgroupSize: [32, 64, 128, 256, 512], quads: [1, 2, 4] },
  }, options.launch);
  assertInSpace(tunable, ["quads"]);
  const { workgroupSize, quads } = tunable.launch;
  const made = variant === "basic" || isSmall && !inPlace ? 1 : streams;
  const workgroupsPerToken = Math.ceil(width / (4 * workgroupSize * quads)) * streams / made;

  const dispatches = tokenPieces(gpu, numel(shape.slice(0, -2)), operands).map((tensors) => {
    const { x, f, y } = tensors;
    const workgroups = x.shape[0] * workgroupsPerToken;
    const hasOffsets = Object.values(tensors).some(({ start }) => start > 0);
    return dispatchOf(gpu, {
      label: `mhc-post ${variant}`,
      files: [
        variant === "basic" ? basic : tuned,
        dtypeHelpers(gpu, dtype),
        ...rowHelpers(width, { x: inPlace ? undefined : x, f, y }),
      ],
      constants: {
        WORKGROUP_SIZE: workgroupSize,
        QUADS: quads,
        STREAMS: streams,
        WIDTH: width,
        MADE: made,
        IN_PLACE: inPlace,
        NEEDS_PARAMS: workgroups > gpu.limits.workgroupsPerDimension || hasOffsets,
      },
      workgroups,
      params: [x.shape[0]],
      tensors,
    });
  });
  return { kernel: made === streams ? "all streams" : "one stream", dispatches, tunable };
}
