import { type BoundPlan, type Gpu, Plan, windowOnto } from "../../../kernels/runtime/mod.ts";
import type { Clock } from "./pass.ts";
import code from "./control.wgsl" with { type: "text" };

const WORKGROUP_SIZE = 256;

/** The control kernel's size on a software renderer, and the least on any device. */
const FEWEST_WORKGROUPS = 64;

/** With few workgroups, a large GPU's time would jump with how they happen to be shared out. */
const MOST_WORKGROUPS = 16_384;

/** Sizes are far apart, so that a device gets the same one in every run. */
const GROWTH = 16;
const LONGEST_NS = 8e6;

/** A reading covers this many of the clock's steps, if that takes no longer than the limit. */
const STEPS_PER_READING = 100;
const LONGEST_READING_NS = 20e6;
const MOST_LAUNCHES = 1024;

/** The kernel whose time shows whether the device's clock has moved, sized for the device. */
export interface Control {
  readonly launch: BoundPlan;
  /** About how long that takes. */
  readonly launchNs: number;
  /** The full size over this one. Times are reported for the full size. */
  readonly scale: number;
}

/** Binds the control kernel. `owner` takes its buffers. */
export function bindControlKernel(
  gpu: Gpu,
  owner: DisposableStack,
  workgroups: number = FEWEST_WORKGROUPS,
): BoundPlan {
  const sink = owner.use(gpu.zeros([1], "u32"));
  const plan = new Plan(gpu, {
    label: "control",
    inputs: {},
    outputs: { sink },
    build: (operands) => ({
      kernel: "control",
      dispatches: [{
        shader: { label: "control", code, workgroupSize: WORKGROUP_SIZE },
        grid: [workgroups, 1, 1],
        bindings: { sink: windowOnto(operands.sink).window },
      }],
    }),
  });
  return owner.use(plan).bind({ sink });
}

/** About how long a launch takes, erring long. Infinite if the clock gave no reading. */
export async function estimateLaunchNs(clock: Clock, launch: BoundPlan): Promise<number> {
  const timeOf = async (count: number): Promise<number> => {
    const sample = [{ label: "sizing", launches: new Array(count).fill(launch) }];
    // The first may include compiling, or waking the device.
    const times = (await clock.time([sample, sample])).filter(Number.isFinite);
    return Math.min(...times) + clock.stepNs;
  };
  let count = 1;
  let time = await timeOf(count);
  for (let retries = 0; time === Infinity && retries < 4; retries++) time = await timeOf(count);
  while (time < 4 * clock.stepNs && count < MOST_LAUNCHES) time = await timeOf(count *= 4);
  return time / count;
}

/** The largest control kernel that the device runs quickly. */
export async function openControl(
  gpu: Gpu,
  clock: Clock,
  owner: DisposableStack,
): Promise<Control> {
  const most = gpu.info.software ? FEWEST_WORKGROUPS : MOST_WORKGROUPS;
  for (let workgroups = FEWEST_WORKGROUPS;; workgroups *= GROWTH) {
    const launch = bindControlKernel(gpu, owner, workgroups);
    const launchNs = await estimateLaunchNs(clock, launch);
    if (workgroups < most && launchNs * GROWTH <= LONGEST_NS) continue;
    return { launch, launchNs, scale: most / workgroups };
  }
}

/** Enough launches of the control kernel for this clock to show a change of 1%. */
export function controlLaunches({ launch, launchNs }: Control, { stepNs }: Clock): BoundPlan[] {
  const count = Math.ceil(Math.min(STEPS_PER_READING * stepNs, LONGEST_READING_NS) / launchNs);
  return new Array(Math.min(Math.max(count, 1), MOST_LAUNCHES)).fill(launch);
}
