// The operations that work along each row of x: softmax, the norms and the sums.

import type { Dispatch } from "../../wgsl/read/dispatch.ts";
import {
  assertDType,
  assertFinite,
  assertOneOf,
  byteSpan,
  expectLayout,
  type Gpu,
  InputError,
  type LayoutInit,
  type Plan,
  type Program,
  scratchOperand,
  toLayout,
  UnsupportedError,
} from "../runtime/mod.ts";
import { layerDispatch, type LayerShader } from "./dispatch.ts";
import {
  LAYER_DTYPES,
  type LayerKernel,
  layerLaunch,
  layerPlan,
  mostIterations,
  powerOfTwo,
} from "./layer_plan.ts";
import { fits, type Interval, intervals, type Matrix, part, pieceSize } from "./pieces.ts";
import cumsum from "./wgsl/cumsum.wgsl" with { type: "text" };
import cumsumBasic from "./wgsl/cumsum_basic.wgsl" with { type: "text" };
import layerNorm from "./wgsl/layer_norm.wgsl" with { type: "text" };
import layerNormBasic from "./wgsl/layer_norm_basic.wgsl" with { type: "text" };
import rmsNorm from "./wgsl/rms_norm.wgsl" with { type: "text" };
import rmsNormBasic from "./wgsl/rms_norm_basic.wgsl" with { type: "text" };
import softmax from "./wgsl/softmax.wgsl" with { type: "text" };
import softmaxBasic from "./wgsl/softmax_basic.wgsl" with { type: "text" };
import sum from "./wgsl/sum.wgsl" with { type: "text" };
import sumBasic from "./wgsl/sum_basic.wgsl" with { type: "text" };

/** An operation along the last dimension. */
export type RowOperationName = "softmax" | "rms-norm" | "layer-norm" | "sum" | "cumsum";

/** An operation along rows, before any tensor exists. */
export interface RowsDescriptor extends LayerKernel {
  operation: RowOperationName;
  /** […, C], in f32, f16 or bf16. */
  x: LayoutInit;
  /** [C], for the norms. */
  weight?: LayoutInit;
  /** [C], for `layer-norm`. */
  bias?: LayoutInit;
  /** Added under a norm's root: by default 1e-6 for `rms-norm`, and 1e-5 for `layer-norm`. */
  eps?: number;
  /** x's shape, which for `sum` loses its last size. By default row-major, in x's dtype. */
  y?: LayoutInit;
}

interface RowKernels {
  basic: string;
  tuned: string;
  /** The file that measures the segments of a long row, if it is not `tuned`. */
  measure?: string;
  /** Its inputs of C values. */
  vectors?: readonly ("weight" | "bias")[];
  eps?: number;
}

const KERNELS: Readonly<Record<RowOperationName, RowKernels>> = {
  "softmax": { basic: softmaxBasic, tuned: softmax },
  "rms-norm": { basic: rmsNormBasic, tuned: rmsNorm, vectors: ["weight"], eps: 1e-6 },
  "layer-norm": { basic: layerNormBasic, tuned: layerNorm, vectors: ["weight", "bias"], eps: 1e-5 },
  "sum": { basic: sumBasic, tuned: sum },
  "cumsum": { basic: cumsumBasic, tuned: cumsum, measure: sum },
};

const BASIC_SIZE = 256;

/** The longest row that one workgroup holds in registers. */
const MOST_HELD = 16_384;

/** A row starts at most this many values into a quad. */
const MOST_SKEW = 3;

const SHORTEST_SEGMENT = 4 * 32;

const SPACE = { workgroupSize: [32, 64, 128, 256, 512, 1024], quads: [1, 2, 4, 8, 16] };

type Matrices = Readonly<Record<string, Matrix>>;
type Settings = Pick<RowsDescriptor, "operation" | "launch"> & { eps: number };

/** The tensors of some rows and columns. The sum's y has only one column. */
function partsOf({ x, y, ...vectors }: Matrices, rows: Interval, columns: Interval): {
  inputs: Matrices;
  outputs: Matrices;
} {
  const cut = Object.entries(vectors).map(([name, it]) => [name, part(it, [0, 1], columns)]);
  return {
    inputs: { x: part(x, rows, columns), ...Object.fromEntries(cut) },
    outputs: { y: y.shape[1] > 1 ? part(y, rows, columns) : part(y, rows) },
  };
}

function allFit(gpu: Gpu, matrices: Matrices, rows: number, columns: number): boolean {
  return Object.values(matrices).every((matrix) => fits(gpu, matrix, rows, columns));
}

function basicProgram(gpu: Gpu, { operation, eps }: Settings, matrices: Matrices): Program {
  const [rows, columns] = matrices.x.shape;
  if (!allFit(gpu, matrices, 1, columns) || 3 * columns / BASIC_SIZE > mostIterations(gpu)) {
    throw new UnsupportedError(`rows of ${columns} are too long for basic here; tuned takes them`);
  }
  const shader: LayerShader = {
    label: `${operation} basic`,
    code: KERNELS[operation].basic,
    constants: { WORKGROUP_SIZE: BASIC_SIZE, LANES: BASIC_SIZE },
    widths: { x: 1, weight: 1, bias: 1, y: 1 },
    withoutSubgroups: true,
  };
  const most = Math.min(rows, gpu.limits.workgroupsPerDimension);
  const height = pieceSize(most, 1, (size) => allFit(gpu, matrices, size, columns));
  const dispatches = intervals(rows, height).map(([start, end]) =>
    layerDispatch(gpu, shader, {
      ...partsOf(matrices, [start, end], [0, columns]),
      grid: [1, end - start, 1],
      params: { length: { f32: columns }, eps: { f32: eps } },
    })
  );
  return { kernel: "basic", dispatches };
}

/** The tensors whose rows start between quads, if the kernel can move whole quads of them anyway. */
function skewedOf(gpu: Gpu, { operation }: Settings, matrices: Matrices): string[] {
  const { x, y } = matrices;
  const [rows, columns] = x.shape;
  const phaseOf = ({ offset, strides }: Matrix): string =>
    `${offset % 4},${rows > 1 ? strides[0] % 4 : 0}`;
  const isAligned = phaseOf(x) === "0,0" && columns % 4 === 0;
  // Layer norm's segments must all have one length, and a piece of a row has no room for the skew.
  const isCut = operation === "layer-norm" && columns > MOST_HELD ||
    !allFit(gpu, matrices, 1, columns) ||
    columns + MOST_SKEW > gpu.limits.workgroupsPerDimension * SHORTEST_SEGMENT;
  if (isAligned || isCut || !x.padded || columns === 1) return [];
  if (operation === "sum") return ["x"];
  return phaseOf(x) === phaseOf(y) ? ["x", "y"] : [];
}

/** The launch, and the team that it gives a row or a segment of one. */
function teamOf(gpu: Gpu, { operation, launch }: Settings, matrices: Matrices, skew: number) {
  const { dtype, shape: [, columns] } = matrices.x;
  const isLong = columns > MOST_HELD || !allFit(gpu, matrices, 1, columns);
  const tunable = layerLaunch(gpu, {
    key: `${operation}/${dtype}/${isLong ? "long" : columns > 1024 ? "C>1024" : "C<=1024"}`,
    launch: { workgroupSize: isLong ? 256 : 128, quads: dtype === "f32" && !isLong ? 4 : 8 },
    space: SPACE,
  }, launch);
  const { workgroupSize, quads } = tunable.launch;
  if (isLong) return { tunable, isLong, size: workgroupSize, lanes: workgroupSize, quads };
  const rowQuads = Math.ceil((columns + skew) / 4);
  // With fewer than eight lanes, a load would use only part of each line of the cache.
  const wanted = Math.max(2 ** Math.floor(Math.log2(rowQuads / quads)), Math.min(rowQuads, 8));
  const lanes = powerOfTwo(wanted, 1, 2 ** Math.floor(Math.log2(gpu.limits.workgroupSize)));
  const size = Math.max(workgroupSize, lanes);
  return { tunable, isLong, size, lanes, quads: Math.ceil(rowQuads / lanes) };
}

function tunedProgram(gpu: Gpu, settings: Settings, matrices: Matrices): Program {
  const { operation, eps } = settings;
  const { tuned, measure = tuned } = KERNELS[operation];
  const [rows, columns] = matrices.x.shape;
  const skewed = skewedOf(gpu, settings, matrices);
  const skew = skewed.length > 0 ? MOST_SKEW : 0;
  const { tunable, isLong, size, lanes, quads } = teamOf(gpu, settings, matrices, skew);
  const [teams, segment] = [size / lanes, 4 * lanes * quads];
  const segments = Math.ceil((columns + skew) / segment);
  const most = gpu.limits.workgroupsPerDimension;
  const width = pieceSize(
    Math.min(columns, most * segment),
    segment,
    (size) => allFit(gpu, matrices, 1, size),
  );
  const height = pieceSize(
    Math.min(rows, most * teams),
    1,
    (size) => allFit(gpu, matrices, size, width),
  );
  const isExact = !skew && columns % segment === 0 && rows % teams === 0 && height % teams === 0;
  const shaderOf = (pass: string, code: string): LayerShader => ({
    label: `${operation} ${pass.toLowerCase()}`,
    code,
    switches: { [pass]: true },
    constants: { WORKGROUP_SIZE: size, LANES: lanes, QUADS: quads },
    widths: { measures: 1, ...operation === "sum" && { y: 1 } },
    skewed,
    inBounds: Object.fromEntries(Object.keys(matrices).map((name) => [name, isExact])),
  });

  const all = scratchOperand("measures", { dtype: "f32", shape: [2, height, segments] });
  const dispatches = intervals(rows, height).flatMap(([top, bottom]): Dispatch[] => {
    const pieces = intervals(columns, width).map(([left, right]) => ({
      ...partsOf(matrices, [top, bottom], [left, right]),
      grid: [
        Math.ceil((right - left + skew) / segment),
        Math.ceil((bottom - top) / teams),
        1,
      ] as const,
      params: {
        length: { f32: columns },
        eps: { f32: eps },
        first_segment: left / segment,
        last_length: columns - (segments - 1) * segment,
      },
    }));
    if (!isLong) return [layerDispatch(gpu, shaderOf("WHOLE", tuned), pieces[0])];
    const measuring = pieces.map(({ inputs: { x }, grid, params }) => {
      const own: Interval = [params.first_segment, params.first_segment + grid[0]];
      const outputs = { measures: part(all, [0, 2], [0, height], own) };
      const shader = shaderOf("MEASURE", measure);
      return layerDispatch(gpu, shader, { inputs: { x }, outputs, grid, params });
    });
    const last = operation === "sum"
      ? [{ ...pieces[0], grid: [1, bottom - top, 1] as const }]
      : pieces;
    const finishing = last.map((piece) =>
      layerDispatch(gpu, shaderOf("FINISH", tuned), {
        ...piece,
        inputs: { ...piece.inputs, measures: all },
      })
    );
    return [...measuring, ...finishing];
  });
  const scratch = isLong ? { measures: byteSpan(all).end } : undefined;
  return { kernel: isLong ? "segments" : "whole rows", dispatches, scratch, tunable };
}

/** Plans softmax, a norm, a sum or a running sum along the last dimension of x. */
export function planRows(gpu: Gpu, descriptor: RowsDescriptor): Plan {
  const { operation, variant, launch } = descriptor;
  assertOneOf("operation", operation, Object.keys(KERNELS));
  const { vectors = [], eps: usual } = KERNELS[operation];
  const x = toLayout(descriptor.x, "x");
  if (x.shape.length === 0) throw new InputError(`x of ${operation} needs a dimension`);
  const taken = [...vectors, ...usual ? ["eps"] : []];
  for (const name of ["weight", "bias", "eps"] as const) {
    if (descriptor[name] === undefined || taken.includes(name)) continue;
    throw new InputError(`${operation} takes no ${name}`);
  }
  const eps = descriptor.eps ?? usual ?? 0;
  assertFinite("eps", eps);
  const inputs = {
    x,
    ...Object.fromEntries(vectors.map((name) => {
      const given = toLayout(descriptor[name]!, name);
      return [name, expectLayout(name, given, given.dtype, x.shape.slice(-1))];
    })),
  };
  const shape = operation === "sum" ? x.shape.slice(0, -1) : x.shape;
  const y = expectLayout("y", descriptor.y, descriptor.y?.dtype ?? x.dtype, shape);
  for (const [name, { dtype }] of Object.entries({ ...inputs, y })) {
    assertDType(`${name} of ${operation}`, dtype, LAYER_DTYPES);
  }
  const program = variant === "basic" ? basicProgram : tunedProgram;
  return layerPlan(gpu, {
    label: operation,
    variant,
    launch,
    inputs,
    y,
    rank: 2,
    views: ({ y }) => ({
      y: operation === "sum" ? { ...y, shape: [...y.shape, 1], strides: [...y.strides, 1] } : y,
    }),
    build: (matrices) => program(gpu, { operation, eps, launch }, matrices),
  });
}
