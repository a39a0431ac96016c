import { preprocess } from "../../../wgsl/read/template/preprocess.ts";
import { assertOneOf } from "../../runtime/device/assertions.ts";
import {
  compose,
  type DType,
  type Gpu,
  type MatrixTypes,
  type Plan,
  uniformWords,
} from "../../runtime/mod.ts";
import { assertProbeSize, LANES, type ProbeSize } from "../sizes.ts";
import { MATRIX_TYPES, matrixDefines, TILED_SIDE, tileOf } from "../tiles.ts";
import { planProbe } from "./probe_plan.ts";
import code from "./wgsl/matrix.wgsl" with { type: "text" };

/** The rows of A, and the columns of B. */
export const MATRIX_SIDE = 128;

/** The length that is summed over. */
export const MATRIX_DEPTH = TILED_SIDE;

/**
 * Plans the probe of subgroup matrices, on the device's largest tile of `types`. `x[256, 32]` holds
 * the rows of A and then the columns of B. Each workgroup adds up A·B `steps` times, a multiple of
 * 4, into `y[workgroups, 128, 128]`.
 */
export function planMatrixProbe(gpu: Gpu, descriptor: ProbeSize & { types: MatrixTypes }): Plan {
  const { types, workgroups, steps } = descriptor;
  assertOneOf("types", types, MATRIX_TYPES);
  assertProbeSize(descriptor, 4);
  const tile = tileOf(gpu, "the matrix probe", types, LANES);
  const [component, sum] = types.split("-") as DType[];
  const perWord = component === "i8" ? 4 : 1;
  // lavapipe takes seconds to compile each unrolled product.
  const unroll = gpu.info.software ? 1 : 4;
  const sizes = { SIDE: MATRIX_SIDE, DEPTH: MATRIX_DEPTH, LINE_WORDS: MATRIX_DEPTH / perWord };
  const constants = { ...tile, ...sizes, LANES, TILES: 4, UNROLL: unroll };
  const label = `${tile.M}x${tile.N}x${tile.K} tiles`;
  return planProbe(gpu, {
    label,
    x: { dtype: component, shape: [2 * MATRIX_SIDE, MATRIX_DEPTH] },
    y: { dtype: sum, shape: [workgroups, MATRIX_SIDE, MATRIX_SIDE] },
    dispatches: [{
      shader: { label, code: compose(constants, preprocess(code, matrixDefines(types))) },
      grid: [workgroups, 1, 1],
      bindings: { rounds: uniformWords(steps / unroll) },
    }],
  });
}
