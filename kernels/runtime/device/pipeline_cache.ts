import { type Completion, type ErrorWatch, firstError } from "./error_watch.ts";
import { ShaderError } from "./errors.ts";
import { COMPUTE_STAGE } from "./flags.ts";
import { isDenos } from "./runtime.ts";
import type { Shader, Variable } from "../../../wgsl/read/dispatch.ts";
import { interfaceOf } from "../../../wgsl/read/shader_interface.ts";

/** Where a serial `Gpu` binds its fence in group 0: past any number that a shader would use. */
export const FENCE_BINDING = 999;

export interface Pipeline {
  /** It is invalid, though it exists, if compiling failed. */
  readonly pipeline: GPUComputePipeline;
  /** Each bind group's layout and variables. */
  readonly groups: readonly { layout: GPUBindGroupLayout; variables: readonly Variable[] }[];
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

  /** Compiles for `device`. With `serial`, every layout has a place for the fence. */
  constructor(device: GPUDevice, errors: ErrorWatch, serial: boolean) {
    this.#device = device;
    this.#errors = errors;
    this.#serial = serial;
    this.#enablesSubgroups = !isDenos(device);
  }

  get(shader: Shader): Pipeline {
    const key = JSON.stringify([shader.entryPoint, shader.overrides, shader.variables]) +
      shader.code;
    let pipeline = this.#pipelines.get(key);
    if (!pipeline) this.#pipelines.set(key, pipeline = this.#compile(shader));
    return pipeline;
  }

  /** The source as this device's compiler takes it. Lines and columns stay where they were. */
  dialect(code: string): string {
    if (this.#enablesSubgroups) return code;
    return code.replace(/\benable\s[\w\s,]*;/g, (directive) => {
      const rest = directive.replace(/\bsubgroups\b\s*,?/, blank);
      return /^enable\s*;$/.test(rest) ? blank(rest) : rest;
    });
  }

  #compile(shader: Shader): Pipeline {
    const { label, entryPoint, overrides } = shader;
    const variables = interfaceOf(shader).variables;
    const activity = `compiling ${label}`;
    const [module, parsed] = this.#errors.capture(
      activity,
      () => this.#device.createShaderModule({ label, code: this.dialect(shader.code) }),
      ShaderError,
    );
    const [built, linked] = this.#errors.capture(activity, () => {
      const groupCount = Math.max(0, ...variables.map(({ group }) => group)) + 1;
      const groups = Array.from(
        { length: groupCount },
        (_, index) => this.#group(index, variables),
      );
      const layout = this.#device.createPipelineLayout({
        bindGroupLayouts: groups.map((group) => group.layout),
      });
      const compute = { module, entryPoint, constants: overrides };
      return { groups, pipeline: this.#device.createComputePipeline({ label, layout, compute }) };
    }, ShaderError);
    return { ...built, compiled: firstError([parsed, linked]) };
  }

  #group(index: number, all: readonly Variable[]): Pipeline["groups"][number] {
    const variables = all.filter(({ group }) => group === index);
    const fence = this.#serial && index === 0
      ? [{ binding: FENCE_BINDING, type: "storage" as const }]
      : [];
    const entries = [...variables, ...fence].map(({ binding, type }) => ({
      binding,
      visibility: COMPUTE_STAGE,
      buffer: { type },
    }));
    return { variables, layout: this.#device.createBindGroupLayout({ entries }) };
  }
}

function blank(text: string): string {
  return text.replace(/\S/g, " ");
}
