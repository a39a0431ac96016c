import { FENCE_BINDING } from "../../../kernels/runtime/device/pipeline_cache.ts";
import { InputError, type Variable } from "../../../kernels/runtime/mod.ts";
import {
  type EntryPoint,
  type ModuleVariable,
  reflect,
  type Reflection,
} from "../../../wgsl/read/reflect.ts";
import { type Handle, handleOf } from "../../../wgsl/read/shader_interface.ts";
import { WgslError } from "../../../wgsl/read/syntax/error.ts";
import { CompileError, type ExpandedSource } from "../../../wgsl/read/template/source.ts";
import type { TypeLayout } from "../../../wgsl/read/values/types.ts";

/** A variable that the host binds. */
export interface ShaderResource {
  readonly name: string;
  /** How it is used. A texture counts as storage, and a sampler or an immediate as a uniform. */
  readonly type: Variable["type"];
  readonly contents: TypeLayout;
  readonly texture?: Handle;
}

/** One entry point of a shader that has compiled. */
export interface Reflected {
  readonly source: ExpandedSource;
  readonly module: Reflection;
  readonly point: EntryPoint;
  /** The variables that it uses. */
  readonly resources: readonly ShaderResource[];
}

/** Runs `read`, giving any fault in the WGSL its place in the author's file. */
export function reading<T>(source: ExpandedSource, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof WgslError)) throw error;
    const { line, column = 1, message } = error;
    throw new CompileError(line ? source.locate(line, column) : source.name, message);
  }
}

function resourceOf(variable: ModuleVariable): ShaderResource {
  const { name, space, access, group, binding, layout: contents } = variable;
  if (group === 0 && binding === FENCE_BINDING) {
    throw new InputError(
      `${name} is at @group(0) @binding(${binding}), which timing needs; move it`,
    );
  }
  if (space === "handle" && contents.name !== "sampler") {
    if (/depth|multisampled|external|comparison/.test(contents.name)) {
      throw new InputError(`${name} is a ${contents.name}, which try cannot bind`);
    }
    const texture = handleOf(variable);
    const isWritten = texture.storage?.endsWith("write");
    return { name, type: isWritten ? "storage" : "read-only-storage", contents, texture };
  }
  const storage = access === "read_write" ? "storage" : "read-only-storage";
  return { name, type: space === "storage" ? storage : "uniform", contents };
}

/** Reflects the entry point called `name`, or else the only one. */
export function entryOf(source: ExpandedSource, name?: string): Reflected {
  return reading(source, () => {
    const module = reflect(source.code);
    if (name === undefined && module.entryPoints.length > 1) {
      const names = module.entryPoints.map((it) => it.name).join(", ");
      throw new InputError(
        `${source.name} has several entry points; pick one with --entry: ${names}`,
      );
    }
    const point = module.entryPoint(name);
    return { source, module, point, resources: point.variables.map(resourceOf) };
  });
}
