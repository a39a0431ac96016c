import type { Case } from "../../../bench/harness/case.ts";
import { InputMaker } from "../../../bench/harness/host_inputs.ts";
import type { Gpu, Tensor } from "../../../kernels/mod.ts";

/** A case's seeded inputs, on the GPU. */
export function inputsOf(gpu: Gpu, declared: Case): Record<string, Tensor> {
  const buffers = new InputMaker(1).buffersOf(declared);
  return Object.fromEntries(
    Object.entries(declared.inputs)
      .map(([name, { shape, dtype }]) => [name, gpu.tensor(buffers[name], shape, { dtype })]),
  );
}
