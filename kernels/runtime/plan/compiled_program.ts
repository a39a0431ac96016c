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
  type Shader,
  type Window,
} from "../../../wgsl/read/dispatch.ts";
import { interfaceOf } from "../../../wgsl/read/shader_interface.ts";
import type { Program } from "./program.ts";
import type { Storage } from "../device/storage.ts";
import { upload } from "../device/transfer.ts";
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

interface Step {
  readonly pipeline: Pipeline;
  readonly grid: Grid;
  readonly windows: Readonly<Record<string, Window>>;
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

/** A program with its pipelines, uniforms and scratch memory on the device. */
export class CompiledProgram {
  readonly program: Program;
  /** Whether compiling and allocating succeeded. */
  readonly ready: Completion;
  readonly #gpu: Gpu;
  readonly #steps: readonly Step[];
  readonly #owned: Record<string, Storage> = {};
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
    this.#steps = program.dispatches.map(({ shader, grid, bindings }) => {
      const pipeline = pipelines.get(shader);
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
      return { pipeline, grid, windows };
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
    const [bindGroups, bound] = errors.capture(
      `binding tensors to ${this.program.kernel}`,
      () => this.#steps.map((step) => this.#bindGroups(step, storages)),
    );
    const prepared = firstError([this.ready, bound]);
    return {
      prepared,
      proven: this.#proven ??= prepared,
      record: (pass) =>
        this.#steps.forEach(({ pipeline, grid }, index) => {
          pass.setPipeline(pipeline.pipeline);
          bindGroups[index].forEach((bindGroup, group) => pass.setBindGroup(group, bindGroup));
          pass.dispatchWorkgroups(grid[0], grid[1], grid[2]);
        }),
    };
  }

  /** Frees the uniforms and the scratch memory. */
  dispose(): void {
    for (const storage of Object.values(this.#owned)) this.#gpu.context.queue.release(storage);
  }

  #bindGroups(step: Step, storages: Readonly<Record<string, Storage>>): GPUBindGroup[] {
    const { device, fence } = this.#gpu.context;
    return step.pipeline.groups.map(({ layout, variables }, group) => {
      const entries: GPUBindGroupEntry[] = variables.map(({ name, binding }) => {
        const { tensor, offset, size } = step.windows[name];
        const storage = this.#owned[tensor] ?? storages[tensor];
        if (!storage) throw new InputError(`${name} is bound to an unknown tensor, ${tensor}`);
        return { binding, resource: { buffer: storage.buffer, offset, size } };
      });
      if (fence && group === 0) {
        entries.push({ binding: FENCE_BINDING, resource: { buffer: fence.buffer } });
      }
      return device.createBindGroup({ layout, entries });
    });
  }
}
