import {
  type Dispatch,
  isWindow,
  type Sampler,
  type Texture,
  type Window,
} from "../../../wgsl/read/dispatch.ts";
import { interfaceOf } from "../../../wgsl/read/shader_interface.ts";
import { assertKnownFields } from "../device/assertions.ts";
import { type Completion, firstError } from "../device/error_watch.ts";
import { InputError, UnsupportedError } from "../device/errors.ts";
import { USAGE } from "../device/flags.ts";
import { FENCE, type LayoutSlot, type Pipeline } from "../device/pipeline_cache.ts";
import type { Storage } from "../device/storage.ts";
import { upload } from "../device/transfer.ts";
import type { Commands } from "../device/work_queue.ts";
import type { Program } from "../program/program.ts";
import { BINDING_ALIGNMENT } from "../program/window.ts";
import { bytesOf } from "../tensor/dtype.ts";
import type { Gpu } from "../tensor/gpu.ts";
import { roundUp } from "../tensor/layout.ts";
import { handleSlotsOf, TextureCopies } from "./textures.ts";

// Not an identifier, so no tensor can have this name.
const UNIFORMS = "(uniforms)";

const DISPATCH_FIELDS = ["shader", "grid", "bindings"];
const SHADER_FIELDS = ["label", "code", "workgroupSize", "entryPoint", "overrides", "variables"];

/** Deno's types lack this method, as Deno does. */
type ImmediatesPass = GPUComputePassEncoder & { setImmediates(at: number, data: Uint8Array): void };

interface CompiledDispatch {
  readonly pipeline: Pipeline;
  readonly grid: Dispatch["grid"];
  /** What fills each slot. Bytes have become windows onto the program's uniforms. */
  readonly resources: ReadonlyMap<LayoutSlot, Window | Texture | Sampler>;
  readonly immediates?: Uint8Array;
}

/** WebGPU leaves some of these limits unchecked, and reports the rest late. */
function assertLaunchable({ limits, info }: Gpu, { shader, grid }: Dispatch): void {
  const { workgroupSize, workgroupBytes } = interfaceOf(shader);
  const demands: [string, number, number][] = [
    ["invocations in a workgroup", workgroupSize, limits.workgroupSize],
    ["bytes of workgroup memory", workgroupBytes, limits.workgroupBytes],
    ["workgroups in one dimension", Math.max(...grid), limits.workgroupsPerDimension],
  ];
  for (const [what, needed, limit] of demands) {
    if (needed <= limit) continue;
    throw new UnsupportedError(
      `${shader.label} needs ${needed} ${what}, but ${info.name} allows ${limit}`,
    );
  }
}

/** The bytes that a pass must set for a dispatch, if any. */
function immediatesOf(
  { shader, bindings }: Dispatch,
  { immediate }: Pipeline,
): Uint8Array | undefined {
  if (!immediate) return undefined;
  const bound = bindings[immediate.name];
  if (!ArrayBuffer.isView(bound)) {
    throw new InputError(`${shader.label} declares ${immediate.name}, but no bytes bind it`);
  }
  const bytes = new Uint8Array(immediate.size);
  bytes.set(bytesOf(bound).subarray(0, bytes.length));
  return bytes;
}

/** A program with its pipelines, uniforms and scratch memory on the device. */
export class CompiledProgram {
  readonly program: Program;
  /** Whether compiling and allocating succeeded. */
  readonly ready: Completion;
  readonly #gpu: Gpu;
  readonly #steps: readonly CompiledDispatch[];
  readonly #owned: Record<string, Storage> = {};
  readonly #textures = new Map<Commands, TextureCopies>();
  #proven?: Completion;

  constructor(gpu: Gpu, program: Program) {
    const { allocator, fence, pipelines } = gpu.context;
    this.#gpu = gpu;
    this.program = program;
    for (const dispatch of program.dispatches) {
      assertKnownFields("a dispatch", dispatch, DISPATCH_FIELDS);
      assertKnownFields("a shader", dispatch.shader, SHADER_FIELDS);
      assertLaunchable(gpu, dispatch);
    }
    const scratch = Object.entries(program.scratch ?? {});
    for (const [, bytes] of scratch) allocator.assertFits(bytes);

    const uniforms: { offset: number; data: ArrayBufferView }[] = [];
    let uniformBytes = 0;
    const place = (data: ArrayBufferView): Window => {
      const [offset, size] = [uniformBytes, roundUp(data.byteLength, 16)];
      uniforms.push({ offset, data });
      uniformBytes += roundUp(size, BINDING_ALIGNMENT);
      return { tensor: UNIFORMS, offset, size };
    };
    this.#steps = program.dispatches.map((dispatch) => {
      const { shader, grid, bindings } = dispatch;
      const pipeline = pipelines.get(shader, handleSlotsOf(gpu.device, dispatch));
      const resourceOf = ({ name, entry }: LayoutSlot): Window | Texture | Sampler => {
        if (name === FENCE) return { tensor: name, offset: 0, size: fence!.size };
        const bound = bindings[name];
        if (!bound) throw new InputError(`${shader.label} declares ${name}, but nothing binds it`);
        if (ArrayBuffer.isView(bound)) return place(bound);
        if (!entry.buffer || isWindow(bound)) return bound;
        throw new InputError(`${name} is a buffer, so bind it to a window or to bytes`);
      };
      const slots = pipeline.groups.flatMap(({ slots }) => slots);
      const resources = new Map(slots.map((slot) => [slot, resourceOf(slot)]));
      return { pipeline, grid, resources, immediates: immediatesOf(dispatch, pipeline) };
    });

    for (const [name, bytes] of scratch) this.#owned[name] = allocator.allocate(bytes);
    const packed = new Uint8Array(uniformBytes);
    for (const { offset, data } of uniforms) packed.set(bytesOf(data), offset);
    const usage = USAGE.UNIFORM | USAGE.STORAGE | USAGE.COPY_DST;
    this.#owned[UNIFORMS] = allocator.allocate(uniformBytes, usage);
    upload(gpu, this.#owned[UNIFORMS], 0, packed);

    this.ready = firstError([
      ...this.#steps.map(({ pipeline }) => pipeline.compiled),
      ...Object.values(this.#owned).map(({ contents }) => contents),
    ]);
  }

  /** The device memory that the program holds. */
  get bytes(): number {
    return Object.values(this.#owned).reduce((sum, { size }) => sum + size, 0);
  }

  /** Makes the bind groups, and any textures, for one set of buffers. */
  bind(tensors: Readonly<Record<string, Storage>>): Commands {
    const { errors, fence } = this.#gpu.context;
    const bufferOf = (tensor: string): GPUBuffer => {
      const storage = tensor === FENCE ? fence : this.#owned[tensor] ?? tensors[tensor];
      if (storage) return storage.buffer;
      throw new InputError(`a variable is bound to an unknown tensor, ${tensor}`);
    };
    const [{ textures, bindGroups }, bound] = errors.capture(
      `binding tensors to ${this.program.kernel}`,
      () => this.#makeBindGroups(bufferOf),
    );
    const prepared = firstError([this.ready, bound]);
    const record = (pass: GPUComputePassEncoder): void =>
      this.#steps.forEach(({ pipeline, grid, immediates }, index) => {
        pass.setPipeline(pipeline.pipeline);
        bindGroups[index].forEach((bindGroup, group) => pass.setBindGroup(group, bindGroup));
        if (immediates) (pass as ImmediatesPass).setImmediates(0, immediates);
        pass.dispatchWorkgroups(grid[0], grid[1], grid[2]);
      });
    const commands = { prepared, proven: this.#proven ??= prepared, textures, record };
    if (textures) this.#textures.set(commands, textures);
    return commands;
  }

  /** Frees the textures of commands that will not be queued again. */
  unbind(commands: Commands): void {
    if (!commands.textures) return;
    this.#gpu.flush();
    this.#textures.get(commands)!.destroy();
    this.#textures.delete(commands);
  }

  /** Frees the uniforms, the scratch memory and the textures. */
  dispose(): void {
    for (const storage of Object.values(this.#owned)) this.#gpu.context.queue.release(storage);
    for (const commands of this.#textures.keys()) this.unbind(commands);
  }

  #makeBindGroups(
    bufferOf: (tensor: string) => GPUBuffer,
  ): { textures?: TextureCopies; bindGroups: GPUBindGroup[][] } {
    const { device } = this.#gpu;
    const uses = this.#steps.flatMap(({ resources }) => [...resources])
      .filter((use): use is [LayoutSlot, Texture] => "format" in use[1]);
    const textures = uses.length > 0 ? new TextureCopies(device, uses, bufferOf) : undefined;
    const resourceOf = (
      slot: LayoutSlot,
      bound: Window | Texture | Sampler,
    ): GPUBindingResource => {
      if ("sampler" in bound) return device.createSampler(bound.sampler);
      if ("format" in bound) return textures!.viewOf(bound, slot);
      return { buffer: bufferOf(bound.tensor), offset: bound.offset, size: bound.size };
    };
    const bindGroups = this.#steps.map(({ pipeline, resources }) =>
      pipeline.groups.map(({ layout, slots }) => {
        const entries = slots
          .map((it) => ({ binding: it.binding, resource: resourceOf(it, resources.get(it)!) }));
        return device.createBindGroup({ layout, entries });
      })
    );
    return { textures, bindGroups };
  }
}
