// Turns dispatches and their buffers into what the executor runs, checking them as WebGPU would.

import { type Binding, type Dispatch, isWindow, type Shader } from "../read/dispatch.ts";
import { parseWithinLimits } from "../read/limits.ts";
import { cached } from "../read/lookup.ts";
import { fail } from "../read/syntax/error.ts";
import type { Declaration } from "../read/syntax/tree.ts";
import { texelLayoutOf } from "../read/texture_formats.ts";
import { ModuleScope } from "../read/values/module_scope.ts";
import { roundUp } from "../read/values/types.ts";
import { compile } from "./compile/compile.ts";
import type { CpuProgram, Instrumentation, SharedVariable } from "./compile/program.ts";
import { type BufferPlan, Memory, type SizedBuffer } from "./memory.ts";

const MOST_BUFFER_BYTES = 2 ** 32;
const MOST_WORKGROUP_BYTES = 2 ** 20;
const MOST_CACHED = 32;

/** A buffer before the first dispatch. Its bytes are never changed. */
export type InitialBuffer = ArrayBufferView | SizedBuffer;

/** An entry point with its overrides. */
interface CompiledShader {
  scope: ModuleScope;
  entry: Declaration;
  program(instruments: Instrumentation): CpuProgram;
}

/** The bytes behind a shared variable. A workgroup variable and a sampler have no buffer. */
interface BoundVariable {
  variable: SharedVariable;
  buffer?: string;
  offset: number;
  size: number;
  binding?: Binding;
}

/** A dispatch that is known to be able to run. */
export interface PreparedDispatch {
  index: number;
  label: string;
  shader: CompiledShader;
  grid: readonly number[];
  variables: readonly BoundVariable[];
}

/** Shaders are kept between runs, which spares both compiling them and the engine's warm-up. */
const shaders = new Map<string, CompiledShader>();

function shaderFor({ code, entryPoint, overrides = {} }: Shader): CompiledShader {
  const settings = Object.entries(overrides).map(([key, value]) => [key, `${value} ${1 / value}`]);
  return cached(shaders, JSON.stringify([entryPoint, settings]) + code, () => {
    const scope = new ModuleScope(parseWithinLimits(code), { ...overrides });
    const entry = scope.entryPoint(entryPoint);
    const programs: Record<string, CpuProgram> = {};
    return {
      scope,
      entry,
      program(instruments): CpuProgram {
        const key = [instruments.taints, instruments.traces, instruments.logs].map(Boolean).join();
        return programs[key] ??= compile(scope, entry, instruments);
      },
    };
  }, MOST_CACHED);
}

function kindOf(isSampler: boolean, isTexture: boolean): string {
  if (isSampler) return "sampler";
  return isTexture ? "texture" : "buffer";
}

/** The buffers of a sequence of dispatches: those that have names, and bytes that are bound. */
export class BufferTable {
  readonly #buffers = new Map<string, BufferPlan>();
  readonly #names = new Map<ArrayBufferView, string>();

  constructor(named: Readonly<Record<string, InitialBuffer>>) {
    for (const [name, given] of Object.entries(named)) this.#add(name, given);
  }

  /** Compiles a dispatch's shader, and finds what each of its variables is bound to. */
  prepare(dispatch: Dispatch, index: number, instruments: Instrumentation): PreparedDispatch {
    const shader = shaderFor(dispatch.shader);
    const [x = 1, y = 1, z = 1] = dispatch.grid;
    const grid = [x, y, z];
    if (![...grid, x * y * z].every((it) => Number.isSafeInteger(it) && it >= 0)) {
      fail(`${grid.join("×")} is no count of workgroups`);
    }
    const variables = shader.program(instruments).variables.map((variable) => {
      const { name, type: { size }, space } = variable;
      if (space === "workgroup") {
        if (size > MOST_WORKGROUP_BYTES) fail(`${name} has over ${MOST_WORKGROUP_BYTES} bytes`);
        return { variable, offset: 0, size };
      }
      if (!Object.hasOwn(dispatch.bindings, name)) fail(`${name} is not bound`);
      const binding = dispatch.bindings[name];
      return { ...this.#bind(variable, binding, index), binding };
    });
    return { index, label: dispatch.shader.label, shader, grid, variables };
  }

  /** Fresh memory for each buffer. */
  memories(): Map<string, Memory> {
    return new Map(Array.from(this.#buffers, ([name, plan]) => [name, new Memory(plan)]));
  }

  #add(name: string, given: InitialBuffer): void {
    const plan = ArrayBuffer.isView(given) ? { size: given.byteLength, bytes: given } : given;
    if (!(plan.size <= MOST_BUFFER_BYTES)) {
      fail(`${name} needs a size of at most ${MOST_BUFFER_BYTES} bytes`);
    }
    this.#buffers.set(name, { ...plan, grain: 4 });
    if (ArrayBuffer.isView(given)) this.#names.set(given, name);
  }

  #bind(variable: SharedVariable, binding: Binding, dispatch: number): BoundVariable {
    const { name, type, space, grain } = variable;
    const wanted = kindOf(space === "handle" && /^sampler/.test(type.name), space === "handle");
    const given = kindOf("sampler" in binding, "format" in binding);
    if (given !== wanted) fail(`${name} is a ${wanted}, but is bound to a ${given}`);
    if ("sampler" in binding) return { variable, offset: 0, size: 0 };
    if (ArrayBuffer.isView(binding)) {
      // The same bytes are the same buffer in every dispatch.
      if (!this.#names.has(binding)) {
        this.#add(this.#buffers.has(name) ? `${name}#${dispatch}` : name, binding);
      }
      const buffer = this.#names.get(binding)!;
      const plan = this.#buffers.get(buffer)!;
      // A uniform need not be given the padding at its end.
      if (space === "uniform") plan.size = roundUp(plan.size, 16);
      return this.#within(variable, buffer, 0, plan.size, grain);
    }
    if (isWindow(binding)) {
      return this.#within(variable, binding.tensor, binding.offset, binding.size, grain);
    }
    const { bytes, bits } = texelLayoutOf(binding.format);
    const size = binding.extent.reduce((product, it) => product * it, bytes);
    return this.#within(variable, binding.tensor, 0, size, bits / 8);
  }

  #within(
    variable: SharedVariable,
    buffer: string,
    offset: number,
    size: number,
    grain: number,
  ): BoundVariable {
    const { name, type } = variable;
    const plan = this.#buffers.get(buffer) ??
      fail(`${name} is bound to ${buffer}, which is no buffer`);
    if (!(offset >= 0 && offset % 4 === 0 && offset + size <= plan.size)) {
      fail(`${name} is bound to ${size} bytes at ${offset}, which ${buffer} cannot give`);
    }
    if (size < type.size) fail(`${name} needs ${type.size} bytes, but is bound to ${size}`);
    plan.grain = Math.min(plan.grain, grain);
    if (plan.mayBePadded && variable.isWritten && type.kind === "array") {
      const { element } = type;
      plan.padding = element.kind === "vector" ? element.size - element.stride : 0;
    }
    return { variable, buffer, offset, size };
  }
}
