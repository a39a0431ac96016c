// The one description of a launch. Plans, `try` and the self-test make it, and the sanitizer, the
// timer and `kgauge shader` take it.

/** A compute shader, ready to compile. */
export interface Shader {
  /** Its name in errors and profilers. */
  readonly label: string;
  readonly code: string;
  /** The entry point, if there are several. */
  readonly entryPoint?: string;
  /** Values for `override` declarations, by name or by `@id`. */
  readonly overrides?: Readonly<Record<string, number>>;
  /** The invocations in one workgroup, for WGSL that is too new for kgauge to read. */
  readonly workgroupSize?: number;
  /** The buffers to bind, likewise. */
  readonly variables?: readonly Variable[];
}

/** A buffer variable of a shader. */
export interface Variable {
  readonly name: string;
  readonly group: number;
  /** Its number within the group. */
  readonly binding: number;
  /** How the shader declares it. */
  readonly type: "uniform" | "storage" | "read-only-storage";
}

/** Workgroups along x, y and z. */
export type Grid = readonly [number, number, number];

/** A range of a named buffer: one of a plan's tensors or scratch areas. */
export interface Window {
  /** The buffer's name. */
  readonly tensor: string;
  /** The first byte: a multiple of 256. */
  readonly offset: number;
  /** The length in bytes: a multiple of 4. */
  readonly size: number;
}

/** A texture of one level, whose texels lie row by row, with no padding, in a named buffer. */
export interface Texture {
  readonly tensor: string;
  readonly format: GPUTextureFormat;
  /** The width, the height, and the depth or the number of layers. */
  readonly extent: readonly [number, number, number];
}

/** How a texture is filtered, and what lies past its edges. */
export interface Sampler {
  readonly sampler: GPUSamplerDescriptor;
}

/** What a variable is bound to. A uniform or an immediate gets the bytes themselves. */
export type Binding = Window | ArrayBufferView | Texture | Sampler;

/** One launch of one shader. */
export interface Dispatch {
  readonly shader: Shader;
  readonly grid: Grid;
  /** By variable name. */
  readonly bindings: Readonly<Record<string, Binding>>;
}

/** Whether a binding is a range of a buffer. */
export function isWindow(binding: Binding): binding is Window {
  return "tensor" in binding && !("format" in binding);
}
