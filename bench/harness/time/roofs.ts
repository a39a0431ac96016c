// The device's roofs: a copy too large for the cache, and the multiply-add probe of `kgauge peaks`.
// Each is sized for the device in a few trials.

import { CHAINS, planInstructionProbe } from "../../../kernels/probes/peaks/instructions.ts";
import { LANES } from "../../../kernels/probes/sizes.ts";
import {
  type BoundPlan,
  type Gpu,
  GpuError,
  type Launch,
  planCopy,
  type Tensor,
} from "../../../kernels/runtime/mod.ts";
import { fillWords, fingerprints } from "../verify/words.ts";
import { estimateLaunchNs } from "./control.ts";
import { unlessOutOfMemory } from "./memory.ts";
import type { Clock } from "./pass.ts";
import type { TimeSampler } from "./sampler.ts";
import { cacheSweepBytes, type Workload } from "./workload.ts";

/** The least that is moved to empty a cache, however slow or small the device. */
export const FEWEST_SWEEP_BYTES = 2 * 2 ** 20;

const LONGEST_COPY_NS = 100e6;

/** A round is one pass through the probe's unrolled loop. */
interface RoofSize {
  workgroups: number;
  rounds: number;
}

/** Sizing starts here, with work that even the slowest device finishes quickly. */
const SMALLEST: RoofSize = { workgroups: 33, rounds: 4 };

/** Enough workgroups that a last, partial wave costs little. An H100's 132 cores have none. */
const LARGEST: RoofSize = { workgroups: 132 * 64, rounds: 32 };
const LONGEST_NS = { gpu: 20e6, software: 4e6 } as const;

/** Chains start from 0, with a factor and an addend of 1, so that each counts its steps. */
const OPERANDS = Int32Array.from({ length: 4 * LANES }, (_, index) => Number(index % 4 > 0));

/** The workload of the harness's own launches, which take turns. */
function inTurns(label: string, cache: Workload["cache"], launches: BoundPlan[]): Workload {
  let cursor = 0;
  const next = (length: number): BoundPlan[] =>
    Array.from({ length }, () => launches[cursor++ % launches.length]);
  return { label, cache, mostLaunches: Infinity, preparation: [], next };
}

/** A checked copy that reads and writes `bytes` in all. `owner` takes its buffers. */
export async function bindCopy(
  gpu: Gpu,
  bytes: number,
  owner: DisposableStack,
): Promise<BoundPlan> {
  const [x, y] = [0, 1].map(() => owner.use(gpu.zeros([Math.floor(bytes / 8)], "u32")));
  for (const { storage } of [x, y]) await gpu.context.errors.raise(storage.allocation);
  // A GPU may move zeros faster than data.
  fillWords(gpu, [x], 1, 0x9e3779b1);
  const launch = owner.use(planCopy(gpu, { x })).bind({ x, y });
  launch.run();
  const [sent, arrived] = await fingerprints(gpu, [[x], [y]]);
  if (sent !== arrived) throw new GpuError("a plain copy went wrong");
  return launch;
}

/** The bytes to move to empty the cache: fewer than usual if one copy of them would be slow. */
export async function measureSweepBytes(gpu: Gpu, clock: Clock): Promise<number> {
  const usual = cacheSweepBytes(gpu);
  // A small copy is mostly overhead, so each size that seems to fit is tried in its turn.
  for (let bytes = Math.min(FEWEST_SWEEP_BYTES, gpu.limits.bufferBytes);;) {
    const copyNs = await unlessOutOfMemory(gpu, async (allocated) => {
      return await estimateLaunchNs(clock, await bindCopy(gpu, bytes, allocated));
    });
    if (copyNs instanceof Error) return usual;
    const fitting = bytes * 2 ** Math.floor(Math.log2(LONGEST_COPY_NS / copyNs));
    if (fitting <= bytes) return bytes;
    if (fitting >= usual || fitting / 2 > gpu.limits.bufferBytes) return Math.min(fitting, usual);
    bytes = fitting;
  }
}

/** The bytes a second of a copy of `bytes`. None if it does not fit: a smaller one is cached. */
export async function measureCopyRoof(
  gpu: Gpu,
  sampler: TimeSampler,
  bytes: number,
): Promise<number | undefined> {
  if (bytes / 2 > gpu.limits.bufferBytes) return undefined;
  using owner = new DisposableStack();
  // Two copies take turns if there is room, so that none finds even a part of its data cached.
  const copies: BoundPlan[] = [];
  while (copies.length < 2) {
    const copy = await unlessOutOfMemory(gpu, (it) => bindCopy(gpu, bytes, it), owner);
    if (copy instanceof Error) break;
    copies.push(copy);
  }
  if (copies.length === 0) return undefined;
  const brief = gpu.info.software;
  const { medianNs } = await sampler.measure(inTurns("copy", "cold", copies), { brief });
  return bytes / medianNs * 1e9;
}

/** The probe's launch. lavapipe takes seconds to compile a long loop. */
function launchFor({ info, limits }: Gpu): Launch {
  const workgroupSize = [LANES, 128].find((it) => it <= limits.workgroupSize) ?? 64;
  return { workgroupSize, unroll: info.software ? 8 : 32 };
}

/** The largest size that fits the device's limits, and is at most `growth` times the smallest. */
function sizeWithin({ limits }: Gpu, { workgroupSize }: Launch, growth: number): RoofSize {
  const most = Math.min(
    LARGEST.workgroups,
    limits.workgroupsPerDimension * workgroupSize / LANES,
    Math.min(limits.bindingBytes, limits.bufferBytes) / (4 * LANES),
  );
  let { workgroups, rounds } = SMALLEST;
  for (let grown = 2; grown <= growth; grown *= 2) {
    // Enough workgroups to fill a small GPU come first, and then rounds.
    if (rounds < LARGEST.rounds && (workgroups > 256 || 2 * workgroups > most)) rounds *= 2;
    else if (2 * workgroups <= most) workgroups *= 2;
    else break;
  }
  return { workgroups, rounds };
}

/** The f32 operations a second that the device reaches. None if its sums are wrong. */
export async function measureArithmeticRoof(
  gpu: Gpu,
  { clock, sampler }: { clock: Clock; sampler: TimeSampler },
): Promise<number | undefined> {
  const launch = launchFor(gpu);
  using owner = new DisposableStack();
  const x = owner.use(gpu.tensor(OPERANDS, [LANES, 4]));
  const bind = ({ workgroups, rounds }: RoofSize): { bound: BoundPlan; y: Tensor<"i32"> } => {
    const steps = rounds * launch.unroll;
    const y = owner.use(gpu.zeros([workgroups, LANES], "i32"));
    const plan = planInstructionProbe(gpu, { instruction: "f32", workgroups, steps, launch });
    return { bound: owner.use(plan).bind({ x, y }), y };
  };
  const trialNs = await estimateLaunchNs(clock, bind(SMALLEST).bound);
  // The smallest size leaves most of a large GPU idle, so a second trial tells more.
  const longest = LONGEST_NS[gpu.info.software ? "software" : "gpu"];
  const middle = sizeWithin(gpu, launch, Math.min(longest / trialNs, 64));
  const grown = middle.workgroups * middle.rounds / (SMALLEST.workgroups * SMALLEST.rounds);
  const middleNs = await estimateLaunchNs(clock, bind(middle).bound);
  const size = sizeWithin(gpu, launch, grown * longest / middleNs);
  const { bound, y } = bind(size);
  const { medianNs } = await sampler.measure(inTurns("f32 roof", "warm", [bound]), { brief: true });
  const steps = size.rounds * launch.unroll;
  const answer = CHAINS * (steps + (CHAINS - 1) / 2);
  if (!(await y.read()).every((value) => value === answer)) return undefined;
  return 2 * size.workgroups * LANES * CHAINS * steps / medianNs * 1e9;
}
