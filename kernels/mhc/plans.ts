// The planners, which validate layouts and options before any tensor exists.

import { InputError } from "../runtime/device/errors.ts";
import { withDenseOperands } from "../runtime/elementwise/dense_operands.ts";
import { EMPTY_PROGRAM } from "../runtime/elementwise/elementwise_program.ts";
import { Plan, type PlanSpec } from "../runtime/plan/plan.ts";
import { assertDType, type DType } from "../runtime/tensor/dtype.ts";
import { expectLayout } from "../runtime/tensor/expect_layout.ts";
import type { Gpu } from "../runtime/tensor/gpu.ts";
import { formatList, type Layout, type LayoutInit, toLayout } from "../runtime/tensor/layout.ts";
import { postProgram } from "./post.ts";
import { gemmProgram, layerProgram } from "./programs.ts";
import {
  FUSED_VARIANTS,
  type GateSettings,
  type GemmEpilogue,
  type MhcOptions,
  POST_VARIANTS,
  PROJECTION_VARIANTS,
  resolveEpilogue,
  resolveGateSettings,
  resolveVariant,
} from "./settings.ts";

/** The layouts of an operation's tensors, by name. An output that is left out is row-major. */
export type MhcLayouts<Inputs extends string, Outputs extends string> =
  & Record<Inputs, LayoutInit>
  & Partial<Record<Outputs, LayoutInit>>;

export const STREAM_DTYPES: readonly DType[] = ["f32", "f16", "bf16"];

const MOST_STREAMS = 8;

/** Each operation's inputs and outputs, in order. */
export const MHC_TENSORS = {
  "mhc-gemm": { inputs: ["x", "phi"], outputs: ["y"] },
  "mhc-pre": { inputs: ["x", "fn", "base", "scale"], outputs: ["y", "post", "comb"] },
  "mhc-post": { inputs: ["x", "f", "post", "comb"], outputs: ["y"] },
  "mhc-head": { inputs: ["x", "fn", "base", "scale"], outputs: ["y"] },
  "mhc-post-pre": {
    inputs: ["x", "f", "post", "comb", "fn", "base", "scale"],
    outputs: ["streams", "y", "nextPost", "nextComb"],
  },
  "mhc-pre-delayed": {
    inputs: ["x", "fn", "base", "scale", "pre", "gain"],
    outputs: ["y", "nextPre", "nextPost", "nextComb"],
  },
  "mhc-post-pre-delayed": {
    inputs: ["x", "f", "post", "comb", "fn", "base", "scale", "pre", "gain"],
    outputs: ["streams", "y", "nextPre", "nextPost", "nextComb"],
  },
} as const;

export type MhcOperation = keyof typeof MHC_TENSORS;

/** N: the pre, post and res columns of `streams` streams. */
export function gateColumns(streams: number): number {
  return 2 * streams + streams * streams;
}

/** The dtype and shape of every tensor that an operation on the streams x[…, n, C] may have. */
export function layerTensors(label: MhcOperation, x: LayoutInit): Record<string, LayoutInit> {
  const { dtype, shape } = x;
  const [leading, [n, width]] = [shape.slice(0, -2), shape.slice(-2)];
  const f32 = (...shape: number[]): LayoutInit => ({ dtype: "f32", shape });
  const [streams, f] = [{ dtype, shape }, { dtype, shape: [...leading, width] }];
  const [gates, comb] = [f32(...leading, n), f32(...leading, n, n)];
  const [logits, scales] = label === "mhc-head" ? [n, 1] : [gateColumns(n), 3];
  return {
    ...{ x: streams, f, streams, y: label === "mhc-post" ? streams : f },
    ...{ pre: gates, post: gates, comb, nextPre: gates, nextPost: gates, nextComb: comb },
    ...{ fn: f32(logits, n * width), base: f32(logits), scale: f32(scales), gain: f32(width) },
  };
}

/** A plan whose `build` sees at least one token, and only contiguous operands. */
function densePlan(
  gpu: Gpu,
  label: MhcOperation,
  given: object,
  expected: Record<string, LayoutInit>,
  { build, inPlace }: Pick<PlanSpec, "build" | "inPlace">,
): Plan {
  const { inputs, outputs } = MHC_TENSORS[label];
  const layouts = given as Record<string, LayoutInit>;
  const checked = (name: string, layout?: LayoutInit): [string, Layout] => [
    name,
    expectLayout(name, layout, expected[name].dtype, expected[name].shape),
  ];
  return new Plan(gpu, {
    label,
    inputs: Object.fromEntries(inputs.map((it) => checked(it, toLayout(layouts[it], it)))),
    outputs: Object.fromEntries(outputs.map((it) => checked(it, layouts[it]))),
    inPlace,
    build: (operands) =>
      operands.x.shape.includes(0)
        ? EMPTY_PROGRAM
        : withDenseOperands(gpu, operands, outputs, build),
  });
}

function checkedStreams(given: LayoutInit): Layout {
  const x = toLayout(given, "x");
  assertDType("x", x.dtype, STREAM_DTYPES);
  const [n, width] = x.shape.slice(-2);
  if (x.shape.length >= 2 && n >= 1 && n <= MOST_STREAMS && width >= 1) return x;
  throw new InputError(
    `x must have shape […, n, C] with n from 1 to ${MOST_STREAMS} and C of 1 or more, ` +
      `but has ${formatList(x.shape)}`,
  );
}

function planLayer(
  gpu: Gpu,
  label: MhcOperation,
  descriptor: { x: LayoutInit } & GateSettings & MhcOptions<string>,
  variants: readonly string[],
): Plan {
  const options = { variant: resolveVariant(descriptor, variants), launch: descriptor.launch };
  const expected = layerTensors(label, checkedStreams(descriptor.x));
  const settings = resolveGateSettings(descriptor);
  return densePlan(gpu, label, descriptor, expected, {
    build(operands) {
      const { post, comb, ...rest } = operands;
      const named = label === "mhc-pre" ? { ...rest, nextPost: post, nextComb: comb } : operands;
      return layerProgram(gpu, label, named, settings, options);
    },
  });
}

/** Plans `mhcGemm`. */
export function planMhcGemm(
  gpu: Gpu,
  descriptor: MhcLayouts<"x" | "phi", "y"> & GemmEpilogue & MhcOptions<"matrix">,
): Plan {
  const variant = resolveVariant(descriptor, PROJECTION_VARIANTS);
  const x = toLayout(descriptor.x, "x");
  assertDType("x", x.dtype, STREAM_DTYPES);
  if (x.shape.length !== 2 || x.shape[1] === 0) {
    throw new InputError(
      `x must have shape [B, K] with K of 1 or more, but has ${formatList(x.shape)}`,
    );
  }
  const { shape } = toLayout(descriptor.phi, "phi");
  const valid = Array.from({ length: MOST_STREAMS }, (_, index) => gateColumns(index + 1));
  if (shape.length !== 2 || !valid.includes(shape[1])) {
    throw new InputError(
      `phi must have shape [K, N] with N = 2n + n², one of ${valid.join(", ")}, ` +
        `but has ${formatList(shape)}`,
    );
  }
  const epilogue = resolveEpilogue(descriptor);
  const [phi, y] = [x.shape[1], x.shape[0]]
    .map((rows): LayoutInit => ({ dtype: "f32", shape: [rows, shape[1]] }));
  const options = { variant, launch: descriptor.launch };
  return densePlan(gpu, "mhc-gemm", descriptor, { x, phi, y }, {
    build: (operands) => gemmProgram(gpu, operands, epilogue, options),
  });
}

/** Plans `mhcPost`. `y` may be `x`. */
export function planMhcPost(
  gpu: Gpu,
  descriptor: MhcLayouts<"x" | "f" | "post" | "comb", "y"> & MhcOptions,
): Plan {
  const variant = resolveVariant(descriptor, POST_VARIANTS);
  const expected = layerTensors("mhc-post", checkedStreams(descriptor.x));
  return densePlan(gpu, "mhc-post", descriptor, expected, {
    inPlace: variant === "tuned" ? { x: "y" } : {},
    build: ({ x, f, post, comb, y }) =>
      postProgram(gpu, { x, f, post, comb, y }, variant, descriptor.launch),
  });
}

/** Plans `mhcPre`. */
export function planMhcPre(
  gpu: Gpu,
  descriptor:
    & MhcLayouts<"x" | "fn" | "base" | "scale", "y" | "post" | "comb">
    & GateSettings
    & MhcOptions<"matrix">,
): Plan {
  return planLayer(gpu, "mhc-pre", descriptor, PROJECTION_VARIANTS);
}

/** Plans `mhcHead`. */
export function planMhcHead(
  gpu: Gpu,
  descriptor:
    & MhcLayouts<"x" | "fn" | "base" | "scale", "y">
    & Omit<GateSettings, "iterations">
    & MhcOptions<"matrix">,
): Plan {
  return planLayer(gpu, "mhc-head", descriptor, PROJECTION_VARIANTS);
}

/** Plans `mhcPostPre`. Its new gates are `nextPost` and `nextComb`. */
export function planMhcPostPre(
  gpu: Gpu,
  descriptor:
    & MhcLayouts<
      "x" | "f" | "post" | "comb" | "fn" | "base" | "scale",
      "streams" | "y" | "nextPost" | "nextComb"
    >
    & GateSettings
    & MhcOptions<"matrix" | "unfused">,
): Plan {
  return planLayer(gpu, "mhc-post-pre", descriptor, FUSED_VARIANTS);
}

/** Plans `mhcPreDelayed`. Its new gates are `nextPre`, `nextPost` and `nextComb`. */
export function planMhcPreDelayed(
  gpu: Gpu,
  descriptor:
    & MhcLayouts<
      "x" | "fn" | "base" | "scale" | "pre" | "gain",
      "y" | "nextPre" | "nextPost" | "nextComb"
    >
    & GateSettings
    & MhcOptions<"matrix">,
): Plan {
  return planLayer(gpu, "mhc-pre-delayed", descriptor, PROJECTION_VARIANTS);
}

/** Plans `mhcPostPreDelayed`. Its new gates are `nextPre`, `nextPost` and `nextComb`. */
export function planMhcPostPreDelayed(
  gpu: Gpu,
  descriptor:
    & MhcLayouts<
      "x" | "f" | "post" | "comb" | "fn" | "base" | "scale" | "pre" | "gain",
      "streams" | "y" | "nextPre" | "nextPost" | "nextComb"
    >
    & GateSettings
    & MhcOptions<"matrix" | "unfused">,
): Plan {
  return planLayer(gpu, "mhc-post-pre-delayed", descriptor, FUSED_VARIANTS);
}
