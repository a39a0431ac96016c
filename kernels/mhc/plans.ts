// The planners, which validate layouts and options before any tensor exists.

import {
  assertDType,
  assertOneOf,
  EMPTY_PROGRAM,
  expectLayout,
  formatList,
  type Gpu,
  InputError,
  type Layout,
  type LayoutInit,
  Plan,
  toLayout,
  withDenseOperands,
} from "../runtime/mod.ts";
import { postProgram } from "./post.ts";
import { gemmProgram, layerProgram } from "./programs.ts";
import { type MhcOptions, resolveEpilogue, resolveGateSettings } from "./settings.ts";
import {
  gateColumns,
  layerTensors,
  type MhcOperation,
  type NamesOf,
  SIGNATURES,
  STREAM_DTYPES,
} from "./signatures.ts";

/** An operation's options, and its tensors' layouts. An output that is left out is row-major. */
export type MhcDescriptor<Name extends MhcOperation> =
  & Record<NamesOf<Name, "inputs">, LayoutInit>
  & Partial<Record<NamesOf<Name, "outputs">, LayoutInit>>
  & MhcOptions<Name>;

const MOST_STREAMS = 8;

function gemmTensors(x: Layout, { shape }: Layout): Record<string, LayoutInit> {
  if (x.shape.length !== 2 || x.shape[1] === 0) {
    throw new InputError(
      `x must have shape [B, K] with K of 1 or more, but has ${formatList(x.shape)}`,
    );
  }
  const valid = Array.from({ length: MOST_STREAMS }, (_, index) => gateColumns(index + 1));
  if (shape.length !== 2 || !valid.includes(shape[1])) {
    throw new InputError(
      `phi must have shape [K, N] with N = 2n + n², one of ${valid.join(", ")}, ` +
        `but has ${formatList(shape)}`,
    );
  }
  const withRows = (rows: number): LayoutInit => ({ dtype: "f32", shape: [rows, shape[1]] });
  return { x, phi: withRows(x.shape[1]), y: withRows(x.shape[0]) };
}

function checkedStreams(x: Layout): Layout {
  const [n, width] = x.shape.slice(-2);
  if (x.shape.length >= 2 && n >= 1 && n <= MOST_STREAMS && width >= 1) return x;
  throw new InputError(
    `x must have shape […, n, C] with n from 1 to ${MOST_STREAMS} and C of 1 or more, ` +
      `but has ${formatList(x.shape)}`,
  );
}

/** Plans any operation from its descriptor. */
export function planMhc(gpu: Gpu, name: MhcOperation, descriptor: object): Plan {
  const { inputs, outputs, variants } = SIGNATURES[name];
  const { variant = "tuned", launch } = descriptor as MhcOptions;
  const given = descriptor as Record<string, LayoutInit>;
  assertOneOf("variant", variant, variants);
  const x = toLayout(given.x, "x");
  assertDType("x", x.dtype, STREAM_DTYPES);
  const expected = name === "mhc-gemm"
    ? gemmTensors(x, toLayout(given.phi, "phi"))
    : layerTensors(name, checkedStreams(x));
  const checked = (tensor: string, layout?: LayoutInit): [string, Layout] => [
    tensor,
    expectLayout(tensor, layout, expected[tensor].dtype, expected[tensor].shape),
  ];
  const [epilogue, gates] = [resolveEpilogue(descriptor), resolveGateSettings(descriptor)];

  return new Plan(gpu, {
    label: name,
    inputs: Object.fromEntries(inputs.map((it) => checked(it, toLayout(given[it], it)))),
    outputs: Object.fromEntries(outputs.map((it) => checked(it, given[it]))),
    inPlace: name === "mhc-post" && variant === "tuned" ? { x: "y" } : {},
    build(operands) {
      if (x.shape.includes(0)) return EMPTY_PROGRAM;
      return withDenseOperands(gpu, operands, outputs, (dense) => {
        if (name === "mhc-post") return postProgram(gpu, dense, { variant, launch });
        if (name === "mhc-gemm") return gemmProgram(gpu, dense, epilogue, { variant, launch });
        const { post, comb, ...rest } = dense;
        const renamed = name === "mhc-pre" ? { ...rest, nextPost: post, nextComb: comb } : dense;
        return layerProgram(gpu, name, renamed, gates, { variant, launch });
      });
    },
  });
}

/** Plans `mhcGemm`. */
export function planMhcGemm(gpu: Gpu, descriptor: MhcDescriptor<"mhc-gemm">): Plan {
  return planMhc(gpu, "mhc-gemm", descriptor);
}

/** Plans `mhcPost`. `y` may be `x`. */
export function planMhcPost(gpu: Gpu, descriptor: MhcDescriptor<"mhc-post">): Plan {
  return planMhc(gpu, "mhc-post", descriptor);
}

/** Plans `mhcPre`. */
export function planMhcPre(gpu: Gpu, descriptor: MhcDescriptor<"mhc-pre">): Plan {
  return planMhc(gpu, "mhc-pre", descriptor);
}

/** Plans `mhcHead`. */
export function planMhcHead(gpu: Gpu, descriptor: MhcDescriptor<"mhc-head">): Plan {
  return planMhc(gpu, "mhc-head", descriptor);
}

/** Plans `mhcPostPre`. Its new gates are `nextPost` and `nextComb`. */
export function planMhcPostPre(gpu: Gpu, descriptor: MhcDescriptor<"mhc-post-pre">): Plan {
  return planMhc(gpu, "mhc-post-pre", descriptor);
}

/** Plans `mhcPreDelayed`. Its new gates are `nextPre`, `nextPost` and `nextComb`. */
export function planMhcPreDelayed(gpu: Gpu, descriptor: MhcDescriptor<"mhc-pre-delayed">): Plan {
  return planMhc(gpu, "mhc-pre-delayed", descriptor);
}

/** Plans `mhcPostPreDelayed`. Its new gates are `nextPre`, `nextPost` and `nextComb`. */
export function planMhcPostPreDelayed(
  gpu: Gpu,
  descriptor: MhcDescriptor<"mhc-post-pre-delayed">,
): Plan {
  return planMhc(gpu, "mhc-post-pre-delayed", descriptor);
}
