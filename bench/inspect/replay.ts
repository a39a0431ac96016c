// Times a kernel by making one of its recorded calls again.

import {
  DeviceLostError,
  KgaugeError,
  Plan,
  type PlanSpec,
  sameDeviceName,
} from "../../kernels/runtime/mod.ts";
import type { AnyCase, Input, Output } from "../cases/case.ts";
import type { Runner } from "../harness/runner.ts";
import type { Result } from "../results/results.ts";
import type { CallReport } from "./check_call.ts";
import type { InspectedKernel } from "./kernels.ts";
import type { CallEntry } from "./recording.ts";

/** The recorded call whose grid is nearest the kernel's mean. */
export interface TypicalCall {
  call: CallEntry;
  report: CallReport;
  /** The workgroups of the kernel's mean call, over this one's. */
  scale: number;
}

function caseOf({ name, shader }: InspectedKernel, { call, report }: TypicalCall): AnyCase {
  const { grid, bindings, before, after } = call;
  const inputs: Record<string, Input> = {};
  const outputs: Record<string, Output> = {};
  const overwrites: Record<string, string> = {};
  for (const [buffer, data] of Object.entries(before)) {
    const layout = { dtype: "u32", shape: [data.length / 4] } as const;
    const input = { ...layout, fill: () => new Uint32Array(data.slice().buffer) };
    if (!(buffer in after)) inputs[buffer] = input;
    else outputs[buffer] = layout;
    // Each launch must find what the program's did, and not what the last one left.
    if (buffer in after && report.read!.includes(buffer)) {
      inputs[overwrites[buffer] = `(${buffer})`] = input;
    }
  }
  const spec: PlanSpec = {
    label: name,
    inputs: Object.fromEntries(Object.entries(inputs).filter(([buffer]) => buffer in before)),
    outputs,
    build: () => ({ kernel: name, dispatches: [{ shader, grid, bindings }] }),
  };
  return {
    ...{ family: "inspect", operation: name, dtype: "u32", name: "", fixedInputs: true },
    ...{ inputs, outputs, overwrites, bytes: report.bytes },
    variants: { yours: (gpu) => new Plan(gpu, spec) },
  };
}

/** The fields that a time adds to a result, or why there is none. */
export async function timeOf(
  runner: Runner,
  kernel: InspectedKernel,
  typical: TypicalCall,
): Promise<Partial<Result>> {
  const { device, calls } = kernel;
  const untimed = (reason?: string): Partial<Result> => ({ reason: `not timed: ${reason}` });
  const { name, software: brief } = runner.gpu.info;
  if (!sameDeviceName(device.name, name)) {
    return untimed(`it ran on ${device.name}, and this runtime has ${name}`);
  }
  try {
    const [{ id: _, status, kernel: __, ...timed }] = await runner
      .race([{ declared: caseOf(kernel, typical), variant: "yours" }], { brief });
    if (status !== "unchecked") return untimed(timed.reason);
    return { ...timed, totalNs: timed.medianNs && timed.medianNs * typical.scale * calls };
  } catch (error) {
    if (!(error instanceof KgaugeError) || error instanceof DeviceLostError) throw error;
    return untimed(error.message.split("\n")[0]);
  }
}
