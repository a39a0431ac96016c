import { hostArray } from "../../kernels/runtime/dtype.ts";
import { formatList, rowMajorStrides, sameList } from "../../kernels/runtime/layout.ts";
import { type HostArray, numel, type Plan, type Tensor } from "../../kernels/runtime/mod.ts";
import type { Answers, Case, HostTensors } from "./case.ts";
import { type HostBuffers, referenceInputs } from "./host_inputs.ts";
import { judge, type Verdict } from "./judge.ts";
import { sampleIndices } from "./random.ts";
import type { Result } from "./results.ts";
import type { TensorSet } from "./tensor_set.ts";

/** What a case's outputs must be. */
export interface Expectation {
  /** The inputs that the reference saw. */
  inputs: HostTensors;
  /** Its answers. */
  answers: Answers;
  /** The indices of the first dimension that they cover, if not all. */
  rows?: readonly number[];
}

/** The part of a result that verifying gives. */
export type Verification = Pick<Result, "status" | "reason" | "error" | "sampled">;

/** Runs a case's reference. */
export function expectationOf(declared: Case, buffers: HostBuffers, seed: number): Expectation {
  const { sampledRows = Infinity, outputs } = declared;
  const [rowCount] = Object.values(outputs)[0].shape;
  const rows = sampledRows < rowCount ? sampleIndices(rowCount, sampledRows, seed) : undefined;
  const inputs = referenceInputs(declared, buffers);
  return { inputs, rows, answers: declared.reference(inputs, rows) };
}

async function readRows(tensor: Tensor, rows?: readonly number[]): Promise<HostArray> {
  if (!rows) return await tensor.read();
  const parts = await Promise.all(rows.map((row) => tensor.slice(0, row, row + 1).read()));
  const joined = hostArray(tensor.dtype, rows.length * parts[0].length);
  parts.forEach((part, index) => joined.set(part as never, index * part.length));
  return joined;
}

function describeMismatch(
  name: string,
  shape: readonly number[],
  { mismatches, first }: Verdict,
  { inputs, answers, rows }: Expectation,
): string {
  const { index, got, want, unwritten } = first!;
  const rowSize = numel(shape.slice(1));
  const flat = rows ? rows[Math.floor(index / rowSize)] * rowSize + index % rowSize : index;
  const place = rowMajorStrides(shape).map((step, axis) => Math.floor(flat / step) % shape[axis]);
  const operands = Object.entries(inputs)
    .filter(([, input]) => sameList(input.shape, shape))
    .map(([input, { values }]) => `${input} = ${values[flat]}, `);
  return `${name}: ${mismatches} of ${answers[name].length} elements are wrong; the first is at ` +
    `index ${flat} ${formatList(place)}: ${operands.length > 0 ? "input " : ""}` +
    `${operands.join("")}got ${got}${unwritten ? " (never written)" : ""}, wanted ${want}`;
}

/** Runs a plan on poisoned outputs and compares every one with the reference. */
export async function verify(
  declared: Case,
  plan: Plan,
  set: TensorSet,
  expectation: Expectation,
): Promise<Verification> {
  const { answers, rows } = expectation;
  set.poison();
  plan.run(set.tensors);
  const outputs = Object.entries(declared.outputs);
  const results = await Promise.all(outputs.map(([name]) => readRows(set.tensors[name], rows)));

  const faults: string[] = [];
  const error = { maxAbs: 0, maxUlp: 0 };
  outputs.forEach(([name, { dtype, shape, tolerance }], index) => {
    if (!answers[name]) throw new TypeError(`the reference gave no answer for ${name}`);
    const verdict = judge(results[index], dtype, answers[name], tolerance);
    error.maxAbs = Math.max(error.maxAbs, verdict.maxAbs);
    error.maxUlp = Math.max(error.maxUlp, verdict.maxUlp);
    if (verdict.first) faults.push(describeMismatch(name, shape, verdict, expectation));
  });
  if (faults.length > 0) return { status: "fail", reason: faults.join("; ") };
  const sampled = rows && { rows: rows.length, of: outputs[0][1].shape[0] };
  return { status: "pass", error, sampled };
}
