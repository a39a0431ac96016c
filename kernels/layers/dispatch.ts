// Turns a kernel's file and its tensors into a dispatch.

import type { Dispatch, Grid } from "../../wgsl/read/dispatch.ts";
import { type DefineValues, preprocess } from "../../wgsl/read/template/preprocess.ts";
import {
  compose,
  type Constants,
  forOperand,
  type Gpu,
  halfFloatSnippet,
  uniformWords,
  windowOnto,
} from "../runtime/mod.ts";
import { blockBytes } from "./blocks.ts";
import { columnsOf, type Matrix } from "./pieces.ts";
import team from "./wgsl/team.wgsl" with { type: "text" };
import tensor from "./wgsl/tensor.wgsl" with { type: "text" };

/** A kernel's file, with all that is fixed when it is compiled. */
export interface LayerShader {
  label: string;
  code: string;
  /** What its `#if`s test. */
  switches?: DefineValues;
  /** With `LANES` among them, it gets the functions of team.wgsl. */
  constants: Constants;
  /** The most values that it moves at once, for each tensor that it does not move in quads. */
  widths?: Readonly<Record<string, 1 | 8>>;
  /** The tensors that it never reaches outside of, which then need no tests. */
  inBounds?: Readonly<Record<string, boolean>>;
  /** The tensors outside of which a load may give anything, as it reaches no output. */
  ignored?: readonly string[];
  /** The tensors whose quads it counts from `skew` columns before each row. */
  skewed?: readonly string[];
  /** Keeps its teams to workgroup memory. */
  withoutSubgroups?: boolean;
}

/** Fields of the uniform `params`: whole numbers, and floats. */
type Params = Record<string, number | { f32: number }>;

/** The tensors and sizes of one launch, by the names that the shader uses. */
export interface LayerArguments {
  grid: Grid;
  inputs: Readonly<Record<string, Matrix>>;
  outputs: Readonly<Record<string, Matrix>>;
  params?: Readonly<Params>;
}

/** The WGSL that reads or writes a tensor, and the fields of `params` that say where it lies. */
function accessTo(
  name: string,
  matrix: Matrix,
  { widths = {}, inBounds = {}, skewed = [], ignored = [] }: LayerShader,
  { binding, writes }: { binding: number; writes: boolean },
): { code: string; params: Params } {
  const { dtype, shape, format } = matrix;
  const { offset } = windowOnto(matrix);
  const [planeStride, rowStride] = [-3, -2].map((axis) =>
    shape.at(axis)! > 1 ? matrix.strides.at(axis)! : 0
  );
  const columns = columnsOf(matrix);
  const width = skewed.includes(name) ? 1 : widths[name] ?? 4;
  const isAligned = (unit: number): boolean =>
    unit <= width && [offset, planeStride, rowStride, columns].every((it) => it % unit === 0);
  const unit = format ? 1 : [8, 4, 1].find(isAligned)!;
  const code = preprocess(tensor, {
    BINDING: binding,
    ACCESS: writes ? "read_write" : "read",
    PLANE: shape.length > 2 ? "plane: u32," : "",
    WRITES: writes,
    HALF: dtype === "f16" || dtype === "bf16",
    BLOCK_BYTES: format ? blockBytes(format) : 0,
    UNIT: unit,
    SKEWED: skewed.includes(name),
    IGNORED: ignored.includes(name),
    NARROWS: width === 8,
    IN_BOUNDS: inBounds[name] ?? false,
  });
  const params = {
    [`${name}_offset`]: offset / unit,
    [`${name}_plane_stride`]: planeStride / unit,
    [`${name}_row_stride`]: rowStride / unit,
    [`${name}_rows`]: shape.at(-2)!,
    [`${name}_columns`]: columns,
  };
  return { code: forOperand(name, code), params };
}

function declarationOf(params: Params): string {
  const fields = Object.entries(params)
    .map(([name, value]) => `  ${name}: ${typeof value === "number" ? "u32" : "f32"},\n`);
  return `struct Params {\n${fields.join("")}}\n\n` +
    "@group(0) @binding(0) var<uniform> params: Params;\n\n" +
    "// The plane of a tensor that has only rows and columns.\nconst plane = 0u;\n";
}

/** Chrome had subgroups before it had `subgroup_id`. Deno has the built-in, and does not list it. */
function knowsSubgroupId(): boolean {
  const api = globalThis.navigator?.gpu as unknown as
    | { wgslLanguageFeatures?: Set<string> }
    | undefined;
  const listed = api?.wgslLanguageFeatures;
  return !listed || navigator.userAgent.startsWith("Deno") || listed.has("subgroup_id");
}

/** How a team of `LANES` adds up: by shuffles as far as any subgroup reaches, then in memory. */
function teamSteps(gpu: Gpu, { constants, withoutSubgroups }: LayerShader): Constants {
  const hasSubgroups = gpu.features.has("subgroups") && knowsSubgroupId() && !withoutSubgroups;
  const bits = Math.log2(Number(constants.LANES));
  const shuffles = hasSubgroups ? Math.min(bits, Math.log2(gpu.limits.minSubgroupSize)) : 0;
  const rest = bits - shuffles;
  return { SHUFFLES: shuffles, ROUNDS: Math.ceil(rest / 4), RADIX: 2 ** Math.min(rest, 4) };
}

/** Joins a kernel with the access to its tensors, which may have one 16-bit dtype among them. */
export function layerDispatch(gpu: Gpu, shader: LayerShader, given: LayerArguments): Dispatch {
  const tensors = Object.entries({ ...given.inputs, ...given.outputs });
  const accesses = tensors.map(([name, matrix], index) =>
    accessTo(name, matrix, shader, { binding: index + 1, writes: name in given.outputs })
  );
  const params: Params = Object.assign({}, given.params, ...accesses.map((it) => it.params));
  const half = tensors.map(([, { dtype }]) => dtype).find((it) => it === "f16" || it === "bf16");
  const steps = "LANES" in shader.constants ? teamSteps(gpu, shader) : undefined;
  const switches = { ...shader.switches, SUBGROUPS: Boolean(steps?.SHUFFLES) };
  const code = compose(
    { ...shader.constants, ...steps },
    declarationOf(params),
    ...[shader.code, ...steps ? [team] : []].map((it) => preprocess(it, switches)),
    ...accesses.map((it) => it.code),
    half ? halfFloatSnippet(gpu, half) : "",
  );
  const windows = tensors.map(([name, matrix]) => [name, windowOnto(matrix).window]);
  return {
    shader: { label: shader.label, code },
    grid: given.grid,
    bindings: { params: uniformWords(...Object.values(params)), ...Object.fromEntries(windows) },
  };
}
