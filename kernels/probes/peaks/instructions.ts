// The probes of what the cores can issue: instructions, matrix products and dispatches.

import { type DefineValues, preprocess } from "../../../wgsl/read/template/preprocess.ts";
import {
  assertInSpace,
  assertOneOf,
  chooseLaunch,
  compose,
  type DType,
  type Feature,
  type Gpu,
  type Launch,
  type MatrixTypes,
  type Plan,
  uniformWords,
} from "../../runtime/mod.ts";
import { assertMultiple, assertProbeSize, LANES, type ProbeSize } from "../sizes.ts";
import { MATRIX_TYPES, matrixDefines, TILED_SIDE, tileOf } from "../tiles.ts";
import { planProbe, words } from "./probe_plan.ts";
import chains from "./wgsl/chains.wgsl" with { type: "text" };
import dispatch from "./wgsl/dispatch.wgsl" with { type: "text" };
import matrix from "./wgsl/matrix.wgsl" with { type: "text" };

/** The independent chains of one invocation. */
export const CHAINS = 16;

/** The matrix probe's A is this by `TILED_SIDE`, and its B is `TILED_SIDE` by this. */
export const MATRIX_SIDE = 128;

/** A multiply-add of some type (`f16` on pairs, `i8` as a dot product of four), or a shuffle. */
export type Instruction = "f32" | "f16" | "f64" | "i32" | "i8" | "shuffle";

/** An instruction probe, before any tensor exists. */
export interface InstructionDescriptor extends ProbeSize {
  instruction: Instruction;
  /** Launch parameters that replace its own: `workgroupSize` and `unroll`. */
  launch?: Launch;
}

const INSTRUCTIONS: Readonly<Record<Instruction, { defines: DefineValues; needs: Feature[] }>> = {
  f32: { defines: { VALUE: "f32", FMA: true }, needs: [] },
  f16: { defines: { VALUE: "vec2<f16>", FMA: true, F16: true }, needs: ["f16"] },
  f64: { defines: { VALUE: "f64", FMA: true }, needs: ["f64"] },
  i32: { defines: { VALUE: "i32" }, needs: [] },
  i8: { defines: { VALUE: "i32", DOT: true }, needs: [] },
  shuffle: { defines: { VALUE: "i32", SHUFFLE: true }, needs: ["subgroups"] },
};

/**
 * Plans the probe of an instruction's rate. Each row of `x[256, 4]` gives a lane its start, factor
 * and addend. An invocation advances 16 chains `steps` times, and stores their sum in
 * `y[workgroups, 256]`. Both tensors are i32.
 */
export function planInstructionProbe(gpu: Gpu, descriptor: InstructionDescriptor): Plan {
  const { instruction, workgroups, steps } = descriptor;
  assertOneOf("instruction", instruction, Object.keys(INSTRUCTIONS));
  const { defines, needs } = INSTRUCTIONS[instruction];
  gpu.require(`the ${instruction} probe`, ...needs);
  const tunable = chooseLaunch(gpu, {
    key: `probes/chains/${instruction}`,
    launch: { workgroupSize: LANES, unroll: 32 },
    space: { workgroupSize: [64, 128, 256, 512], unroll: [8, 16, 32, 64] },
  }, descriptor.launch);
  assertInSpace(tunable);
  const { workgroupSize, unroll } = tunable.launch;
  assertProbeSize(descriptor, unroll);
  assertMultiple("workgroups × 256", workgroups * LANES, workgroupSize);
  const constants = { LANES, CHAINS, WORKGROUP_SIZE: workgroupSize, UNROLL: unroll };
  return planProbe(gpu, {
    label: `${instruction} chains`,
    code: compose(constants, preprocess(chains, defines)),
    x: words(LANES, 4),
    y: words(workgroups, LANES),
    workgroups: { main: workgroups * LANES / workgroupSize },
    uniforms: { rounds: uniformWords(steps / unroll) },
    tunable,
  });
}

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
  const sizes = { SIDE: MATRIX_SIDE, DEPTH: TILED_SIDE, LINE_WORDS: TILED_SIDE / perWord };
  const constants = { ...tile, ...sizes, LANES, TILES: 4, UNROLL: unroll };
  return planProbe(gpu, {
    label: `${tile.M}x${tile.N}x${tile.K} tiles`,
    code: compose(constants, preprocess(matrix, matrixDefines(types))),
    x: { dtype: component, shape: [2 * MATRIX_SIDE, TILED_SIDE] },
    y: { dtype: sum, shape: [workgroups, MATRIX_SIDE, MATRIX_SIDE] },
    workgroups: { main: workgroups },
    uniforms: { rounds: uniformWords(steps / unroll) },
  });
}

/** Plans the probe of a dispatch's own cost: one invocation that stores 1 in the i32 `y[1]`. */
export function planDispatchProbe(gpu: Gpu): Plan {
  const workgroups = { main: 1 };
  return planProbe(gpu, { label: "dispatch", code: dispatch, y: words(1), workgroups });
}
