import { InputError, numel } from "../../kernels/runtime/mod.ts";
import {
  BLOCK_BYTES,
  BLOCK_VALUES,
  dequantise,
  type Quantisation,
  quantise,
} from "../../references/quantised.ts";
import type { AnyCase, HostTensors, Input } from "./case.ts";
import { hostTensor, InputMaker } from "./host_inputs.ts";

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

/** A case in which some inputs are stored as blocks. Its reference still sees their values. */
export function withQuantisedInputs<C extends AnyCase>(
  declared: C,
  formats: Readonly<Record<string, Quantisation>>,
): C & { valueShapes: Record<string, readonly number[]> } {
  const { inputs, reference } = declared;
  const each = <T>(make: (name: string, format: Quantisation) => T): Record<string, T> =>
    Object.fromEntries(Object.entries(formats).map(([name, it]) => [name, make(name, it)]));
  const unpacked = (given: HostTensors): HostTensors => ({
    ...given,
    ...each((name, format) =>
      hostTensor("f32", inputs[name].shape, dequantise(given[name].data as Uint8Array, format))
    ),
  });
  return {
    ...declared,
    valueShapes: each((name) => inputs[name].shape),
    inputs: { ...inputs, ...each((name, format) => blocksOf(name, inputs[name], format)) },
    reference: reference && ((given, rows) => reference(unpacked(given), rows)),
  };
}
