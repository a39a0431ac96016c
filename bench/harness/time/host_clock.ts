import { median } from "simple-statistics";
import type { Gpu } from "../../../kernels/runtime/mod.ts";
import { bindControlKernel } from "./control.ts";
import { type Clock, encodePasses, type Pass, type Sample, withPreparation } from "./pass.ts";

/** The queue of a device whose calls are forwarded to a browser. */
interface QueueAcrossSocket {
  /** The milliseconds from the submit until the GPU is done, by the browser's clock. */
  timeSubmit(commands: GPUCommandBuffer[]): Promise<number>;
}

/** Milliseconds from the first submit. */
interface Reading {
  /** Until `onSubmittedWorkDone` was called. */
  submitted: number;
  /** Until that call returned. */
  returned: number;
  /** Until its promise resolved. */
  resolved: number;
}

/** How a runtime waits for its GPU. */
interface Wait {
  /** Whether `onSubmittedWorkDone` returns only once the GPU is done, as Deno's does. */
  blocks: boolean;
  /** The reading of a submit with nothing to do. */
  idle: Reading;
}

const IDLE_READINGS = 3;

/** GPU work this long is enough to tell whether `onSubmittedWorkDone` blocks or returns early. */
const TELLING_MS = 8;
const MOST_TELLING_LAUNCHES = 8192;

/** A runtime may translate a submit's commands before it starts any, so long passes go in parts. */
const LAUNCHES_PER_SUBMIT = 256;

const MOST_SPINS = 2e6;

const waits = new WeakMap<Gpu, Wait>();

/** Whether the device lies behind a socket, so that the host's own times would include that. */
export function isRemote(gpu: Gpu): boolean {
  return "timeSubmit" in gpu.device.queue;
}

/** The step of `performance.now()` in milliseconds. Browsers make it coarse. */
export function hostStepMs(): number {
  const steps = Array.from({ length: 3 }, () => {
    const start = performance.now();
    let now = start;
    for (let spin = 0; now === start && spin < MOST_SPINS; spin++) now = performance.now();
    return now - start;
  });
  return Math.min(...steps);
}

async function read(
  gpu: Gpu,
  passes: readonly Pass[],
  onStart?: () => void,
  onReturn?: () => void,
): Promise<Reading> {
  const { device: { queue }, context: { errors } } = gpu;
  const commands = await encodePasses(gpu, passes);
  const [reading, submitted] = errors.capture("timing launches", async (): Promise<Reading> => {
    onStart?.();
    if (isRemote(gpu)) {
      const resolved = await (queue as GPUQueue & QueueAcrossSocket).timeSubmit(commands);
      return { submitted: 0, returned: 0, resolved };
    }
    const start = performance.now();
    for (const each of commands) queue.submit([each]);
    const submitted = performance.now() - start;
    const done = queue.onSubmittedWorkDone();
    const returned = performance.now() - start;
    onReturn?.();
    await done;
    return { submitted, returned, resolved: performance.now() - start };
  });
  const result = await errors.wait("timing launches", () => reading);
  await errors.raise(submitted);
  return result;
}

/** The usual reading of a submit with nothing to do. */
export async function readIdle(gpu: Gpu): Promise<Reading> {
  await gpu.finish();
  const readings: Reading[] = [];
  while (readings.length < IDLE_READINGS) {
    readings.push(await read(gpu, [{ label: "idle", launches: [] }]));
  }
  const usual = (part: keyof Reading): number => median(readings.map((it) => it[part]));
  return {
    submitted: usual("submitted"),
    returned: usual("returned"),
    resolved: usual("resolved"),
  };
}

/** Finds out how the runtime waits, by trying. The first `timeOnHost` does this otherwise. */
export async function learnWait(gpu: Gpu): Promise<Wait> {
  const known = waits.get(gpu);
  if (known) return known;
  using owner = new DisposableStack();
  const control = bindControlKernel(gpu, owner);
  control.run();
  const idle = await readIdle(gpu);
  let blockedReadings = 0;
  let launches = 2;
  while (!isRemote(gpu) && blockedReadings < 2 && launches <= MOST_TELLING_LAUNCHES) {
    const pass = { label: "calibration", launches: new Array(launches).fill(control) };
    const { submitted, returned, resolved } = await read(gpu, [pass]);
    const work = resolved - idle.resolved;
    if (returned - submitted >= Math.max(work, TELLING_MS) / 3) blockedReadings++;
    else if (work > 4 * TELLING_MS) break;
    else launches *= 4;
  }
  const wait = { blocks: blockedReadings === 2, idle };
  waits.set(gpu, wait);
  return wait;
}

/** A pass as several, of at most `size` launches each. */
export function inParts({ label, launches }: Pass, size: number): Pass[] {
  return Array.from(
    { length: Math.max(Math.ceil(launches.length / size), 1) },
    (_, part) => ({ label, launches: launches.slice(part * size, (part + 1) * size) }),
  );
}

/**
 * Submits passes, and gives the host's nanoseconds until the GPU is done: NaN if the wait went on
 * far longer than that. `onStart` and `onEnd` are called at those two moments.
 */
export async function timeOnHost(
  gpu: Gpu,
  passes: Pass | Sample,
  onStart?: () => void,
  onEnd?: () => void,
): Promise<number> {
  const { blocks, idle } = await learnWait(gpu);
  const parts = [passes].flat().flatMap((pass) => inParts(pass, LAUNCHES_PER_SUBMIT));
  const { returned, resolved } = await read(gpu, parts, onStart, blocks ? onEnd : undefined);
  if (!blocks) {
    onEnd?.();
    return resolved * 1e6;
  }
  // Deno's promise resolves a further 11 ms after the GPU is done.
  return resolved > 2 * returned + 4 * idle.resolved + TELLING_MS ? NaN : returned * 1e6;
}

/** The host's clock, for a device without working timestamps. */
export async function openHostClock(gpu: Gpu): Promise<Clock> {
  const { blocks, idle } = await learnWait(gpu);
  const timeSample = async (sample: Sample): Promise<number> => {
    const all = sample.flatMap(withPreparation);
    const preparations = all.filter((pass) => !sample.includes(pass));
    if (preparations.length === 0) return await timeOnHost(gpu, sample);
    const preparing = await timeOnHost(gpu, preparations);
    // A wait after each preparation would be as coarse as one pass, so they are subtracted.
    return sample.length === 1
      ? await timeOnHost(gpu, sample)
      : await timeOnHost(gpu, all) - preparing;
  };
  return {
    kind: "host",
    stepNs: Math.max(blocks ? idle.returned : idle.resolved, hostStepMs()) * 1e6,
    async time(samples, afterwards): Promise<number[]> {
      await gpu.finish();
      const times: number[] = [];
      for (const sample of samples) times.push(Math.max(await timeSample(sample), 0));
      await afterwards?.();
      return times;
    },
    [Symbol.dispose](): void {},
  };
}
