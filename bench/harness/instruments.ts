import { type Gpu, InputError } from "../../kernels/runtime/mod.ts";
import { measureArithmeticRoof } from "./arithmetic_roof.ts";
import { openClock } from "./clock.ts";
import { bindControlKernel } from "./control.ts";
import { type CopyRoof, createCopyRoof } from "./copy_roof.ts";
import type { Roofs } from "./results.ts";
import { Sampler } from "./sampler.ts";

/** What timing needs, set up once for a run. */
export interface Instruments {
  /** Takes the samples. */
  sampler: Sampler;
  /** Large copies, which also empty the cache. */
  copy: CopyRoof;
  /** The device's ceilings. */
  roofs: Roofs;
}

/** Calibrates the clock, warms the device up and measures its roofs. `owner` takes the buffers. */
export async function openInstruments(gpu: Gpu, owner: DisposableStack): Promise<Instruments> {
  if (!gpu.context.fence) {
    throw new InputError("timing needs Gpu.open({ serial: true }), or launches may overlap");
  }
  const sampler = new Sampler(owner.use(await openClock(gpu)), bindControlKernel(gpu, owner));
  const copy = await createCopyRoof(gpu, owner);
  const { medianNs } = await sampler.measure(copy.workload);
  const roofs = {
    copyBytesPerSecond: copy.bytes / medianNs * 1e9,
    flopsPerSecond: await measureArithmeticRoof(gpu, sampler),
  };
  return { sampler, copy, roofs };
}
