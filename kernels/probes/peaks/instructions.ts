import { type DefineValues, preprocess } from "../../../wgsl/read/template/preprocess.ts";
import { assertOneOf } from "../../runtime/device/assertions.ts";
import { assertInSpace, chooseLaunch } from "../../runtime/device/launch.ts";
import {
  compose,
  type Feature,
  type Gpu,
  type Launch,
  type Plan,
  uniformWords,
} from "../../runtime/mod.ts";
import { planProbe, words } from "./probe_plan.ts";
import { assertMultiple, assertProbeSize, LANES, type ProbeSize } from "../sizes.ts";
import chains from "./wgsl/chains.wgsl" with { type: "text" };

/** The independent chains of one invocation. */
export const CHAINS = 16;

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
  const label = `${instruction} chains`;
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
    label,
    x: words([LANES, 4]),
    y: words([workgroups, LANES]),
    tunable,
    dispatches: [{
      shader: { label, code: compose(constants, preprocess(chains, defines)) },
      grid: [workgroups * LANES / workgroupSize, 1, 1],
      bindings: { rounds: uniformWords(steps / unroll) },
    }],
  });
}
