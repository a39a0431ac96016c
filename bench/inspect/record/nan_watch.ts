import { COMPUTE_STAGE, USAGE } from "../../../kernels/runtime/device/flags.ts";
import type { Binding, Grid } from "../../../wgsl/read/dispatch.ts";
import type { ModuleVariable } from "../../../wgsl/read/reflect.ts";
import { handleOf } from "../../../wgsl/read/shader_interface.ts";
import type { CallData, NanEntry } from "../recording.ts";
import { type BoundCall, isWritable } from "./bound_call.ts";
import type { SplitPass } from "./compute_pass.ts";
import { LANES, MOST_KERNELS, nanWatchCode, SAVED_WORDS, takesNans } from "./nan_watch_shader.ts";
import { createStaging, type RawDevice, readBack } from "./raw_device.ts";
import { type BoundRange, type BoundView, extentOf } from "./resources.ts";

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
  /** Its buffers and the textures that it writes, in the watch's order. An indirect call's grid follows them. */
  variables: ModuleVariable[];
  grids: Map<string, GPUBuffer>;
  isReported?: boolean;
}

/** Encodes the watch on one side of a call. */
export type CallWatch = (pass: SplitPass, side: "before" | "after") => void;

/** A texel counts as one word. */
function wordsIn(source: BoundRange | BoundView): number {
  return "buffer" in source ? source.size / 4 : extentOf(source).reduce((all, it) => all * it);
}

/** Watches every call on one device for NaNs, on the GPU and without waiting for it. */
export class NanWatch {
  /** Its first word is not zero. */
  readonly store: GPUBuffer;
  readonly #device: RawDevice;
  /** One word, bound where a call has no indirect grid. */
  readonly #noGrid: BoundRange;
  readonly #pipelines = new Map<string, WatchPipelines>();
  readonly #kernels: (WatchedKernel | undefined)[] = [];

  constructor(device: RawDevice) {
    this.#device = device;
    const usage = USAGE.STORAGE | USAGE.COPY_SRC | USAGE.COPY_DST;
    this.store = device.createBuffer({ label: "kgauge", size: STORE_BYTES, usage });
    device.writeBuffer(this.store, 0, Uint32Array.of(1));
    const buffer = device.createBuffer({ label: "kgauge", size: 4, usage: USAGE.STORAGE });
    this.#noGrid = { buffer, offset: 0, size: 4 };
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
    if (!kernel) return {};

    const bound = new Map(call.variables.map((it) => [it.variable, it.resource]));
    const sources = kernel.variables.map((it) => bound.get(it) as BoundRange | BoundView);
    const words = sources.filter((_, at) => isWritable(kernel.variables[at]))
      .reduce((sum, it) => sum + wordsIn(it), 0);
    const alignment = this.#device.limits.minStorageBufferOffsetAlignment!;
    if (sources.some((it) => "buffer" in it && (it.offset % alignment !== 0 || it.size === 0))) {
      return { misses: "a uniform's offset does not suit a storage binding" };
    }
    const misses = words > SAVED_WORDS
      ? "a call's outputs pass 64 MiB"
      : all.some((it) => takesNans(it) && !kernel.variables.includes(it))
      ? "it writes nearly as many buffers as the device can bind"
      : undefined;
    const [grid, indirect] = this.#gridOf(call);
    const resources = [
      { buffer: this.store },
      { buffer: this.#uniformOf(index, grid) },
      ...sources.map((it) => "buffer" in it ? it : it.texture.createView({ ...it.view, usage: 0 })),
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
      const inputs = keptAt ? await this.#inputsOf(kernel, keptAt, grid) : undefined;
      found.push([index, { kind: "nan", call, order, inputs }]);
    }
    return found;
  }

  /**
   * The grid as the watch is told it, and the last buffer that it binds. For an indirect call that
   * holds the grid, and the first number says where; otherwise it is one word that means nothing.
   */
  #gridOf({ grid }: BoundCall): [Grid, BoundRange] {
    if (!("buffer" in grid)) return [grid, this.#noGrid];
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
    if (!all.some(takesNans)) return undefined;
    const rank = (it: ModuleVariable): number => takesNans(it) ? 0 : isWritable(it) ? 1 : 2;
    // The store and an indirect grid take a binding each.
    const buffers = all.filter(({ space }) => space === "storage" || space === "uniform")
      .sort((a, b) => rank(a) - rank(b))
      .slice(0, this.#device.limits.maxStorageBuffersPerShaderStage! - 2);
    const variables = [...all.filter((it) => it.space === "handle" && takesNans(it)), ...buffers];
    const code = nanWatchCode(variables, buffers.length === all.length);
    if (!this.#pipelines.has(code)) this.#pipelines.set(code, this.#compile(code, variables));
    return { ...this.#pipelines.get(code)!, variables, grids: new Map() };
  }

  #compile(code: string, variables: readonly ModuleVariable[]): WatchPipelines {
    const device = this.#device;
    const readOnly = { buffer: { type: "read-only-storage" } } as const;
    const kinds: Partial<GPUBindGroupLayoutEntry>[] = [
      { buffer: { type: "storage" } },
      { buffer: { type: "uniform" } },
      ...variables.map((it) =>
        it.space !== "handle" ? readOnly : {
          texture: { sampleType: "unfilterable-float", viewDimension: handleOf(it).dimension },
        } as const
      ),
      readOnly,
    ];
    const layout = device.createBindGroupLayout({
      entries: kinds.map((kind, binding) => ({ ...kind, binding, visibility: COMPUTE_STAGE })),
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
