import { withoutExtension, withoutImmediates } from "../../../wgsl/read/dialect.ts";
import type { Shader } from "../../../wgsl/read/dispatch.ts";
import { type Handle, interfaceOf } from "../../../wgsl/read/shader_interface.ts";
import { isDenos } from "./device_info.ts";
import { type Completion, type ErrorWatch, firstError } from "./error_watch.ts";
import { ShaderError } from "./errors.ts";
import { COMPUTE_STAGE } from "./flags.ts";

/** Where a serial `Gpu` binds its fence in group 0: past any number that a shader would use. */
export const FENCE_BINDING = 999;

/** The fence's name as a variable. It is no identifier, so that no shader can have it too. */
export const FENCE = "(fence)";

/** Where a shader's immediates are bound in group 0, on a device that has none. */
const IMMEDIATE_BINDING = 998;

/** A variable, with what its place in a bind group's layout needs. */
export interface LayoutSlot extends Handle {
  readonly entry: Omit<GPUBindGroupLayoutEntry, "binding" | "visibility">;
}

export interface Pipeline {
  /** It is invalid, though it exists, if compiling failed. */
  readonly pipeline: GPUComputePipeline;
  /** Each bind group's layout and variables. */
  readonly groups: readonly { layout: GPUBindGroupLayout; slots: readonly LayoutSlot[] }[];
  /** The variable that a pass must set as its immediates, if any. */
  readonly immediate?: { readonly name: string; readonly size: number };
  readonly compiled: Completion;
}

/** Compiles each distinct shader once. */
export class PipelineCache {
  readonly #device: GPUDevice;
  readonly #errors: ErrorWatch;
  readonly #serial: boolean;
  readonly #pipelines = new Map<string, Pipeline>();
  /** Standard WGSL wants `enable subgroups;`, but Deno's compiler refuses it. */
  readonly #enablesSubgroups: boolean;
  readonly #hasImmediates: boolean;

  /** Compiles for `device`. With `serial`, every layout has a place for the fence. */
  constructor(device: GPUDevice, errors: ErrorWatch, serial: boolean) {
    this.#device = device;
    this.#errors = errors;
    this.#serial = serial;
    this.#enablesSubgroups = !isDenos(device);
    this.#hasImmediates = Reflect.get(device.limits, "maxImmediateSize") > 0;
  }

  get(shader: Shader, handles: readonly LayoutSlot[] = []): Pipeline {
    const key = JSON.stringify([shader.entryPoint, shader.overrides, shader.variables, handles]) +
      shader.code;
    let pipeline = this.#pipelines.get(key);
    if (!pipeline) this.#pipelines.set(key, pipeline = this.#compile(shader, handles));
    return pipeline;
  }

  /** The source as this device's compiler takes it. Lines stay where they were. */
  dialect(code: string): string {
    if (!this.#enablesSubgroups) code = withoutExtension(code, "subgroups");
    return this.#hasImmediates ? code : withoutImmediates(code, IMMEDIATE_BINDING);
  }

  #compile(shader: Shader, handles: readonly LayoutSlot[]): Pipeline {
    const { label, entryPoint, overrides } = shader;
    const { variables, immediate: declared } = interfaceOf(shader);
    const buffers = [...variables];
    const immediate = declared && this.#hasImmediates
      ? { name: declared.name, size: Math.ceil(declared.layout.size / 4) * 4 }
      : undefined;
    if (declared && !immediate) {
      const { name } = declared;
      buffers.push({ name, group: 0, binding: IMMEDIATE_BINDING, type: "read-only-storage" });
    }
    if (this.#serial) {
      buffers.push({ name: FENCE, group: 0, binding: FENCE_BINDING, type: "storage" });
    }
    const all: LayoutSlot[] = buffers.map(({ type, ...it }) => ({
      ...it,
      entry: { buffer: { type } },
    }));
    all.push(...handles);

    const activity = `compiling ${label}`;
    const [module, parsed] = this.#errors.capture(
      activity,
      () => this.#device.createShaderModule({ label, code: this.dialect(shader.code) }),
      ShaderError,
    );
    const [built, linked] = this.#errors.capture(activity, () => {
      const length = Math.max(0, ...all.map(({ group }) => group)) + 1;
      const groups = Array.from({ length }, (_, index) => {
        const slots = all.filter(({ group }) => group === index);
        const entries = slots
          .map(({ binding, entry }) => ({ binding, visibility: COMPUTE_STAGE, ...entry }));
        return { slots, layout: this.#device.createBindGroupLayout({ entries }) };
      });
      const layout = this.#device.createPipelineLayout({
        bindGroupLayouts: groups.map((group) => group.layout),
        ...immediate && { immediateSize: immediate.size },
      });
      const compute = { module, entryPoint, constants: overrides };
      return { groups, pipeline: this.#device.createComputePipeline({ label, layout, compute }) };
    }, ShaderError);
    return { ...built, immediate, compiled: firstError([parsed, linked]) };
  }
}
