import { COMPUTE_STAGE, USAGE } from "../../../kernels/runtime/device/flags.ts";
import type { Binding, Grid } from "../../../wgsl/read/dispatch.ts";
import type { ModuleVariable } from "../../../wgsl/read/reflect.ts";
import type { CallData, NanEntry } from "../recording.ts";
import { floatPatternOf } from "../scalars.ts";
import { type BoundCall, isRange, isWritable } from "./bound_call.ts";
import type { SplitPass } from "./compute_pass.ts";
import { LANES, MOST_KERNELS, nanWatchCode, SAVED_WORDS } from "./nan_watch_shader.ts";
import { createStaging, type RawDevice, readBack } from "./raw_device.ts";
import type { BoundRange } from "./resources.ts";

/** WebGPU's default limit for a binding. */
const STORE_BYTES = 2 ** 27;

/** The size of a `Report` in nan_watch.wgsl, and of what comes before the first. */
const REPORT_WORDS = 8;
const WORDS_OFFSET = 4 * REPORT_WORDS * (MOST_KERNELS + 1);

const WORDS_PER_LANE = 16;
const MOST_WORKGROUPS = 4096;
const MOST_GRIDS = 256;

interface WatchPipelines {
  layout: GPUBindGroupLayout;
  before: GPUComputePipeline;
  after: GPUComputePipeline;
}

/** How one kernel is watched. */
interface WatchedKernel extends WatchPipelines {
  /** Its buffers, in the watch's order. An indirect call's grid follows them. */
  variables: ModuleVariable[];
  /** Whether those are all that it reads. */
  isWhole: boolean;
  grids: Map<string, GPUBuffer>;
  isReported?: boolean;
}

/** Encodes the watch on one side of a call. */
export type CallWatch = (pass: SplitPass, side: "before" | "after") => void;

/** Watches every call on one device for NaNs, on the GPU and without waiting for it. */
export class NanWatch {
  /** Its first word is not zero. */
  readonly store: GPUBuffer;
  readonly #device: RawDevice;
  readonly #pipelines = new Map<string, WatchPipelines>();
  readonly #kernels: (WatchedKernel | undefined)[] = [];

  constructor(device: RawDevice) {
    this.#device = device;
    const usage = USAGE.STORAGE | USAGE.COPY_SRC | USAGE.COPY_DST;
    this.store = device.createBuffer({ label: "kgauge", size: STORE_BYTES, usage });
    device.writeBuffer(this.store, 0, Uint32Array.of(1));
  }

  /** The watch for a call of kernel number `index`, if it writes floats, and what that misses. */
  of(
    index: number,
    all: readonly ModuleVariable[],
    call: BoundCall,
  ): { watch?: CallWatch; misses?: string } {
    if (index >= MOST_KERNELS) return { misses: `it is past the first ${MOST_KERNELS} kernels` };
    if (!(index in this.#kernels)) this.#kernels[index] = this.#prepare(all);
    const kernel = this.#kernels[index];
    const writesTexture = all.some((it) => it.space === "handle" && isWritable(it));
    let misses = writesTexture ? "it writes a texture" : undefined;
    if (!kernel) return { misses };

    const bound = new Map(call.variables.filter(isRange).map((it) => [it.variable, it.resource]));
    const ranges = kernel.variables.map((it) => bound.get(it)!);
    const words = ranges.filter((_, at) => isWritable(kernel.variables[at]))
      .reduce((sum, { size }) => sum + size / 4, 0);
    if (words > SAVED_WORDS) misses = "a call's outputs pass 64 MiB";
    const [grid, indirect] = this.#gridOf(call, ranges[0]);
    const alignment = this.#device.limits.minStorageBufferOffsetAlignment!;
    if (ranges.some(({ offset, size }) => offset % alignment !== 0 || size === 0)) {
      return { misses: "a uniform's offset does not suit a storage binding" };
    }
    const resources = [
      { buffer: this.store },
      { buffer: this.#uniformOf(index, grid) },
      ...ranges,
      indirect,
    ];
    const group = this.#device.createBindGroup({
      layout: kernel.layout,
      entries: resources.map((resource, binding) => ({ binding, resource })),
    });
    const workgroups = Math.min(Math.ceil(words / LANES / WORDS_PER_LANE), MOST_WORKGROUPS);
    const watch: CallWatch = ({ raw }, side) => {
      raw.setPipeline(kernel[side]);
      raw.setBindGroup(0, group);
      raw.dispatchWorkgroups(workgroups);
    };
    return { watch, misses };
  }

  /** The reports that are new since the last time, by kernel. It waits for all that was submitted. */
  async collect(): Promise<[number, NanEntry][]> {
    const reports = await this.#read(0, REPORT_WORDS * (this.#kernels.length + 1));
    const found: [number, NanEntry][] = [];
    for (const [index, kernel] of this.#kernels.entries()) {
      const [, isTaken, call, order, keptAt, ...grid] = reports.subarray(
        REPORT_WORDS * (index + 1),
        REPORT_WORDS * (index + 2),
      );
      if (!kernel || kernel.isReported || !isTaken) continue;
      kernel.isReported = true;
      const inputs = keptAt && kernel.isWhole
        ? await this.#inputsOf(kernel, keptAt, grid)
        : undefined;
      found.push([index, { kind: "nan", call, order, inputs }]);
    }
    return found;
  }

  /**
   * The grid as the watch is told it, and the last buffer that it binds. For an indirect call that
   * holds the grid, and the first number says where; otherwise it is one word that means nothing.
   */
  #gridOf({ grid }: BoundCall, any: BoundRange): [Grid, BoundRange] {
    if (!("buffer" in grid)) return [grid, { ...any, size: 4 }];
    const within = grid.offset % this.#device.limits.minStorageBufferOffsetAlignment!;
    const range = { buffer: grid.buffer, offset: grid.offset - within, size: within + 12 };
    return [[within / 4, 0, 0], range];
  }

  #uniformOf(index: number, grid: Grid): GPUBuffer {
    const { grids } = this.#kernels[index]!;
    let buffer = grids.get(String(grid));
    if (buffer) return buffer;
    if (grids.size >= MOST_GRIDS) grids.clear();
    buffer = this.#device.createBuffer({ size: 16, usage: USAGE.UNIFORM | USAGE.COPY_DST });
    this.#device.writeBuffer(buffer, 0, Uint32Array.of(...grid, index));
    grids.set(String(grid), buffer);
    return buffer;
  }

  #prepare(all: readonly ModuleVariable[]): WatchedKernel | undefined {
    const rank = (it: ModuleVariable): number =>
      !isWritable(it) ? 2 : floatPatternOf(it.layout) ? 0 : 1;
    // The store and an indirect grid take a binding each.
    const variables = all.filter(({ space }) => space === "storage" || space === "uniform")
      .sort((a, b) => rank(a) - rank(b))
      .slice(0, this.#device.limits.maxStorageBuffersPerShaderStage! - 2);
    if (variables.length === 0 || rank(variables[0]) > 0) return undefined;
    const written = variables.filter(isWritable).map(({ layout }) => floatPatternOf(layout));
    const code = nanWatchCode(written, variables.length + 1);
    if (!this.#pipelines.has(code)) {
      this.#pipelines.set(code, this.#compile(code, variables.length + 1));
    }
    const isWhole = variables.length === all.length;
    return { ...this.#pipelines.get(code)!, variables, isWhole, grids: new Map() };
  }

  #compile(code: string, buffers: number): WatchPipelines {
    const device = this.#device;
    const types: GPUBufferBindingType[] = [
      "storage",
      "uniform",
      ...Array(buffers).fill("read-only-storage"),
    ];
    const layout = device.createBindGroupLayout({
      entries: types.map((type, binding) => ({
        binding,
        visibility: COMPUTE_STAGE,
        buffer: { type },
      })),
    });
    const module = device.createShaderModule({ label: "kgauge's watch for NaNs", code });
    const [before, after] = ["before", "after"].map((entryPoint) =>
      device.createComputePipeline({
        layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
        compute: { module, entryPoint },
      })
    );
    return { layout, before, after };
  }

  async #inputsOf({ variables }: WatchedKernel, at: number, told: number[]): Promise<CallData> {
    const sizes = await this.#read(WORDS_OFFSET + 4 * at, variables.length + 1);
    const total = sizes.reduce((sum, size) => sum + size, 0);
    const words = await this.#read(WORDS_OFFSET + 4 * (at + sizes.length), total);
    const bindings: Record<string, Binding> = {};
    const before: CallData["before"] = {};
    let start = 0;
    variables.forEach(({ name, space }, index) => {
      const bytes = new Uint8Array(words.slice(start, start += sizes[index]).buffer);
      bindings[name] = space === "uniform"
        ? bytes
        : { tensor: name, offset: 0, size: bytes.length };
      if (space !== "uniform") before[name] = bytes;
    });
    const [x, y, z] = sizes.at(-1)! > 1 ? words.subarray(start + told[0]) : told;
    return { grid: [x, y, z], bindings, before };
  }

  async #read(offset: number, words: number): Promise<Uint32Array> {
    const staging = createStaging(this.#device, 4 * words);
    const encoder = this.#device.createCommandEncoder();
    encoder.copyBufferToBuffer(this.store, offset, staging, 0, 4 * words);
    this.#device.submit([encoder.finish()]);
    return new Uint32Array((await readBack(staging)).buffer);
  }
}
