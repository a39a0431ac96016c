import { assertKnownFields } from "../device/assertions.ts";
import { bytesOf } from "../tensor/dtype.ts";
import { type Completion, firstError } from "../device/error_watch.ts";
import { InputError, UnsupportedError } from "../device/errors.ts";
import { USAGE } from "../device/flags.ts";
import type { Gpu } from "../tensor/gpu.ts";
import { roundUp } from "../tensor/layout.ts";
import { FENCE_BINDING, type Pipeline } from "../device/pipeline_cache.ts";
import {
  type Dispatch,
  type Grid,
  isWindow,
  type Sampler,
  type Shader,
  type Texture,
  type Window,
} from "../../../wgsl/read/dispatch.ts";
import { type Handle, interfaceOf } from "../../../wgsl/read/shader_interface.ts";
import type { Program } from "./program.ts";
import type { Storage } from "../device/storage.ts";
import { upload } from "../device/transfer.ts";
import { handleLayoutsOf, TextureCopies } from "./textures.ts";
import { BINDING_ALIGNMENT } from "./window.ts";
import type { Commands } from "../device/work_queue.ts";

// Not an identifier, so no tensor can have this name.
const UNIFORMS = "(uniforms)";

const DISPATCH_FIELDS: readonly (keyof Dispatch)[] = ["shader", "grid", "bindings"];
const SHADER_FIELDS: readonly (keyof Shader)[] = [
  "label",
  "code",
  "workgroupSize",
  "entryPoint",
  "overrides",
  "variables",
];

/** Deno's types lack this method, as Deno does. */
type ImmediatesPass = GPUComputePassEncoder & { setImmediates(at: number, data: Uint8Array): void };

interface CompiledDispatch {
  readonly pipeline: Pipeline;
  readonly grid: Grid;
  readonly windows: Readonly<Record<string, Window>>;
  readonly handles: readonly [Handle, Texture | Sampler][];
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
  readonly #textures: TextureCopies[] = [];
  #proven?: Completion;

  constructor(gpu: Gpu, program: Program) {
    const { allocator, pipelines } = gpu.context;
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
    this.#steps = program.dispatches.map((dispatch) => {
      const { shader, grid, bindings } = dispatch;
      const layouts = handleLayoutsOf(gpu.device, dispatch);
      const pipeline = pipelines.get(shader, layouts);
      const windows: Record<string, Window> = {};
      for (const { name } of pipeline.groups.flatMap(({ variables }) => variables)) {
        const bound = bindings[name];
        if (!bound) {
          throw new InputError(`${shader.label} declares ${name}, but nothing binds it`);
        }
        if (ArrayBuffer.isView(bound)) {
          const size = roundUp(bound.byteLength, 16);
          windows[name] = { tensor: UNIFORMS, offset: uniformBytes, size };
          uniforms.push({ offset: uniformBytes, data: bound });
          uniformBytes += roundUp(size, BINDING_ALIGNMENT);
        } else if (isWindow(bound)) windows[name] = bound;
        else throw new InputError(`${name} is a buffer, so bind it to a window or to bytes`);
      }
      const handles = layouts.map((it) => [it, bindings[it.name]] as [Handle, Texture | Sampler]);
      return { pipeline, grid, windows, handles, immediates: immediatesOf(dispatch, pipeline) };
    });

    for (const [name, bytes] of scratch) this.#owned[name] = allocator.allocate(bytes);
    const packed = new Uint8Array(uniformBytes);
    for (const { offset, data } of uniforms) packed.set(bytesOf(data), offset);
    const usage = USAGE.UNIFORM | USAGE.STORAGE | USAGE.COPY_DST;
    this.#owned[UNIFORMS] = allocator.allocate(uniformBytes, usage);
    upload(gpu.context, this.#owned[UNIFORMS], 0, packed);

    this.ready = firstError([
      ...this.#steps.map(({ pipeline }) => pipeline.compiled),
      ...Object.values(this.#owned).map(({ contents }) => contents),
    ]);
  }

  /** The device memory that the program holds. */
  get bytes(): number {
    return Object.values(this.#owned).reduce((sum, { size }) => sum + size, 0);
  }

  /** Makes the bind groups for one set of buffers. */
  bind(storages: Readonly<Record<string, Storage>>): Commands {
    const { errors } = this.#gpu.context;
    const [{ textures, bindGroups }, bound] = errors.capture(
      `binding tensors to ${this.program.kernel}`,
      () => {
        const textures = this.#texturesFor(storages);
        const bindGroups = this.#steps.map((step) => this.#bindGroups(step, textures, storages));
        return { textures, bindGroups };
      },
    );
    const prepared = firstError([this.ready, bound]);
    return {
      prepared,
      proven: this.#proven ??= prepared,
      textures,
      record: (pass) =>
        this.#steps.forEach(({ pipeline, grid, immediates }, index) => {
          pass.setPipeline(pipeline.pipeline);
          bindGroups[index].forEach((bindGroup, group) => pass.setBindGroup(group, bindGroup));
          if (immediates) (pass as ImmediatesPass).setImmediates(0, immediates);
          pass.dispatchWorkgroups(grid[0], grid[1], grid[2]);
        }),
    };
  }

  /** Frees the uniforms and the scratch memory. */
  dispose(): void {
    for (const storage of Object.values(this.#owned)) this.#gpu.context.queue.release(storage);
    if (this.#textures.length > 0) this.#gpu.flush();
    for (const textures of this.#textures.splice(0)) textures.destroy();
  }

  #bufferOf(tensor: string, storages: Readonly<Record<string, Storage>>): GPUBuffer {
    const storage = this.#owned[tensor] ?? storages[tensor];
    if (!storage) throw new InputError(`a variable is bound to an unknown tensor, ${tensor}`);
    return storage.buffer;
  }

  #texturesFor(storages: Readonly<Record<string, Storage>>): TextureCopies | undefined {
    const uses = this.#steps.flatMap(({ handles }) => handles)
      .filter((use): use is [Handle, Texture] => "format" in use[1]);
    if (uses.length === 0) return undefined;
    const textures = new TextureCopies(
      this.#gpu.device,
      uses,
      (it) => this.#bufferOf(it, storages),
    );
    this.#textures.push(textures);
    return textures;
  }

  #bindGroups(
    step: CompiledDispatch,
    textures: TextureCopies | undefined,
    storages: Readonly<Record<string, Storage>>,
  ): GPUBindGroup[] {
    const { device, fence } = this.#gpu.context;
    return step.pipeline.groups.map(({ layout, variables }, group) => {
      const entries: GPUBindGroupEntry[] = variables.map(({ name, binding }) => {
        const { tensor, offset, size } = step.windows[name];
        return { binding, resource: { buffer: this.#bufferOf(tensor, storages), offset, size } };
      });
      for (const [handle, bound] of step.handles.filter(([it]) => it.group === group)) {
        const resource = "sampler" in bound
          ? device.createSampler(bound.sampler)
          : textures!.viewOf(bound, handle);
        entries.push({ binding: handle.binding, resource });
      }
      if (fence && group === 0) {
        entries.push({ binding: FENCE_BINDING, resource: { buffer: fence.buffer } });
      }
      return device.createBindGroup({ layout, entries });
    });
  }
}
