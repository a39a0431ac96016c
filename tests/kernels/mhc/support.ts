import type { Case } from "../../../bench/cases/case.ts";
import { InputMaker } from "../../../bench/cases/host_inputs.ts";
import type { Gpu, Tensor } from "../../../kernels/mod.ts";

/** A case's seeded inputs, on the GPU. */
export function inputsOf(gpu: Gpu, declared: Case): Record<string, Tensor> {
  const buffers = new InputMaker(1).buffersOf(declared);
  return Object.fromEntries(
    Object.entries(declared.inputs)
      .map(([name, { shape, dtype }]) => [name, gpu.tensor(buffers[name], shape, { dtype })]),
  );
}

function limits(minSubgroupSize: number, maxSubgroupSize: number, kibibytes: number) {
  return { minSubgroupSize, maxSubgroupSize, workgroupBytes: kibibytes * 1024, workgroupSize: 256 };
}

/** What each maker's GPUs report, with WebGPU's default size of workgroup. */
export const GPU_LIMITS = {
  nvidia: limits(32, 32, 48),
  amd: limits(32, 64, 64),
  apple: limits(4, 64, 32),
  intel: limits(8, 32, 16),
};

/** The variants that every operation has on every device. */
export const VARIANTS = ["basic", "tuned"] as const;

/** Lets the delayed step keep a bf16 blend in f16, as it does on NVIDIA's GPUs. */
export function assumeF16Rounding(gpu: Gpu) {
  Object.assign(gpu, { features: new Set([...gpu.features, "f16-rounding"]) });
}
