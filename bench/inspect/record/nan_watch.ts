import { describeDevice } from "../../../kernels/runtime/device/device_info.ts";
import { COMPUTE_STAGE, USAGE } from "../../../kernels/runtime/device/flags.ts";
import type { Binding, Grid } from "../../../wgsl/read/dispatch.ts";
import type { ModuleVariable } from "../../../wgsl/read/reflect.ts";
import { handleOf } from "../../../wgsl/read/shader_interface.ts";
import type { CallData, NanEntry } from "../recording.ts";
import { type BoundCall, isWritable } from "./bound_call.ts";
import type { GridSource, SplitPass } from "./compute_pass.ts";
import {
  LANES,
  MOST_KERNELS,
  MOST_WORKGROUPS,
  nanWatchCode,
  SAVED_WORDS,
  takesNans,
} from "./nan_watch_shader.ts";
import { createStaging, type RawDevice, readBack } from "./raw_device.ts";
import { type BoundRange, type BoundView, extentOf } from "./resources.ts";

/** WebGPU's default limit for a binding. */
const STORE_BYTES = 2 ** 27;

/** The size of a `Report` in nan_watch.wgsl, and of what comes before the first. */
const REPORT_WORDS = 8;
const WORDS_OFFSET = 4 * REPORT_WORDS * (MOST_KERNELS + 1);

/** A GPU waits for each load in turn, and a software renderer pays for each invocation. */
const WORDS_PER_LANE = { gpu: 2, software: 64 };
const MOST_GRIDS = 256;

/** The GPU's count of a kernel's calls wraps around at this. */
const COUNTED_CALLS = 2 ** 32 / MOST_WORKGROUPS;

/** The entry points of nan_watch.wgsl. */
type WatchStep = "before" | "after" | "after_alone";

/** One text of the watch. Each pipeline is made when it is first needed. */
interface WatchShader extends Partial<Record<WatchStep, GPUComputePipeline>> {
  layout: GPUBindGroupLayout;
  module: GPUShaderModule;
}

/** What the watch must be told of a kernel. */
interface WatchSubject {
  index: number;
  variables?: readonly ModuleVariable[];
  readsOutputs: boolean;
}

/** How one kernel is watched. */
interface WatchedKernel {
  /** Its buffers and the textures that it writes, in the watch's order. */
  variables: ModuleVariable[];
  keepsInputs: boolean;
  /** For its direct calls, and for its indirect ones. */
  shaders: WatchShader[];
  grids: Map<string, GPUBuffer>;
  calls: number;
  isReported?: boolean;
}

/** Encodes a call with its watch around it. */
export type CallWatch = (pass: SplitPass, grid: GridSource) => void;

/** A texel counts as one word. */
function wordsIn(source: BoundRange | BoundView): number {
  return "buffer" in source ? source.size / 4 : extentOf(source).reduce((all, it) => all * it);
}

/** Watches every call on one device for NaNs, on the GPU and without waiting for it. */
export class NanWatch {
  /** Its first word is not zero. */
  readonly store: GPUBuffer;
  readonly #wordsPerLane: number;
  readonly #shaders = new Map<string, WatchShader>();
  readonly #kernels: (WatchedKernel | undefined)[] = [];
  /** A driver can take longer to allocate one than a whole frame takes. */
  readonly #spareStaging: GPUBuffer[] = [];
  /** How often the reports were asked for, and the last time that no output had ever held a NaN. */
  readonly #polls = { begun: 0, clean: 0 };

  constructor(readonly device: RawDevice, adapter: GPUAdapterInfo) {
    this.#wordsPerLane = WORDS_PER_LANE[describeDevice(adapter).software ? "software" : "gpu"];
    const usage = USAGE.STORAGE | USAGE.COPY_SRC | USAGE.COPY_DST;
    this.store = device.createBuffer({ label: "kgauge", size: STORE_BYTES, usage });
    device.writeBuffer(this.store, 0, Uint32Array.of(1));
  }

  /** The watch for a kernel's calls with these bindings, if it writes floats, and what that misses. */
  of(
    { index, variables: all = [], readsOutputs }: WatchSubject,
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
    const alignment = this.device.limits.minStorageBufferOffsetAlignment!;
    if (sources.some((it) => "buffer" in it && (it.offset % alignment !== 0 || it.size === 0))) {
      return { misses: "a uniform's offset does not suit a storage binding" };
    }
    const misses = words > SAVED_WORDS
      ? "a call's outputs pass 64 MiB"
      : all.some((it) => takesNans(it) && !kernel.variables.includes(it))
      ? "it writes nearly as many buffers as the device can bind"
      : undefined;
    const [grid, indirect] = this.#gridOf(call);
    const shader = kernel.shaders[indirect.length] ??= this.#shaderOf(kernel, indirect.length > 0);
    const resources = [
      { buffer: this.store },
      { buffer: this.#uniformOf(index, grid) },
      ...sources.map((it) => "buffer" in it ? it : it.texture.createView({ ...it.view, usage: 0 })),
      ...indirect,
    ];
    const group = this.device.createBindGroup({
      layout: shader.layout,
      entries: resources.map((resource, binding) => ({ binding, resource })),
    });
    const wanted = 2 ** Math.ceil(Math.log2(Math.ceil(words / LANES / this.#wordsPerLane)));
    const encode = ({ raw }: SplitPass, entryPoint: WatchStep): void => {
      raw.setPipeline(shader[entryPoint] ??= this.#compile(shader, entryPoint));
      raw.setBindGroup(0, group);
      raw.dispatchWorkgroups(Math.min(wanted, MOST_WORKGROUPS));
    };
    // The next poll may begin before this call is submitted, but the one after will have seen it.
    const seenAt = readsOutputs ? Infinity : this.#polls.begun + 2;
    const watch: CallWatch = (pass, grid) => {
      const saves = this.#polls.clean < seenAt;
      kernel.calls++;
      if (saves) encode(pass, "before");
      pass.dispatch(grid);
      encode(pass, saves ? "after" : "after_alone");
    };
    return { watch, misses };
  }

  /** The reports that are new since the last time, by kernel. It waits for all that was submitted. */
  async collect(): Promise<[number, NanEntry][]> {
    const poll = ++this.#polls.begun;
    const words = await this.#read(0, REPORT_WORDS * (this.#kernels.length + 1));
    const [, , , hasNans] = words;
    this.#polls.clean = hasNans ? 0 : poll;
    const found: [number, NanEntry][] = [];
    for (const [index, kernel] of this.#kernels.entries()) {
      const start = REPORT_WORDS * (index + 1);
      if (!kernel || kernel.isReported || !words[start + 1]) continue;
      kernel.isReported = true;
      const [, state, counted, order, keptAt, ...grid] = words.slice(start, start + REPORT_WORDS);
      const call = kernel.calls - (kernel.calls - counted) % COUNTED_CALLS;
      const inputs = keptAt ? await this.#inputsOf(kernel, keptAt, grid, state >= 4) : undefined;
      found.push([index, { kind: "nan", call, order, inputs, mayBeOld: !(state & 2) }]);
    }
    return found;
  }

  /** The grid as the watch is told it. For an indirect call, that says where it is in a range. */
  #gridOf({ grid }: BoundCall): [Grid, BoundRange[]] {
    if (!("buffer" in grid)) return [grid, []];
    const within = grid.offset % this.device.limits.minStorageBufferOffsetAlignment!;
    const range = { buffer: grid.buffer, offset: grid.offset - within, size: within + 12 };
    return [[within / 4, 0, 0], [range]];
  }

  #uniformOf(index: number, grid: Grid): GPUBuffer {
    const { grids } = this.#kernels[index]!;
    let buffer = grids.get(String(grid));
    if (buffer) return buffer;
    if (grids.size >= MOST_GRIDS) grids.clear();
    buffer = this.device.createBuffer({ size: 16, usage: USAGE.UNIFORM | USAGE.COPY_DST });
    this.device.writeBuffer(buffer, 0, Uint32Array.of(...grid, index));
    grids.set(String(grid), buffer);
    return buffer;
  }

  #prepare(all: readonly ModuleVariable[]): WatchedKernel | undefined {
    if (!all.some(takesNans)) return undefined;
    const rank = (it: ModuleVariable): number => takesNans(it) ? 0 : isWritable(it) ? 1 : 2;
    // The store and an indirect grid take a binding each.
    const buffers = all.filter(({ space }) => space === "storage" || space === "uniform")
      .sort((a, b) => rank(a) - rank(b))
      .slice(0, this.device.limits.maxStorageBuffersPerShaderStage! - 2);
    const variables = [...all.filter((it) => it.space === "handle" && takesNans(it)), ...buffers];
    const keepsInputs = buffers.length === all.length;
    return { variables, keepsInputs, shaders: [], grids: new Map(), calls: 0 };
  }

  #shaderOf({ variables, keepsInputs }: WatchedKernel, isIndirect: boolean): WatchShader {
    const code = nanWatchCode(variables, { isIndirect, keepsInputs });
    if (this.#shaders.has(code)) return this.#shaders.get(code)!;
    const { device } = this;
    const readOnly = { buffer: { type: "read-only-storage" } } as const;
    const kinds: Partial<GPUBindGroupLayoutEntry>[] = [
      { buffer: { type: "storage" } },
      { buffer: { type: "uniform" } },
      ...variables.map((it) =>
        it.space !== "handle" ? readOnly : {
          texture: { sampleType: "unfilterable-float", viewDimension: handleOf(it).dimension },
        } as const
      ),
      ...isIndirect ? [readOnly] : [],
    ];
    const layout = device.createBindGroupLayout({
      entries: kinds.map((kind, binding) => ({ ...kind, binding, visibility: COMPUTE_STAGE })),
    });
    const module = device.createShaderModule({ label: "kgauge's watch for NaNs", code });
    return this.#shaders.set(code, { layout, module }).get(code)!;
  }

  #compile({ layout, module }: WatchShader, entryPoint: WatchStep): GPUComputePipeline {
    return this.device.createComputePipeline({
      layout: this.device.createPipelineLayout({ bindGroupLayouts: [layout] }),
      compute: { module, entryPoint },
    });
  }

  async #inputsOf(
    { variables }: WatchedKernel,
    at: number,
    told: number[],
    isIndirect: boolean,
  ): Promise<CallData> {
    const sizes = await this.#read(WORDS_OFFSET + 4 * at, variables.length + Number(isIndirect));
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
    const [x, y, z] = isIndirect ? words.subarray(start + told[0]) : told;
    return { grid: [x, y, z], bindings, before };
  }

  async #read(offset: number, words: number): Promise<Uint32Array> {
    const size = 4 * words;
    const isSmall = size <= WORDS_OFFSET;
    const staging = isSmall && this.#spareStaging.pop() ||
      createStaging(this.device, Math.max(size, WORDS_OFFSET));
    const encoder = this.device.createCommandEncoder();
    encoder.copyBufferToBuffer(this.store, offset, staging, 0, size);
    this.device.submit([encoder.finish()]);
    const bytes = await readBack(staging, size);
    if (isSmall) this.#spareStaging.push(staging);
    else staging.destroy();
    return new Uint32Array(bytes.buffer);
  }
}
