import type { Shader, Variable } from "./dispatch.ts";
import { type ModuleVariable, reflect } from "./reflect.ts";
import { WgslError } from "./syntax/error.ts";

const MOST_CACHED = 256;

/** What a pipeline must know of a shader's entry point. */
export interface ShaderInterface {
  /** The buffers that it uses. */
  readonly variables: readonly Variable[];
  /** The invocations in one workgroup. */
  readonly workgroupSize: number;
  readonly workgroupBytes: number;
  /** Why the code could not be read, if it could not. The rest is then what the shader states. */
  readonly error?: WgslError;
}

const cache = new Map<string, ShaderInterface>();

function variableOf({ name, group = 0, binding = 0, space, access }: ModuleVariable): Variable {
  const storage = access === "read_write" ? "storage" : "read-only-storage";
  return { name, group, binding, type: space === "uniform" ? space : storage };
}

function read({ code, entryPoint, overrides }: Shader): ShaderInterface {
  try {
    const entry = reflect(code).entryPoint(entryPoint);
    const [x, y, z] = entry.workgroupSize(overrides);
    return {
      variables: entry.variables.filter(({ space }) => space === "storage" || space === "uniform")
        .map(variableOf),
      workgroupSize: x * y * z,
      workgroupBytes: entry.workgroupBytes(overrides),
    };
  } catch (error) {
    // The device's compiler has the last word, and its message is the one that users know.
    if (!(error instanceof WgslError)) throw error;
    return { variables: [], workgroupSize: 0, workgroupBytes: 0, error };
  }
}

/** Reads a shader's interface from its code. What the shader states itself comes first. */
export function interfaceOf(shader: Shader): ShaderInterface {
  const key = JSON.stringify([shader.entryPoint, shader.overrides]) + shader.code;
  const found = cache.get(key) ?? read(shader);
  if (cache.set(key, found).size > MOST_CACHED) cache.delete(cache.keys().next().value!);
  return {
    ...found,
    variables: shader.variables ?? found.variables,
    workgroupSize: shader.workgroupSize ?? found.workgroupSize,
  };
}
