import type { Grid } from "../../../wgsl/read/dispatch.ts";
import { interfaceOf } from "../../../wgsl/read/shader_interface.ts";
import { firstError } from "../device/error_watch.ts";
import { InputError } from "../device/errors.ts";
import { type Tunable, withTuningFallback } from "../device/launch.ts";
import type { Storage } from "../device/storage.ts";
import { type Commands, dependenciesOf, type QueuedWork } from "../device/work_queue.ts";
import { withSnapshots } from "../elementwise/copies.ts";
import type { Operand, Program } from "../program/program.ts";
import { assertTensor, type Gpu, type Tensor } from "../tensor/gpu.ts";
import {
  byteSpan,
  formatLayout,
  type Layout,
  type LayoutInit,
  sameSteps,
  signatureOf,
  toLayout,
} from "../tensor/layout.ts";
import { CompiledProgram } from "./compiled_program.ts";
import { exportDispatch, type ExportedDispatch } from "./export_dispatch.ts";
import { assertNoSelfOverlap, type Placement, placementOf } from "./placement.ts";

/** Tensors by the names that a plan gives them. */
export type Tensors = Readonly<Record<string, Tensor>>;

/** How to carry out an operation on tensors of given layouts. */
export interface PlanSpec {
  /** The operation's name in messages. */
  label: string;
  inputs: Readonly<Record<string, LayoutInit>>;
  outputs: Readonly<Record<string, LayoutInit>>;
  /** For each input that the kernels can overwrite as they go, the output that may be it. */
  inPlace?: Readonly<Record<string, string>>;
  /** Chooses the kernels. It is called again for tensors at other offsets or in place. */
  build(operands: Readonly<Record<string, Operand>>): Program;
}

/** The shape of one dispatch. */
export interface LaunchShape {
  shader: string;
  /** Workgroups along x, y and z. */
  grid: Grid;
  /** Invocations in a workgroup. */
  workgroupSize: number;
  workgroupBytes: number;
}

/** A plan whose bind groups are made, so that encoding it costs only the dispatches. */
export interface BoundPlan {
  /** Records the dispatches into the caller's pass. */
  encode(pass: GPUComputePassEncoder): void;
  run(): void;
  /** @internal Takes note of a launch that the caller will submit, with `encodePass`. */
  launch(): Commands;
}

/** Each offset needs its own program. Past this many the oldest go, unless `bind` gave them out. */
const MOST_PROGRAMS = 32;

/** Making a bind group costs more than the rest of a call, so the latest ones are kept. */
const MOST_BINDINGS = 64;

interface BoundProgram {
  readonly program: CompiledProgram;
  readonly commands: Commands;
  readonly replaced: readonly string[];
  /** Whether `bind` gave it out. */
  isLent?: boolean;
}

/**
 * An operation, validated and compiled once for its dtypes, shapes and strides, then run on any
 * tensors that have them.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { Gpu, planActivation } from "@kgauge/kgauge";
 *
 * using gpu = await Gpu.open();
 * using plan = planActivation(gpu, { operation: "relu", x: { dtype: "f32", shape: [2] } });
 * using x = gpu.tensor(new Float32Array([-2, 3]));
 * using y = gpu.zeros([2]);
 *
 * const encoder = gpu.device.createCommandEncoder();
 * const pass = encoder.beginComputePass();
 * plan.encode(pass, { x, y });
 * pass.end();
 * gpu.device.queue.submit([encoder.finish()]);
 * assert.deepEqual([...await y.read()], [0, 3]);
 * ```
 */
export class Plan implements Disposable {
  readonly label: string;
  /** The layout of each tensor that is read. */
  readonly inputs: Readonly<Record<string, Layout>>;
  /** The layout of each tensor that is written. */
  readonly outputs: Readonly<Record<string, Layout>>;
  readonly #gpu: Gpu;
  readonly #spec: PlanSpec;
  readonly #layouts: readonly [name: string, layout: Layout, signature: string][];
  readonly #outputNames: readonly string[];
  readonly #programs = new Map<string, CompiledProgram>();
  readonly #bindings = new Map<string, BoundProgram>();
  readonly #lent = new Set<CompiledProgram>();
  readonly #planned: CompiledProgram;
  #disposed = false;

  /** Validates `spec` and compiles its program. */
  constructor(gpu: Gpu, spec: PlanSpec) {
    const validated = (inits: PlanSpec["inputs"]): Record<string, Layout> =>
      Object.fromEntries(Object.entries(inits).map(([name, init]) => [name, toLayout(init, name)]));
    this.#gpu = gpu;
    this.#spec = spec;
    this.label = spec.label;
    this.inputs = validated(spec.inputs);
    this.outputs = validated(spec.outputs);
    this.#layouts = Object.entries({ ...this.inputs, ...this.outputs })
      .map(([name, layout]) => [name, layout, signatureOf(layout)]);
    this.#outputNames = Object.keys(this.outputs);
    for (const [name, layout] of Object.entries(this.outputs)) assertNoSelfOverlap(name, layout);
    for (const [, layout] of this.#layouts) gpu.context.allocator.assertFits(byteSpan(layout).end);
    const operands = this.#layouts
      .map(([name, layout]) => [name, { ...layout, name, padded: true, inPlace: false }]);
    this.#planned = this.#program({ operands: Object.fromEntries(operands), aliased: [] });
    this.#lent.add(this.#planned);
  }

  /** The name of the kernel that was chosen. */
  get kernel(): string {
    return this.program.kernel;
  }

  /** The launch parameters in use, and the values worth trying. */
  get tunable(): Tunable | undefined {
    return this.program.tunable;
  }

  /** The grid, workgroup size and workgroup memory of each dispatch. */
  get launches(): LaunchShape[] {
    return this.program.dispatches.map(({ shader, grid }) => {
      const { workgroupSize, workgroupBytes } = interfaceOf(shader);
      return { shader: shader.label, grid, workgroupSize, workgroupBytes };
    });
  }

  /** The working memory that the kernels need, in bytes. */
  get scratchBytes(): number {
    return Object.values(this.program.scratch ?? {}).reduce((sum, n) => sum + n, 0);
  }

  /** @internal The device memory that the plan holds. */
  get heldBytes(): number {
    return [...this.#programs.values()].reduce((sum, { bytes }) => sum + bytes, 0);
  }

  /** @internal The dispatches for tensors that lie apart, as the layouts place them. */
  get program(): Program {
    return this.#planned.program;
  }

  /** Each dispatch in order, as WGSL that stands alone, for tensors in buffers of their own. */
  export(): ExportedDispatch[] {
    const { dispatches, scratch = {} } = this.program;
    return dispatches.map((dispatch) => exportDispatch(dispatch, Object.keys(scratch)));
  }

  /** Rejects if compiling or allocating failed. Reading an output reports the same error. */
  ready(): Promise<void> {
    return this.#gpu.context.errors.raise(this.#planned.ready);
  }

  /** Queues the operation. */
  run(tensors: Tensors): void {
    this.#gpu.context.queue.enqueue(this.#work(tensors));
  }

  /** Records the operation into the caller's pass. The plan must outlive the pass's submit. */
  encode(pass: GPUComputePassEncoder, tensors: Tensors): void {
    this.bind(tensors).encode(pass);
  }

  /** Validates `tensors` and makes their bind groups once, for many runs. */
  bind(tensors: Tensors): BoundPlan {
    const work = this.#work(tensors);
    const { errors, queue } = this.#gpu.context;
    this.#lent.add(work.bound.program);
    work.bound.isLent = true;
    const assertUsable = (): void => {
      errors.assertAlive();
      if (this.#disposed || work.used.some(({ released }) => released)) {
        throw new InputError(`the ${this.label} plan, or a tensor bound to it, was disposed of`);
      }
    };
    const launch = (): Commands => {
      assertUsable();
      for (const storage of work.used) storage.exposed = true;
      queue.flush();
      const completion = firstError(dependenciesOf(work));
      for (const storage of work.written) storage.contents = completion;
      return work.commands;
    };
    return {
      launch,
      encode: (pass) => {
        if (!work.commands.textures) return launch().record(pass);
        throw new InputError(`${this.label} copies textures, which no pass can hold; use run`);
      },
      run: () => {
        assertUsable();
        queue.enqueue(work);
      },
    };
  }

  /** Frees the plan's uniforms and scratch memory. */
  dispose(): void {
    this.#disposed = true;
    for (const program of this.#programs.values()) program.dispose();
    this.#programs.clear();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  #work(tensors: Tensors): QueuedWork & { bound: BoundProgram } {
    if (this.#disposed) throw new InputError(`the ${this.label} plan has been disposed of`);
    const used: Storage[] = [];
    let key = "";
    for (const [name, layout, signature] of this.#layouts) {
      const tensor = tensors?.[name];
      if (tensor?.signature !== signature || tensor.gpu !== this.#gpu) {
        this.#assertMatches(name, tensor, layout);
      }
      used.push(tensor.storage);
      key += `${tensor.storage.id}+${tensor.offset} `;
    }
    const bound = this.#bindings.get(key) ?? this.#bind(key, tensors);
    const written = this.#outputNames.map((name) => tensors[name].storage);
    const replaced = bound.replaced.map((name) => tensors[name].storage);
    return { commands: bound.commands, used, written, replaced, bound };
  }

  #bind(key: string, tensors: Tensors): BoundProgram {
    const placement = placementOf(this, this.#spec.inPlace ?? {}, tensors);
    const program = this.#program(placement);
    const storages = Object.fromEntries(
      this.#layouts.map(([name]) => [name, tensors[name].storage]),
    );
    const bound = { program, commands: program.bind(storages), replaced: placement.replaced };
    if (this.#bindings.size >= MOST_BINDINGS) {
      const [[oldKey, old]] = this.#bindings;
      if (!old.isLent) old.program.unbind(old.commands);
      this.#bindings.delete(oldKey);
    }
    this.#bindings.set(key, bound);
    return bound;
  }

  #assertMatches(name: string, tensor: Tensor | undefined, planned: Layout): void {
    assertTensor(`${name} of ${this.label}`, tensor);
    if (tensor.gpu !== this.#gpu) {
      throw new InputError(`${name} of ${this.label} lives on another Gpu`);
    }
    if (tensor.dtype !== planned.dtype || !sameSteps(tensor, planned)) {
      throw new InputError(
        `${this.label} was planned for ${name} as ${formatLayout(planned)}, ` +
          `but got ${formatLayout(tensor)}`,
      );
    }
  }

  #program({ operands, aliased }: Placement): CompiledProgram {
    const places = Object.values(operands).map((it) => [it.offset, it.padded, it.inPlace]);
    const key = `${places} ${aliased}`;
    const known = this.#programs.get(key);
    if (known) return known;
    const build = (): Program =>
      withSnapshots(this.#gpu, operands, aliased, (named) => this.#spec.build(named));
    const program = withTuningFallback(this.#gpu, () => new CompiledProgram(this.#gpu, build()));
    for (const [oldKey, old] of this.#programs) {
      if (this.#programs.size - this.#lent.size < MOST_PROGRAMS) break;
      if (this.#lent.has(old)) continue;
      old.dispose();
      this.#programs.delete(oldKey);
      for (const [key, bound] of this.#bindings) {
        if (bound.program === old) this.#bindings.delete(key);
      }
    }
    this.#programs.set(key, program);
    return program;
  }
}
