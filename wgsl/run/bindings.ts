import type { SharedVariable } from "./compile/program.ts";
import { fail } from "../read/syntax/error.ts";
import { isSequence, type Type } from "../read/values/types.ts";
import type { BufferRange, Launches, SanitizedDispatch } from "./launches.ts";
import { Memory } from "./memory.ts";

const MOST_BUFFER_BYTES = 2 ** 32;
const MOST_WORKGROUP_BYTES = 2 ** 20;

/** The bytes behind a shared variable. */
export interface Binding extends Required<BufferRange> {
  variable: SharedVariable;
}

function hasHalves(type: Type, seen = new Set<Type>()): boolean {
  if (seen.has(type)) return false;
  seen.add(type);
  if (type.kind === "struct") return type.members.some((it) => hasHalves(it.type, seen));
  return isSequence(type) ? hasHalves(type.element, seen) : type.name === "f16";
}

function sizeOf({ buffers }: Launches, name: string): number {
  return buffers[name].size ?? buffers[name].bytes?.length ?? 0;
}

/** Finds a variable's bytes, and checks them as WebGPU would. A workgroup variable has no buffer. */
export function bind(
  variable: SharedVariable,
  dispatch: SanitizedDispatch,
  launches: Launches,
): Binding {
  const { name, key, type, space } = variable;
  if (space === "workgroup") {
    if (type.size > MOST_WORKGROUP_BYTES) fail(`${name} has over ${MOST_WORKGROUP_BYTES} bytes`);
    return { variable, buffer: "", offset: 0, size: type.size };
  }
  const found = [name, key ?? name].find((it) => Object.hasOwn(dispatch.bindings, it));
  const range = dispatch.bindings[found ?? fail(`${name} is not bound`)];
  const { buffer, offset = 0 } = range;
  if (!Object.hasOwn(launches.buffers, buffer)) {
    fail(`${name} is bound to ${buffer}, which is no buffer`);
  }
  const whole = sizeOf(launches, buffer);
  const size = range.size ?? whole - offset;
  if (whole > MOST_BUFFER_BYTES) fail(`${buffer} has over ${MOST_BUFFER_BYTES} bytes`);
  if (!(offset >= 0 && offset % 4 === 0 && offset + size <= whole)) {
    fail(`${name} is bound to ${size} bytes at ${offset}, which ${buffer} cannot give`);
  }
  if (size < type.size) fail(`${name} needs ${type.size} bytes, but is bound to ${size}`);
  return { variable, buffer, offset, size };
}

/** Fresh memory for each buffer. `bindings` are those of all the dispatches. */
export function memoriesFor(launches: Launches, bindings: readonly Binding[]): Map<string, Memory> {
  const halved = new Set(
    bindings.filter((it) => hasHalves(it.variable.type)).map((it) => it.buffer),
  );
  return new Map(
    Object.entries(launches.buffers).map(([name, { role, bytes }]) => {
      const shift = halved.has(name) ? 1 : 2;
      return [name, new Memory(sizeOf(launches, name), shift, bytes, role === "scratch")];
    }),
  );
}

export function workgroupMemory({ type }: SharedVariable): Memory {
  return new Memory(type.size, hasHalves(type) ? 1 : 2);
}
