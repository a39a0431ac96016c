import { assertFinite, assertOneOf } from "../runtime/device/assertions.ts";
import { compose, uniformWords } from "../runtime/plan/compose.ts";
import { assertDType } from "../runtime/tensor/dtype.ts";
import { InputError } from "../runtime/device/errors.ts";
import { expectLayout } from "../runtime/tensor/expect_layout.ts";
import type { Gpu } from "../runtime/tensor/gpu.ts";
import { byteSpan, formatList, type LayoutInit, toLayout } from "../runtime/tensor/layout.ts";
import type { Plan } from "../runtime/plan/plan.ts";
import type { Dispatch } from "../../wgsl/read/dispatch.ts";
import { foldGrid } from "../runtime/plan/window.ts";
import { chooseProjector } from "./choose_projector.ts";
import { STREAM_DTYPES, streamsOfPhi } from "./geometry.ts";
import {
  densePlan,
  MHC_PROJECTION_VARIANTS,
  type MhcKernel,
  type MhcProjectionVariant,
  variantOf,
} from "./kernel_choice.ts";
import type { Projector } from "./projection.ts";
import { placeWhole, type TokenPiece, tokenPieces } from "./token_pieces.ts";
import { totalsOf } from "./totals.ts";
import gemmEpilogue from "./wgsl/gemm_epilogue.wgsl" with { type: "text" };

/** What is applied to the product s = x·phi. */
export interface GemmEpilogue {
  /**
   * `none`, the default, or `sigmoid`: pre = (α_pre/r)·σ(s) + bias,
   * post = (α_post/r)·2σ(s) + bias and res = (α_res/r)·s + bias. This is Composable Kernel's form,
   * not the paper's σ(α·s/r + b).
   */
  epilogue?: "none" | "sigmoid";
  /** The divisor of α. Default 1. */
  r?: number;
  /** α for the pre, post and res columns. Default [1, 1, 1]. */
  alpha?: readonly number[];
  /** Added to every column, last. Default 0. */
  bias?: number;
}

/** The mHC projection, before any tensor exists. */
export interface MhcGemmDescriptor extends GemmEpilogue, MhcKernel<MhcProjectionVariant> {
  /** [B, K], in f32, f16 or bf16. */
  x: LayoutInit;
  /** [K, N] in f32, where N = 2n + n². */
  phi: LayoutInit;
  /** [B, N] in f32; by default row-major. */
  y?: LayoutInit;
}

interface Epilogue {
  readonly sigmoid: boolean;
  readonly streams: number;
  /** The three gains, then the bias. */
  readonly coefficients: readonly number[];
}

const EPILOGUE = { launch: { epilogueSize: 64 }, space: { epilogueSize: [32, 64, 128, 256] } };

function epilogueOf(given: GemmEpilogue, streams: number): Epilogue {
  const { epilogue = "none", r = 1, alpha = [1, 1, 1], bias = 0 } = given;
  assertOneOf("epilogue", epilogue, ["none", "sigmoid"]);
  if (alpha?.length !== 3) {
    throw new InputError(`alpha needs three numbers, for pre, post and res, but is ${alpha}`);
  }
  assertFinite("r", r);
  assertFinite("bias", bias);
  for (const value of alpha) assertFinite("alpha / r", value / r);
  const coefficients = [...Array.from(alpha, (value) => value / r), bias];
  return { sigmoid: epilogue === "sigmoid", streams, coefficients };
}

function epilogueDispatch(
  gpu: Gpu,
  { sigmoid, streams, coefficients }: Epilogue,
  projector: Projector,
  piece: TokenPiece<"partials" | "y">,
  workgroupSize: number,
): Dispatch {
  const totals = totalsOf(projector, piece, workgroupSize);
  const constants = { ...totals.constants, SIGMOID: sigmoid, STREAMS: streams };
  return {
    shader: {
      label: "mhc-gemm epilogue",
      code: compose(constants, totals.code, gemmEpilogue),
      workgroupSize,
    },
    grid: foldGrid(gpu, Math.ceil(piece.tokens / totals.tokensPerWorkgroup)),
    bindings: {
      ...totals.bindings,
      params: uniformWords(...coefficients.map((f32) => ({ f32 })), piece.y.start),
      y: piece.y.window,
    },
  };
}

/** Plans y = x·phi, with an optional epilogue. */
export function planMhcGemm(gpu: Gpu, descriptor: MhcGemmDescriptor): Plan {
  const variant = variantOf(descriptor, MHC_PROJECTION_VARIANTS);
  const input = toLayout(descriptor.x, "x");
  assertDType("x", input.dtype, STREAM_DTYPES);
  const [tokens, rowLength] = input.shape;
  if (input.shape.length !== 2 || rowLength === 0) {
    throw new InputError(
      `x must have shape [B, K] with K of 1 or more, but has ${formatList(input.shape)}`,
    );
  }
  const weights = toLayout(descriptor.phi, "phi");
  const epilogue = epilogueOf(descriptor, streamsOfPhi(weights));
  const outputs = weights.shape[1];
  const label = "mhc-gemm";
  const projection = {
    label,
    dtype: input.dtype,
    tokens,
    rowLength,
    outputs,
    norm: false,
    weightsAlongK: false,
  };

  return densePlan(gpu, {
    label,
    inputs: { x: input, phi: expectLayout("phi", weights, "f32", [rowLength, outputs]) },
    outputs: { y: expectLayout("y", descriptor.y, "f32", [tokens, outputs]) },
    build({ x, phi, y }) {
      const kernelChoice = { variant, launch: descriptor.launch };
      const { projector, launch, tunable } = chooseProjector(
        gpu,
        projection,
        kernelChoice,
        EPILOGUE,
      );
      const { kernel, partials } = projector;
      const dispatches = tokenPieces(gpu, tokens, { x, partials, y }).flatMap((piece) => [
        projector.dispatch(piece, placeWhole(gpu, phi)),
        epilogueDispatch(gpu, epilogue, projector, piece, launch.epilogueSize),
      ]);
      return { kernel, dispatches, tunable, scratch: { partials: byteSpan(partials).end } };
    },
  });
}
