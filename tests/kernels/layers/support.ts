import assert from "node:assert/strict";
import { type Case, caseId } from "../../../bench/cases/case.ts";
import { caseOf, type Operation, type Options } from "../../../bench/cases/operation.ts";
import { findOperation } from "../../../bench/cases/options.ts";
import { Runner } from "../../../bench/harness/mod.ts";
import { layers } from "../../../bench/layers/family.ts";
import type { DType, Gpu, Launch, LayoutInit } from "../../../kernels/mod.ts";

export const ROW_NAMES = ["softmax", "rms-norm", "layer-norm", "sum", "cumsum"];

export function operationOf(name: string): Operation {
  return findOperation(layers.operations, name);
}

/** A layer's case, with some of its tensors laid out or typed otherwise. */
export function layerCase(
  name: string,
  shape: number[],
  dtype: DType,
  options: Options = {},
  change = (_name: string, _layout: LayoutInit): Partial<LayoutInit> => ({}),
): Case {
  const operation = operationOf(name);
  const { inputs, outputs } = caseOf(operation, shape, dtype, { options });
  const changed = <T extends LayoutInit>(all: Readonly<Record<string, T>>) =>
    Object.fromEntries(
      Object.entries(all).map(([key, it]) => [key, { ...it, ...change(key, it) }]),
    );
  const changes = { options, inputs: changed(inputs), outputs: changed(outputs) };
  return caseOf(operation, shape, dtype, changes);
}

/** Asserts that a kernel is right, and with `sanitize` that the sanitizer finds nothing in it. */
export async function assertRight(
  gpu: Gpu,
  declared: Case,
  { variant = "tuned", launch = undefined as Launch | undefined, sanitize = false } = {},
) {
  using runner = new Runner(gpu, sanitize ? { sanitize: "full", strict: true } : {});
  const result = await runner.check(declared, variant, launch);
  const subject = JSON.stringify([caseId(declared), variant, result.launch, declared.inputs]);
  assert.equal(result.status, "pass", `${subject}: ${result.reason}`);
  if (sanitize) assert.ok(result.sanitized!.workgroups > 0, `${subject} was not sanitized`);
  return result;
}
