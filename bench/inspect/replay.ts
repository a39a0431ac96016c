import { type Dispatch, Plan, type Shader } from "../../kernels/runtime/mod.ts";
import type { AnyCase, Input, Output } from "../cases/case.ts";
import type { CallEntry } from "./recording.ts";

/** A recorded call as a case for the harness to time. `read` names the buffers that it reads. */
export function replayOf(
  name: string,
  shader: Shader,
  { grid, bindings, before, after }: CallEntry,
  { read, bytes }: { read: readonly string[]; bytes: number },
): AnyCase {
  const inputs: Record<string, Input> = {};
  const outputs: Record<string, Output> = {};
  const overwrites: Record<string, string> = {};
  for (const [buffer, data] of Object.entries(before)) {
    const layout = { dtype: "u32", shape: [data.length / 4] } as const;
    const input = { ...layout, fill: () => new Uint32Array(data.slice().buffer) };
    if (!(buffer in after)) inputs[buffer] = input;
    else outputs[buffer] = layout;
    // Each launch must find what the program's did, and not what the last one left.
    if (buffer in after && read.includes(buffer)) {
      inputs[overwrites[buffer] = `(${buffer})`] = input;
    }
  }
  const planned = Object.entries(inputs).filter(([buffer]) => buffer in before);
  const dispatches: Dispatch[] = [{ shader, grid, bindings }];
  return {
    ...{ family: "inspect", operation: name, dtype: "u32", name: "", fixedInputs: true },
    ...{ inputs, outputs, overwrites, bytes },
    variants: {
      yours: (gpu) =>
        new Plan(gpu, {
          label: name,
          inputs: Object.fromEntries(
            planned.map(([it, { dtype, shape }]) => [it, { dtype, shape }]),
          ),
          outputs,
          build: () => ({ kernel: name, dispatches }),
        }),
    },
  };
}
