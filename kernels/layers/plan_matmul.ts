import {
  assertDType,
  assertOneOf,
  byteSpan,
  expectLayout,
  formatList,
  type Gpu,
  InputError,
  type Layout,
  type LayoutInit,
  type Operand,
  type Plan,
  type Program,
  scratchOperand,
  toLayout,
  transposed,
} from "../runtime/mod.ts";
import { BITS_PER_VALUE, BLOCK_VALUES, blockBytes, type BlockFormat } from "./blocks.ts";
import { layerDispatch } from "./dispatch.ts";
import { LAYER_DTYPES, type LayerKernel, layerPlan } from "./layer_plan.ts";
import { chooseMatmulKernel, type Product } from "./matmul_kernels.ts";
import { withPaddedOperands } from "./padding.ts";
import { fits, type Interval, intervals, type Matrix, part, pieceSize } from "./pieces.ts";
import { mergeDispatch, spanOf } from "./splits.ts";

/** How the right operand of a product is stored. */
export interface MatmulSettings {
  /** b is [N, K], as weights are stored. */
  transposeB?: boolean;
  /** b is u8, and each of its rows is a run of blocks. It may also be given as one flat run. */
  format?: BlockFormat;
}

/** A matrix product, before any tensor exists. */
export interface MatmulDescriptor extends MatmulSettings, LayerKernel {
  /** […, K], in f32, f16 or bf16. */
  a: LayoutInit;
  /** [K, N], or [N, K]. */
  b: LayoutInit;
  /** […, N]. By default row-major, in a's dtype. */
  y?: LayoutInit;
}

/** b's rows, and the values in each. */
function sizesOfB(b: Layout, depth: number, { transposeB, format }: MatmulSettings): number[] {
  assertDType("b of matmul", b.dtype, format ? ["u8"] : LAYER_DTYPES);
  const values = format ? b.shape.at(-1)! / blockBytes(format) * BLOCK_VALUES : b.shape[1];
  const flat = transposeB ? [values / depth, depth] : [depth, values / depth];
  const sizes = format && b.shape.length === 1 ? flat : [...b.shape.slice(0, -1), values];
  const isWhole = sizes.every(Number.isInteger) && (!format || sizes[1] % BLOCK_VALUES === 0);
  if (sizes.length === 2 && isWhole && sizes[transposeB ? 1 : 0] === depth) return sizes;
  const wanted = transposeB ? `[N, ${depth}]` : `[${depth}, N]`;
  const blocks = format ? `, its rows in ${format} blocks of ${blockBytes(format)} bytes` : "";
  throw new InputError(`b of matmul must be ${wanted}${blocks}, but is ${formatList(b.shape)}`);
}

/** b as rows of blocks. */
function inRows(b: Operand, format: BlockFormat, [rows, values]: readonly number[]): Matrix {
  const bytes = values / BLOCK_VALUES * blockBytes(format);
  const strides = b.shape.length === 1 ? [bytes * b.strides[0], b.strides[0]] : b.strides;
  return { ...b, shape: [rows, bytes], strides, format };
}

function matmulProgram(gpu: Gpu, product: Product, choice: LayerKernel): Program {
  const { a, b, y, isTransposed } = product;
  if (b.format && (b.offset % 2 !== 0 || b.strides[0] % 2 !== 0)) {
    throw new InputError(`b's ${b.format} blocks must start at even bytes`);
  }
  const [[rows, depth], [, columns]] = [a.shape, y.shape];
  const kernel = chooseMatmulKernel(gpu, product, choice);
  const { shader, tile: [tileRows, tileColumns], tunable } = kernel;
  const tiles = Math.ceil(rows / tileRows) * Math.ceil(columns / tileColumns);
  const span = spanOf(gpu, depth, (tunable?.launch.workgroups ?? 1) / tiles, kernel);
  const ordered = <T>(k: T, n: T): T[] => isTransposed ? [n, k] : [k, n];

  const most = gpu.limits.workgroupsPerDimension;
  const [depthUnit, columnUnit] = ordered(1, b.format ? BLOCK_VALUES : 1);
  const length = pieceSize(
    Math.min(depth, most * span),
    depthUnit,
    (k) => fits(gpu, a, 1, k) && fits(gpu, b, ...ordered(k, columnUnit)),
  );
  const runs = intervals(depth, length);
  const counts = runs.map(([start, end]) => Math.ceil((end - start) / span));
  const splits = counts.reduce((sum, count) => sum + count);
  const partialsOf = (m: number, n: number): Operand =>
    scratchOperand("partials", { dtype: "f32", shape: [splits, m, n] });
  const allFit = (m: number, n: number): boolean =>
    fits(gpu, a, m, length) && fits(gpu, b, ...ordered(length, n)) && fits(gpu, y, m, n) &&
    (splits === 1 || fits(gpu, partialsOf(m, n)));
  const mostColumns = Math.max(Math.floor(most * tileColumns / columnUnit), 1) * columnUnit;
  const width = pieceSize(Math.min(columns, mostColumns), columnUnit, (n) => allFit(1, n));
  const height = pieceSize(Math.min(rows, most * tileRows), 1, (m) => allFit(m, width));

  const blocks = intervals(rows, height).flatMap((m) =>
    intervals(columns, width).map((n): [Interval, Interval] => [m, n])
  );
  const dispatches = blocks.flatMap(([m, n]) => {
    const target = part(y, m, n);
    const [down, across] = target.shape;
    const plane = { ...target, shape: [1, down, across], strides: [0, ...target.strides] };
    const partials = splits === 1 ? plane : partialsOf(down, across);
    let written = 0;
    const products = runs.map((k, index) => {
      const [isWholeM, isWholeN] = [down % tileRows === 0, across % tileColumns === 0];
      const isWholeK = (k[1] - k[0]) % kernel.step === 0;
      const inBounds = {
        a: isWholeM && isWholeK,
        b: isWholeN && isWholeK,
        y: isWholeM && isWholeN,
      };
      return layerDispatch(gpu, { ...shader, inBounds, ignored: isWholeK ? ["a", "b"] : [] }, {
        grid: [Math.ceil(down / tileRows), Math.ceil(across / tileColumns), counts[index]],
        inputs: { a: part(a, m, k), b: part(b, ...ordered(k, n)) },
        outputs: { y: part(partials, [written, written += counts[index]]) },
        params: { span },
      });
    });
    return splits === 1 ? products : [...products, mergeDispatch(gpu, partials, plane)];
  });
  const scratch = splits > 1 ? { partials: byteSpan(partialsOf(height, width)).end } : undefined;
  return { kernel: kernel.name, dispatches, scratch, tunable };
}

/** Plans y = a·b, or a·bᵀ. */
export function planMatmul(gpu: Gpu, descriptor: MatmulDescriptor): Plan {
  const { transposeB = false, format, variant, launch } = descriptor;
  if (format !== undefined) assertOneOf("format", format, Object.keys(BITS_PER_VALUE));
  const [a, b] = [toLayout(descriptor.a, "a"), toLayout(descriptor.b, "b")];
  assertDType("a of matmul", a.dtype, LAYER_DTYPES);
  if (a.shape.length === 0) throw new InputError("a of matmul needs a dimension");
  const sizes = sizesOfB(b, a.shape.at(-1)!, descriptor);
  const shape = a.shape.with(-1, sizes[transposeB ? 0 : 1]);
  const y = expectLayout("y", descriptor.y, descriptor.y?.dtype ?? a.dtype, shape);
  assertDType("y of matmul", y.dtype, LAYER_DTYPES);
  // A transposed view needs no copy: it is the other kind of product.
  const isFlipped = !format && b.strides[0] === 1 && (b.strides[1] !== 1 || b.shape[1] === 1);
  return layerPlan(gpu, {
    label: "matmul",
    variant,
    launch,
    inputs: { a, b },
    y,
    rank: 2,
    views: ({ b }) => ({
      b: format ? inRows(b, format, sizes) : isFlipped ? { ...b, ...transposed(b, 0, 1) } : b,
    }),
    build: ({ a, b, y }) => {
      const product = { a, b, y, isTransposed: transposeB !== isFlipped };
      const build = (it: Product): Program => matmulProgram(gpu, it, descriptor);
      return variant === "basic" ? build(product) : withPaddedOperands(gpu, product, build);
    },
  });
}
