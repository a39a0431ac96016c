import type { Shader, Variable } from "./dispatch.ts";
import { cached } from "./lookup.ts";
import { type ModuleVariable, reflect } from "./reflect.ts";
import { LimitError, WgslError } from "./syntax/error.ts";

const MOST_CACHED = 256;

/** A variable that is a texture or a sampler. */
export interface Handle extends Omit<Variable, "type"> {
  /** A sampler has none. */
  readonly dimension?: GPUTextureViewDimension;
  /** The access mode, if it is a storage texture. */
  readonly storage?: "read" | "write" | "read_write";
}

/** What a pipeline must know of a shader's entry point. */
export interface ShaderInterface {
  /** The buffers that it uses. */
  readonly variables: readonly Variable[];
  readonly handles: readonly Handle[];
  readonly immediate?: ModuleVariable;
  /** The invocations in one workgroup. */
  readonly workgroupSize: number;
  readonly workgroupBytes: number;
  readonly usesSubgroups?: boolean;
  /** Why the code could not be read, if it could not. The rest is then what the shader states. */
  readonly error?: WgslError;
}

const cache = new Map<string, ShaderInterface>();

function variableOf({ name, group = 0, binding = 0, space, access }: ModuleVariable): Variable {
  const storage = access === "read_write" ? "storage" : "read-only-storage";
  return { name, group, binding, type: space === "uniform" ? space : storage };
}

/** What a texture or a sampler is, from its type. */
export function handleOf({ name, group = 0, binding = 0, layout }: ModuleVariable): Handle {
  const dimension = /_((?:\dd|cube)(?:_array)?)/.exec(layout.name)?.[1].replace("_", "-");
  const storage = /^texture_storage.*, *(\w+)>/.exec(layout.name)?.[1];
  return { name, group, binding, dimension, storage } as Handle;
}

function read({ label, code, entryPoint, overrides }: Shader): ShaderInterface {
  try {
    const entry = reflect(code).entryPoint(entryPoint);
    const [x, y, z] = entry.workgroupSize(overrides);
    return {
      variables: entry.variables.filter(({ space }) => space === "storage" || space === "uniform")
        .map(variableOf),
      handles: entry.variables.filter(({ space }) => space === "handle").map(handleOf),
      immediate: entry.variables.find(({ space }) => space === "immediate"),
      workgroupSize: x * y * z,
      workgroupBytes: entry.workgroupBytes(overrides),
      usesSubgroups: entry.usesSubgroups,
    };
  } catch (error) {
    if (error instanceof LimitError) {
      const place = [label, error.line, error.column].filter(Boolean).join(":");
      throw new LimitError(`${place}: ${error.message}`);
    }
    // The device's compiler has the last word, and its message is the one that users know.
    if (!(error instanceof WgslError)) throw error;
    return { variables: [], handles: [], workgroupSize: 0, workgroupBytes: 0, error };
  }
}

/** Reads a shader's interface from its code. What the shader states itself comes first. */
export function interfaceOf(shader: Shader): ShaderInterface {
  const key = JSON.stringify([shader.entryPoint, shader.overrides]) + shader.code;
  const found = cached(cache, key, () => read(shader), MOST_CACHED);
  return {
    ...found,
    variables: shader.variables ?? found.variables,
    workgroupSize: shader.workgroupSize ?? found.workgroupSize,
  };
}
