import type { Binding, Dispatch, Shader } from "../../../wgsl/read/dispatch.ts";
import { interfaceOf } from "../../../wgsl/read/shader_interface.ts";
import { type Gpu, InputError, Plan } from "../../runtime/mod.ts";
import { assertMultiple } from "../sizes.ts";
import { needsOf } from "./check_shader.ts";
import { checkLayoutOf, type FieldValue, type LaneFields, pack, unpack } from "./records.ts";

/** The most lanes in one run of a check. */
export const MOST_LANES = 2 ** 16;

/** Results start as this byte, so that a lane which stores nothing cannot pass for a zero. */
const UNWRITTEN = 0x7b;

/** What the variable `part` leaves out at each end of the operands. */
const MARGIN_BYTES = 256;

/** The texels in a row of a check's texture. */
const ROW = 64;

/** What a check's shader left behind. */
export interface CheckOutput {
  /** Each lane's `Results`. */
  results: LaneFields[];
  /** The cells that lanes share. */
  cells: FieldValue[];
}

/**
 * Runs a check's shader once, with one lane for each of `operands`: whole workgroups, 65,536 lanes
 * at most. `cells` are the first values of the storage that lanes share, if the shader has any.
 */
export type RunCheck = (
  operands: readonly LaneFields[],
  cells?: readonly FieldValue[],
) => Promise<CheckOutput>;

/** The contents of a check's buffers. */
export type CheckBuffers = Record<"operands" | "results" | "cells", Uint8Array<ArrayBuffer>>;

/** Binds every variable that a check may declare. A shader takes those that it uses. */
function dispatchOf(shader: Shader, workgroups: number, buffers: CheckBuffers): Dispatch {
  const { variables, handles } = interfaceOf(shader);
  const window = (tensor: keyof CheckBuffers, offset = 0): Binding => (
    { tensor, offset, size: buffers[tensor].length - 2 * offset }
  );
  const texture = (tensor: keyof CheckBuffers): Binding => (
    { tensor, format: "r32float", extent: [ROW, buffers[tensor].length / (4 * ROW), 1] }
  );
  const isUniform = variables.some(({ type }) => type === "uniform");
  const bindings = {
    operands: window("operands"),
    results: window("results"),
    part: window("operands", MARGIN_BYTES),
    image: texture("operands"),
    cells: handles.length > 0 ? texture("cells") : isUniform ? buffers.cells : window("cells"),
  };
  return { shader, grid: [workgroups, 1, 1], bindings };
}

/** Runs a check's shader through `execute`, which gives what a dispatch leaves in its buffers. */
export function runnerOf(
  shader: Shader,
  execute: (
    dispatch: Dispatch,
    buffers: CheckBuffers,
  ) => Promise<Record<"results" | "cells", Uint8Array>>,
): RunCheck {
  const { blockSize, operands: input, results: output, cell } = checkLayoutOf(shader.code);
  return async (operands, cells = []) => {
    assertMultiple("the number of lanes", operands.length, blockSize, MOST_LANES);
    if (Boolean(cell) !== cells.length > 0) {
      throw new InputError(`the ${shader.label} check ${cell ? "needs" : "takes no"} cells`);
    }
    const buffers = {
      operands: pack(input, operands),
      results: new Uint8Array(operands.length * output.size).fill(UNWRITTEN),
      cells: cell ? pack(cell, cells.map((value) => ({ cells: value }))) : new Uint8Array(),
    };
    const left = await execute(dispatchOf(shader, operands.length / blockSize, buffers), buffers);
    return {
      results: unpack(output, left.results),
      cells: cell ? unpack(cell, left.cells).map((it) => it.cells as FieldValue) : [],
    };
  };
}

function planOf(gpu: Gpu, dispatch: Dispatch, buffers: CheckBuffers): Plan {
  const { label } = dispatch.shader;
  const [operands, results, cells] = [buffers.operands, buffers.results, buffers.cells]
    .map(({ length }) => ({ dtype: "u8", shape: [length] } as const));
  return new Plan(gpu, {
    label,
    inputs: { operands },
    outputs: { results, cells },
    build: () => ({ kernel: label, dispatches: [dispatch] }),
  });
}

/**
 * Compiles one of the self-test's shaders. Rejects with `UnsupportedError` if the device lacks a
 * feature that it needs, and with `ShaderError` if it does not compile.
 */
export async function compileCheck(gpu: Gpu, shader: Shader): Promise<RunCheck> {
  gpu.require("this check", ...needsOf(shader.label));
  const none = new Uint8Array();
  const empty = { operands: none, results: none, cells: none };
  using compiled = planOf(gpu, dispatchOf(shader, 0, empty), empty);
  await compiled.ready();

  return runnerOf(shader, async (dispatch, buffers) => {
    using plan = planOf(gpu, dispatch, buffers);
    using operands = gpu.tensor(buffers.operands);
    using results = gpu.tensor(buffers.results);
    using cells = gpu.tensor(buffers.cells);
    plan.run({ operands, results, cells });
    const left = await Promise.all([results.read(), cells.read()]);
    return { results: left[0], cells: left[1] };
  });
}
