import type { Dispatch } from "../../../wgsl/read/dispatch.ts";
import { preprocess } from "../../../wgsl/read/template/preprocess.ts";
import { assertInSpace, chooseLaunch, type Launch } from "../device/launch.ts";
import { compose, type Constants, uniformWords } from "../program/compose.ts";
import type { Operand, Program } from "../program/program.ts";
import { foldGrid, splitToFit, windowOnto } from "../program/window.ts";
import { sizeOf } from "../tensor/dtype.ts";
import type { Gpu } from "../tensor/gpu.ts";
import { type ElementFunction, functionSnippet } from "./element_function.ts";
import chunks from "./wgsl/chunks.wgsl" with { type: "text" };
import dense from "./wgsl/dense.wgsl" with { type: "text" };

/** The bytes in a chunk, the widest load. */
export const CHUNK_BYTES = 16;

/** One way to map a dense run of `x` to one of `y`, a unit at a time. */
export interface DenseWalk {
  /** What `plan.kernel` calls it. */
  readonly name: string;
  /** The shader. It may test `IN_PLACE`, and the `BITS` of an element. */
  readonly code: string;
  /** The bytes in one load: 4, 8 or 16. With 16, the shader also gets dense.wgsl. */
  readonly unitBytes: number;
  /** Declared above the code. */
  readonly constants: Constants;
  /** The most units that one dispatch may take. */
  readonly unitsPerDispatch: number;
  /** The workgroups that take a number of units. */
  workgroups(units: number): number;
}

/** Whether merged operands are dense runs that split into units at the same places. */
export function alignsInUnits([x, y]: readonly Operand[], unitBytes: number): boolean {
  const isRun = ({ strides, padded }: Operand): boolean =>
    strides.length === 1 && strides[0] === 1 && (padded || unitBytes < CHUNK_BYTES);
  return x.dtype === y.dtype && isRun(x) && isRun(y) &&
    (x.offset - y.offset) * sizeOf(x.dtype) % unitBytes === 0;
}

/** The dispatches of a dense kernel, for merged operands that `alignsInUnits` accepts. */
export function denseDispatches(
  gpu: Gpu,
  apply: ElementFunction,
  operands: readonly Operand[],
  walk: DenseWalk,
): Dispatch[] {
  const { unitBytes, unitsPerDispatch, constants } = walk;
  const { dtype, inPlace } = operands[0];
  const file = unitBytes === CHUNK_BYTES ? `${dense}\n${walk.code}` : walk.code;
  const kernel = preprocess(file, { IN_PLACE: inPlace, BITS: 8 * sizeOf(dtype) });
  const code = compose(constants, functionSnippet(apply, dtype, dtype), kernel);
  const shader = { label: `${apply.label} ${dtype} ${walk.name}`, code };
  return splitToFit(gpu, operands).flatMap((piece) => {
    const [source, target] = piece.map(windowOnto);
    const firstByte = target.offset * sizeOf(dtype);
    const endByte = firstByte + piece[1].shape[0] * sizeOf(dtype);
    const sourceShift = (source.offset - target.offset) * sizeOf(dtype) / unitBytes;
    const endUnit = Math.ceil(endByte / unitBytes);
    const dispatches: Dispatch[] = [];
    for (let first = Math.floor(firstByte / unitBytes); first < endUnit;) {
      const end = Math.min(first + unitsPerDispatch, endUnit);
      const params = uniformWords(first, end, sourceShift, firstByte, endByte);
      dispatches.push({
        shader,
        grid: foldGrid(gpu, walk.workgroups(end - first)),
        bindings: { ...apply.uniforms, params, x: source.window, y: target.window },
      });
      first = end;
    }
    return dispatches;
  });
}

/** The fastest dense kernel. */
export function chunksProgram(
  gpu: Gpu,
  apply: ElementFunction,
  operands: readonly Operand[],
  overrides?: Launch,
): Program {
  const { dtype } = operands[0];
  const tunable = chooseLaunch(gpu, {
    key: `${apply.family}/${apply.label}/${dtype}/chunks`,
    // Large workgroups use memory a little better, but bf16's rounding needs the occupancy more.
    launch: {
      workgroupSize: Math.min(dtype === "bf16" ? 256 : 512, gpu.limits.workgroupSize),
      chunks: 1,
    },
    space: { workgroupSize: [64, 128, 256, 512, 1024], chunks: [1, 2, 4] },
  }, overrides);
  assertInSpace(tunable, ["chunks"]);
  const { workgroupSize, chunks: perInvocation } = tunable.launch;
  const dispatches = denseDispatches(gpu, apply, operands, {
    name: "chunks",
    code: chunks,
    unitBytes: CHUNK_BYTES,
    constants: { WORKGROUP_SIZE: workgroupSize, CHUNKS: perInvocation },
    unitsPerDispatch: Infinity,
    workgroups: (units) => Math.ceil(units / (workgroupSize * perInvocation)),
  });
  return { kernel: "chunks", dispatches, tunable };
}
