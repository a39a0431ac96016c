import { type Completion, type ErrorWatch, firstError } from "./error_watch.ts";
import { ShaderError } from "./errors.ts";
import { COMPUTE_STAGE } from "./flags.ts";
import { isDenos } from "./runtime.ts";
import type { Shader, Variable } from "../../../wgsl/read/dispatch.ts";
import { withoutExtension, withoutImmediates } from "../../../wgsl/read/dialect.ts";
import { type Handle, interfaceOf } from "../../../wgsl/read/shader_interface.ts";

/** Where a serial `Gpu` binds its fence in group 0: past any number that a shader would use. */
export const FENCE_BINDING = 999;

/** Where a shader's immediates are bound in group 0, on a device that has none. */
const IMMEDIATE_BINDING = 998;

/** A texture or a sampler, with what its place in a layout needs. */
export interface HandleLayout extends Handle {
  readonly entry: Pick<GPUBindGroupLayoutEntry, "texture" | "storageTexture" | "sampler">;
}

export interface Pipeline {
  /** It is invalid, though it exists, if compiling failed. */
  readonly pipeline: GPUComputePipeline;
  /** Each bind group's layout and variables. */
  readonly groups: readonly { layout: GPUBindGroupLayout; variables: readonly Variable[] }[];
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

  get(shader: Shader, handles: readonly HandleLayout[] = []): Pipeline {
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

  #compile(shader: Shader, handles: readonly HandleLayout[]): Pipeline {
    const { label, entryPoint, overrides } = shader;
    const { variables: buffers, immediate: declared } = interfaceOf(shader);
    const variables = [...buffers];
    let immediate: Pipeline["immediate"];
    if (declared) {
      const { name, layout: { size } } = declared;
      if (this.#hasImmediates) immediate = { name, size: Math.ceil(size / 4) * 4 };
      else {variables.push({
          name,
          group: 0,
          binding: IMMEDIATE_BINDING,
          type: "read-only-storage",
        });}
    }
    const activity = `compiling ${label}`;
    const [module, parsed] = this.#errors.capture(
      activity,
      () => this.#device.createShaderModule({ label, code: this.dialect(shader.code) }),
      ShaderError,
    );
    const [built, linked] = this.#errors.capture(activity, () => {
      const groupCount = Math.max(0, ...[...variables, ...handles].map(({ group }) => group)) + 1;
      const groups = Array.from(
        { length: groupCount },
        (_, index) => this.#group(index, variables, handles),
      );
      const layout = this.#device.createPipelineLayout({
        bindGroupLayouts: groups.map((group) => group.layout),
        ...immediate && { immediateSize: immediate.size },
      });
      const compute = { module, entryPoint, constants: overrides };
      return { groups, pipeline: this.#device.createComputePipeline({ label, layout, compute }) };
    }, ShaderError);
    return { ...built, immediate, compiled: firstError([parsed, linked]) };
  }

  #group(
    index: number,
    all: readonly Variable[],
    handles: readonly HandleLayout[],
  ): Pipeline["groups"][number] {
    const variables = all.filter(({ group }) => group === index);
    const fence = this.#serial && index === 0
      ? [{ binding: FENCE_BINDING, type: "storage" as const }]
      : [];
    const entries = [
      ...[...variables, ...fence].map(({ binding, type }) => ({ binding, buffer: { type } })),
      ...handles.filter(({ group }) => group === index)
        .map(({ binding, entry }) => ({ binding, ...entry })),
    ].map((entry) => ({ ...entry, visibility: COMPUTE_STAGE }));
    return { variables, layout: this.#device.createBindGroupLayout({ entries }) };
  }
}
