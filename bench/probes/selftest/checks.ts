import { checkShader, needsOf } from "../../../kernels/probes/checks/check_shader.ts";
import { InputError } from "../../../kernels/runtime/mod.ts";
import type { Result } from "../../results/results.ts";

/** One row of the self-test. */
export interface CheckInfo {
  /** `probes/group/dtype/check/route`. */
  id: string;
  /** Its group's title, such as "Cross-lane". */
  group: string;
  /** Its own title, such as "Shuffle". */
  title: string;
  /** How WGSL reaches the operation. */
  route: NonNullable<Result["route"]>;
  /** The name of its shader and spec, unless WGSL has no such operation. */
  shader?: string;
  /** Why a check with no shader is bypassed. */
  reason?: string;
}

/** For a bypassed check, the last part is the reason; otherwise it is the shader. */
type CheckRow = [title: string, dtype: string, route: CheckInfo["route"], shaderOrReason: string];

/** The group that `--mfma-mode` governs. */
export const MFMA_GROUP = "Matrix (MFMA)";

/** The group whose worst errors are reported. */
export const MATHS_GROUP = "Maths functions";

const NO_ASYNC_COPY = "WGSL has no asynchronous copy";
const NO_FLAT_POINTERS = "every WGSL pointer has a fixed address space";

const GROUPS: Readonly<Record<string, readonly CheckRow[]>> = {
  "Cross-lane": [
    ["Shuffle", "u32", "native", "shuffle"],
    ["Vote", "bool", "native", "vote"],
    ["Permute", "u32", "emulated", "permute"],
    ["Reduction", "i32", "native", "reduction"],
  ],
  "8-bit floats": [
    ["E4M3 conversion", "fp8", "emulated", "e4m3"],
    ["E5M2 conversion", "fp8", "emulated", "e5m2"],
  ],
  "16-bit floats": [
    ["f16 arithmetic", "f16", "native", "f16"],
    ["bf16 conversion", "bf16", "emulated", "bf16"],
  ],
  "Float arithmetic": [
    ["f32", "f32", "native", "f32"],
    ["f64", "f64", "native", "f64"],
  ],
  "Integers": [
    ["32-bit", "i32", "native", "i32"],
    ["64-bit", "i64", "native", "i64"],
  ],
  "Packed": [
    ["f16 pair", "f16", "native", "f16-pair"],
    ["bf16 pair", "bf16", "emulated", "bf16-pair"],
    ["Pairwise add", "f16", "native", "pairwise-add"],
  ],
  "Atomics": [
    ["f32 add", "f32", "native", "atomic-f32-add"],
    ["f64 add", "f64", "emulated", "atomic-f64-add"],
    ["f32 min", "f32", "emulated", "atomic-f32-min"],
    ["f32 max", "f32", "emulated", "atomic-f32-max"],
    ["Integer", "i32", "native", "atomic-i32"],
    ["Workgroup counter", "u32", "native", "workgroup-counter"],
  ],
  [MATHS_GROUP]: [
    ["Sine", "f32", "native", "sin"],
    ["Cosine", "f32", "native", "cos"],
    ["Exponential", "f32", "native", "exp"],
    ["Logarithm", "f32", "native", "log"],
    ["Square root", "f32", "native", "sqrt"],
    ["Reciprocal", "f32", "native", "reciprocal"],
    ["Inverse square root", "f32", "native", "inverse-sqrt"],
  ],
  "Memory": [
    ["Device read", "u32", "native", "device-read"],
    ["Device write", "u32", "native", "device-write"],
    ["Workgroup read", "u32", "native", "workgroup-read"],
    ["Workgroup write", "u32", "native", "workgroup-write"],
    ["Host comparison", "f32", "native", "host-comparison"],
  ],
  "Dot products": [
    ["4 x 8-bit", "i8", "native", "dot-bytes"],
    ["8 x 4-bit", "i4", "emulated", "dot-nibbles"],
  ],
  [MFMA_GROUP]: [
    ["f32", "f32", "emulated", "mfma-f32"],
    ["f64", "f64", "emulated", "mfma-f64"],
    ["f16", "f16", "emulated", "mfma-f16"],
    ["bf16", "bf16", "emulated", "mfma-bf16"],
    ["int8", "i8", "emulated", "mfma-int8"],
    ["fp8", "fp8", "emulated", "mfma-fp8"],
  ],
  "Dual issue": [
    ["Pairable operations", "f32", "emulated", "dual-issue"],
  ],
  "Lane identity": [
    ["Lane index", "u32", "native", "lane-index"],
    ["Wave width", "u32", "native", "wave-width"],
  ],
  "Async copy": [
    ["Into workgroup memory", "u32", "bypassed", NO_ASYNC_COPY],
    ["Out of workgroup memory", "u32", "bypassed", NO_ASYNC_COPY],
  ],
  "Matrix (WMMA)": [
    ["f16", "f16", "emulated", "wmma-f16"],
    ["bf16", "bf16", "emulated", "wmma-bf16"],
    ["int8", "i8", "emulated", "wmma-int8"],
  ],
  "Matrix (subgroup)": [
    ["f16, sums in f32", "f16", "native", "matrix-f16-f32"],
    ["f16, sums in f16", "f16", "native", "matrix-f16-f16"],
    ["int8", "i8", "native", "matrix-i8-i32"],
  ],
  "Memory paths": [
    ["Flat", "u32", "bypassed", NO_FLAT_POINTERS],
    ["Global", "u32", "native", "global-path"],
    ["Buffer", "u32", "native", "buffer-path"],
    ["Scratch", "u32", "emulated", "scratch-path"],
    ["Workgroup", "u32", "native", "workgroup-path"],
    ["Texture read", "f32", "native", "texture-read"],
    ["Texture write", "f32", "native", "texture-write"],
  ],
  "Atomic paths": [
    ["Global integer", "u32", "native", "atomic-u32"],
    ["Global f32", "f32", "native", "atomic-f32-add"],
    ["Global f64", "f64", "emulated", "atomic-f64"],
    ["Flat integer", "i32", "bypassed", NO_FLAT_POINTERS],
    ["Workgroup integer", "i32", "native", "workgroup-atomic-i32"],
    ["Workgroup f32", "f32", "emulated", "workgroup-atomic-f32"],
    ["Workgroup f64", "f64", "emulated", "workgroup-atomic-f64"],
    ["f16 pair", "f16", "emulated", "atomic-f16-pair"],
    ["bf16 pair", "bf16", "emulated", "atomic-bf16-pair"],
    ["Compare-and-swap", "u32", "native", "compare-and-swap"],
  ],
  "Language": [
    ["Variables in loops", "u32", "native", "loop-variables"],
    ["Variables in calls", "u32", "native", "call-variables"],
    ["Shadowing", "u32", "native", "shadowing"],
    ["Value copies", "u32", "native", "value-copies"],
    ["Pointers", "u32", "native", "pointers"],
    ["Dynamic indexing", "u32", "native", "dynamic-indexing"],
    ["Continuing", "u32", "native", "continuing"],
    ["Break if", "u32", "native", "break-if"],
    ["Nested loops", "i32", "native", "nested-loops"],
    ["Carried values", "u32", "native", "carried-values"],
    ["Early returns", "u32", "native", "early-returns"],
    ["Switch cases", "u32", "native", "switch-cases"],
    ["Switch in a loop", "u32", "native", "switch-in-loop"],
    ["Short circuits", "bool", "native", "short-circuits"],
    ["Order of operands", "u32", "native", "operand-order"],
    ["Order in assignments", "u32", "native", "assignment-order"],
    ["Precedence", "u32", "native", "precedence"],
    ["Division", "i32", "native", "division"],
    ["Shifts", "u32", "native", "shifts"],
    ["Signed overflow", "i32", "native", "wrapping"],
    ["Float to int", "i32", "native", "conversions"],
    ["Bit built-ins", "i32", "native", "integer-builtins"],
    ["Rounding", "f32", "native", "rounding"],
    ["Constant folding", "i32", "native", "constant-folding"],
    ["Columns and rows", "f32", "native", "matrix-order"],
    ["Storage layout", "u32", "native", "storage-layout"],
    ["Uniform layout", "u32", "native", "uniform-layout"],
    ["Padding", "u32", "native", "padding"],
    ["Zeroed workgroup memory", "u32", "native", "zeroed-workgroup"],
    ["Barriers", "u32", "native", "barriers"],
  ],
};

function slug(title: string): string {
  return title.toLowerCase().match(/\w+/g)!.join("-");
}

/** Every check, in the order of the report. */
export const CHECKS: readonly CheckInfo[] = Object.entries(GROUPS).flatMap(([group, rows]) =>
  rows.map(([title, dtype, route, last]) => ({
    id: `probes/${slug(group)}/${dtype}/${slug(title)}/${route}`,
    group,
    title,
    route,
    ...route === "bypassed" ? { reason: last } : { shader: last },
  }))
);

/** A check's WGSL for a bug report, under comments that give its id and the features it needs. */
export function sourceOf({ id, shader, reason }: CheckInfo, blockSize?: number): string {
  if (!shader) throw new InputError(`${id} has no shader: ${reason}`);
  const [{ code }, needs] = [checkShader(shader, blockSize), needsOf(shader)];
  const notes = [
    id,
    ...needs.length > 0 ? [`Needs ${needs.join(", ")}.`] : [],
    ...needs.includes("subgroups") ? ["Under Deno it runs without its subgroups directive."] : [],
  ];
  return `${notes.map((note) => `// ${note}\n`).join("")}\n${code.trimEnd()}`;
}
