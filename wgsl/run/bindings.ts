// Turns dispatches and their buffers into what the executor runs, checking them as WebGPU would.

import {
  type Binding,
  type Dispatch,
  isWindow,
  type Sampler,
  type Texture,
} from "../read/dispatch.ts";
import { fail } from "../read/syntax/error.ts";
import { texelLayoutOf } from "../read/texture_formats.ts";
import { roundUp } from "../read/values/types.ts";
import type { Instrumentation, SharedVariable } from "./compile/program.ts";
import { Memory } from "./memory.ts";
import { type CachedShader, shaderFor } from "./shader_cache.ts";

const MOST_BUFFER_BYTES = 2 ** 32;
const MOST_WORKGROUP_BYTES = 2 ** 20;

/** A buffer before the first dispatch. Its bytes are never changed. */
export type InitialBuffer = ArrayBufferView | {
  size: number;
  /** Past their end, it holds zeros. */
  bytes?: ArrayBufferView;
  /** Scratch starts unwritten, and what is left in it is no output. */
  isScratch?: boolean;
  /** Whether its data may end within the last vector that is written, as in a pool of buffers. */
  mayBePadded?: boolean;
};

/** The bytes behind a shared variable. A workgroup variable and a sampler have no buffer. */
export interface BoundVariable {
  variable: SharedVariable;
  buffer?: string;
  offset: number;
  size: number;
  resource?: Texture | Sampler;
}

/** A dispatch that is known to be able to run. */
export interface PreparedDispatch {
  index: number;
  label: string;
  shader: CachedShader;
  grid: readonly number[];
  variables: readonly BoundVariable[];
}

/** What is known of a buffer before its memory is made. */
interface BufferPlan {
  size: number;
  bytes?: ArrayBufferView;
  isScratch?: boolean;
  mayBePadded?: boolean;
  /** The most bytes of padding that a write to it may end with. */
  padding?: number;
  /** The fewest bytes that any shader accesses alone. */
  grain: number;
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
      return this.#bind(variable, dispatch.bindings[name], index);
    });
    return { index, label: dispatch.shader.label, shader, grid, variables };
  }

  /** Fresh memory for each buffer. */
  memories(): Map<string, Memory> {
    return new Map(Array.from(this.#buffers, ([name, { size, grain, bytes, isScratch }]) => {
      const initial = bytes && new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
      return [name, new Memory(size, grain, initial, isScratch)];
    }));
  }

  /** How many of the last bytes that were written to a buffer may be padding. */
  paddingOf(name: string): number {
    return this.#buffers.get(name)!.padding ?? 0;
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
    const { name, type, space } = variable;
    const wanted = space !== "handle"
      ? "a buffer"
      : /^sampler/.test(type.name)
      ? "a sampler"
      : "a texture";
    const given = "sampler" in binding
      ? "a sampler"
      : "format" in binding
      ? "a texture"
      : "a buffer";
    if (given !== wanted) fail(`${name} is ${wanted}, but is bound to ${given}`);
    if ("sampler" in binding) return { variable, offset: 0, size: 0, resource: binding };
    if (ArrayBuffer.isView(binding)) {
      // The same bytes are the same buffer in every dispatch.
      if (!this.#names.has(binding)) {
        this.#add(this.#buffers.has(name) ? `${name}#${dispatch}` : name, binding);
      }
      const buffer = this.#names.get(binding)!;
      const plan = this.#buffers.get(buffer)!;
      // A uniform need not be given the padding at its end.
      if (space === "uniform") plan.size = roundUp(plan.size, 16);
      return this.#within(variable, buffer, 0, plan.size, variable.grain);
    }
    if (isWindow(binding)) {
      return this.#within(variable, binding.tensor, binding.offset, binding.size, variable.grain);
    }
    const { bytes, bits } = texelLayoutOf(binding.format);
    const size = binding.extent.reduce((product, it) => product * it, bytes);
    return { ...this.#within(variable, binding.tensor, 0, size, bits / 8), resource: binding };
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
