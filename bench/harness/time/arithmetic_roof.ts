import {
  type BoundPlan,
  compose,
  type Gpu,
  Plan,
  type Shader,
  type Tensor,
  uniformWords,
  windowOnto,
} from "../../../kernels/runtime/mod.ts";
import { estimateLaunchNs } from "./control.ts";
import multiplyAdds from "./multiply_adds.wgsl" with { type: "text" };
import type { Clock } from "./pass.ts";
import type { Sampler } from "./sampler.ts";

/** Sizing starts here, with work that even the slowest device finishes quickly. */
const SMALLEST: Size = { workgroups: 33, rounds: 4 };

/** Enough workgroups that a last, partial wave costs little. An H100's 132 cores have none. */
const LARGEST: Size = { workgroups: 132 * 64, rounds: 32 };
const LONGEST_NS = { gpu: 20e6, software: 4e6 } as const;

const CHAINS = 16;

interface Size {
  workgroups: number;
  rounds: number;
}

/** A shader that does nothing but arithmetic. It binds `params` (the rounds, and 1) and `y`. */
export interface Arithmetic {
  shader: Shader;
  /** The f32 values that a workgroup writes. */
  values: number;
  /** What each of them must be after some rounds. */
  answer(rounds: number): number;
  /** The operations of one workgroup in one round. */
  operations: number;
}

/** Chains of f32 multiply-adds. */
export function scalarArithmetic({ info, limits }: Gpu): Arithmetic {
  // lavapipe takes seconds to compile a long loop.
  const unroll = info.software ? 8 : 32;
  const workgroupSize = Math.min(256, limits.workgroupSize);
  const code = compose({ WORKGROUP_SIZE: workgroupSize, CHAINS, UNROLL: unroll }, multiplyAdds);
  return {
    shader: { label: "f32 roof", code, workgroupSize },
    values: workgroupSize,
    answer: (rounds) => CHAINS * (rounds * unroll + (CHAINS - 1) / 2),
    operations: 2 * workgroupSize * CHAINS * unroll,
  };
}

function bind(
  gpu: Gpu,
  { shader, values }: Arithmetic,
  { workgroups, rounds }: Size,
  owner: DisposableStack,
): { launch: BoundPlan; y: Tensor<"f32"> } {
  const y = owner.use(gpu.zeros([workgroups * values]));
  const plan = new Plan(gpu, {
    label: shader.label,
    inputs: {},
    outputs: { y },
    build: (operands) => ({
      kernel: shader.label,
      dispatches: [{
        shader,
        grid: [workgroups, 1, 1],
        bindings: { params: uniformWords(rounds, 1), y: windowOnto(operands.y).window },
      }],
    }),
  });
  return { launch: owner.use(plan).bind({ y }), y };
}

/** The largest size that fits the device's limits, and is at most `growth` times the smallest. */
function sizeWithin({ limits }: Gpu, { values }: Arithmetic, growth: number): Size {
  const bytes = Math.min(limits.bindingBytes, limits.bufferBytes);
  const most = Math.min(LARGEST.workgroups, limits.workgroupsPerDimension, bytes / 4 / values);
  let { workgroups, rounds } = SMALLEST;
  for (let grown = 2; grown <= growth; grown *= 2) {
    // Enough workgroups to fill a small GPU come first, and then rounds.
    if (rounds < LARGEST.rounds && (workgroups > 256 || 2 * workgroups > most)) rounds *= 2;
    else if (2 * workgroups <= most) workgroups *= 2;
    else break;
  }
  return { workgroups, rounds };
}

/** The operations a second of a launch that is sized for the device. None if it is wrong. */
export async function measureArithmeticRoof(
  gpu: Gpu,
  { clock, sampler }: { clock: Clock; sampler: Sampler },
  arithmetic: Arithmetic,
): Promise<number | undefined> {
  using owner = new DisposableStack();
  const trialNs = await estimateLaunchNs(clock, bind(gpu, arithmetic, SMALLEST, owner).launch);
  // The smallest size leaves most of a large GPU idle, so a second trial tells more.
  const longest = LONGEST_NS[gpu.info.software ? "software" : "gpu"];
  const middle = sizeWithin(gpu, arithmetic, Math.min(longest / trialNs, 64));
  const grown = middle.workgroups * middle.rounds / (SMALLEST.workgroups * SMALLEST.rounds);
  const middleNs = await estimateLaunchNs(clock, bind(gpu, arithmetic, middle, owner).launch);
  const size = sizeWithin(gpu, arithmetic, grown * longest / middleNs);
  const { launch, y } = bind(gpu, arithmetic, size, owner);
  const { medianNs } = await sampler.measure({
    label: arithmetic.shader.label,
    cache: "warm",
    mostLaunches: Infinity,
    preparation: [],
    next: (length) => new Array(length).fill(launch),
  }, { brief: true });
  const answer = arithmetic.answer(size.rounds);
  if (!(await y.read()).every((value) => value === answer)) return undefined;
  return size.workgroups * size.rounds * arithmetic.operations / medianNs * 1e9;
}
