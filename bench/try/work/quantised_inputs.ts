import { InputError, numel } from "../../../kernels/runtime/mod.ts";
import {
  BLOCK_BYTES,
  BLOCK_VALUES,
  dequantise,
  type Quantisation,
  quantise,
} from "../../../references/quantised.ts";
import type { HostTensors, Input } from "../../cases/case.ts";
import { hostTensor, InputMaker } from "../../cases/host_inputs.ts";
import type { TrySubject } from "./task.ts";

function blocksOf(name: string, { shape, fill }: Input, format: Quantisation): Input {
  const length = shape.at(-1) ?? 1;
  if (length % BLOCK_VALUES !== 0) {
    throw new InputError(
      `${name} is ${format}, so its last size must be a multiple of ${BLOCK_VALUES}, not ${length}`,
    );
  }
  const inputs = { [name]: { dtype: "f32", shape, fill } as const };
  return {
    dtype: "u8",
    shape: [numel(shape) / BLOCK_VALUES * BLOCK_BYTES[format]],
    fill: (seed) =>
      quantise(new InputMaker(seed).buffersOf({ inputs })[name] as Float32Array, format),
  };
}

/** A subject in which some inputs are stored as blocks. Its reference still sees their values. */
export function withQuantisedInputs(
  subject: TrySubject,
  formats: Readonly<Record<string, Quantisation>>,
): TrySubject {
  const { declared, declared: { inputs, reference } } = subject;
  const each = <T>(make: (name: string, format: Quantisation) => T): Record<string, T> =>
    Object.fromEntries(Object.entries(formats).map(([name, it]) => [name, make(name, it)]));
  const unpacked = (given: HostTensors): HostTensors => ({
    ...given,
    ...each((name, format) =>
      hostTensor("f32", inputs[name].shape, dequantise(given[name].data as Uint8Array, format))
    ),
  });
  return {
    ...subject,
    valueShapes: each((name) => inputs[name].shape),
    declared: {
      ...declared,
      inputs: { ...inputs, ...each((name, format) => blocksOf(name, inputs[name], format)) },
      reference: reference && ((given, rows) => reference(unpacked(given), rows)),
    },
  };
}
