import { InputError, numel } from "../../kernels/runtime/mod.ts";
import {
  BLOCK_BYTES,
  BLOCK_VALUES,
  dequantise,
  type Quantisation,
  quantise,
} from "../../references/quantised.ts";
import { mapValues } from "../records.ts";
import type { AnyCase, HostTensors, Input } from "./case.ts";
import { drawInput, hostTensor } from "./host_inputs.ts";

function blocksOf(name: string, { shape, fill }: Input, format: Quantisation): Input {
  const length = shape.at(-1) ?? 1;
  if (length % BLOCK_VALUES !== 0) {
    throw new InputError(
      `${name} is ${format}, so its last size must be a multiple of ${BLOCK_VALUES}, not ${length}`,
    );
  }
  return {
    dtype: "u8",
    shape: [numel(shape) / BLOCK_VALUES * BLOCK_BYTES[format]],
    fill: (seed) =>
      quantise(drawInput(name, { dtype: "f32", shape, fill }, seed) as Float32Array, format),
  };
}

/** A case in which some inputs are stored as blocks. Its reference still sees their values. */
export function withQuantisedInputs<C extends AnyCase>(
  declared: C,
  formats: Readonly<Record<string, Quantisation>>,
): C & { valueShapes: Record<string, readonly number[]> } {
  const { inputs, reference } = declared;
  const unpacked = (given: HostTensors): HostTensors =>
    mapValues(formats, (format, name) => {
      const values = dequantise(given[name].data as Uint8Array, format);
      return hostTensor("f32", inputs[name].shape, values);
    });
  return {
    ...declared,
    valueShapes: mapValues(formats, (_, name) => inputs[name].shape),
    inputs: { ...inputs, ...mapValues(formats, (it, name) => blocksOf(name, inputs[name], it)) },
    reference: reference && ((given, rows) => reference({ ...given, ...unpacked(given) }, rows)),
  };
}
