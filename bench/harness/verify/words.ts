/**
 * Fills and fingerprints whole buffers on the GPU, which takes microseconds where a transfer takes
 * a tenth of a second.
 *
 * @module
 */

import { firstError } from "../../../kernels/runtime/device/error_watch.ts";
import {
  BINDING_ALIGNMENT,
  type Gpu,
  GpuError,
  roundUp,
  type Tensor,
} from "../../../kernels/runtime/mod.ts";
import { scramble } from "../../cases/random.ts";
import code from "./words.wgsl" with { type: "text" };

type WordsEntry = "fill" | "fingerprint";

const WORKGROUP_BYTES = 128 * 32 * 4;
const TASK_BYTES = BINDING_ALIGNMENT;
const TASK_WORDS = TASK_BYTES / 4;
const LONGEST_RANGE_BYTES = 64 * 2 ** 20;

/** Words of known fingerprint, over two workgroups. Hashed every time, they expose a bad hash. */
const KNOWN = Uint32Array.from({ length: 4099 }, (_, index) => scramble(index));
const KNOWN_PRINT = KNOWN.reduce(([first, second], word, index) => {
  const placed = scramble(word + Math.imul(index + 1, 0x9e3779b9) | 0);
  return [first + placed >>> 0, second + scramble(placed ^ index) >>> 0];
}, [0, 0]).join();

const pipelines = new WeakMap<Gpu, Partial<Record<WordsEntry, GPUComputePipeline>>>();

/** A part of a buffer that fits one binding. */
interface BufferPiece {
  tensor: Tensor;
  offset: number;
  bytes: number;
}

function rangesOf(tensor: Tensor): BufferPiece[] {
  const { bindingBytes, workgroupsPerDimension } = tensor.gpu.limits;
  const most = Math.min(
    LONGEST_RANGE_BYTES,
    bindingBytes,
    workgroupsPerDimension * WORKGROUP_BYTES,
  );
  const step = Math.max(most - most % BINDING_ALIGNMENT, BINDING_ALIGNMENT);
  const { usedBytes } = tensor.storage;
  return Array.from({ length: Math.ceil(usedBytes / step) }, (_, index) => {
    return { tensor, offset: index * step, bytes: Math.min(step, usedBytes - index * step) };
  });
}

function pipelineOf(gpu: Gpu, entryPoint: WordsEntry): GPUComputePipeline {
  const made = pipelines.get(gpu) ?? {};
  pipelines.set(gpu, made);
  return made[entryPoint] ??= gpu.device.createComputePipeline({
    layout: "auto",
    compute: { module: gpu.device.createShaderModule({ label: "words", code }), entryPoint },
  });
}

/** Runs an entry point on each range, and gives their tasks. A `Plan` for each would cost more. */
function dispatch(
  gpu: Gpu,
  entryPoint: WordsEntry,
  ranges: readonly BufferPiece[],
  first = 0,
  step = 0,
): Tensor<"u32"> {
  const contents = new Uint32Array(ranges.length * TASK_WORDS);
  ranges.forEach(({ offset, bytes }, index) => {
    const lastMask = 2 ** (8 * (bytes % 4 || 4)) - 1;
    contents.set([0, 0, lastMask, first + Math.imul(offset / 4, step), step], index * TASK_WORDS);
  });
  const tasks = gpu.tensor(contents);
  const submitted = gpu.context.queue.submit(`running ${entryPoint}`, (encoder) => {
    const pipeline = pipelineOf(gpu, entryPoint);
    const layout = pipeline.getBindGroupLayout(0);
    const pass = encoder.beginComputePass({ label: entryPoint });
    pass.setPipeline(pipeline);
    ranges.forEach(({ tensor, offset, bytes }, index) => {
      const entries = [
        { buffer: tensor.storage.buffer, offset, size: roundUp(bytes, 4) },
        { buffer: tasks.storage.buffer, offset: index * TASK_BYTES, size: TASK_BYTES },
      ].map((resource, binding) => ({ binding, resource }));
      pass.setBindGroup(0, gpu.device.createBindGroup({ layout, entries }));
      pass.dispatchWorkgroups(Math.ceil(bytes / WORKGROUP_BYTES));
    });
    pass.end();
  });
  const used = ranges.map(({ tensor: { storage } }) =>
    entryPoint === "fill" ? storage.allocation : storage.contents
  );
  tasks.storage.contents = firstError([...used, tasks.storage.contents, submitted]);
  return tasks;
}

/** Sets each word of the tensors' buffers to `first` + its index × `step`. */
export function fillWords(gpu: Gpu, tensors: readonly Tensor[], first: number, step = 0): void {
  const ranges = tensors.flatMap(rangesOf);
  if (ranges.length === 0) return;
  using tasks = dispatch(gpu, "fill", ranges, first, step);
  for (const { storage } of tensors) storage.contents = tasks.storage.contents;
}

/**
 * For each group of tensors, 64-bit sums of their buffers as the work queued so far leaves them.
 * Equal fingerprints mean equal bits, but for a chance of about 2⁻⁶⁴.
 */
export async function fingerprints(
  gpu: Gpu,
  groups: readonly (readonly Tensor[])[],
): Promise<string[]> {
  using known = gpu.tensor(KNOWN);
  const whole = { tensor: known, offset: 0, bytes: KNOWN.byteLength };
  const ranges = [[whole], ...groups.map((tensors) => tensors.flatMap(rangesOf))];
  using tasks = dispatch(gpu, "fingerprint", ranges.flat());
  const sums = await tasks.read();
  let next = -TASK_WORDS;
  const [ofKnown, ...prints] = ranges.map((group) =>
    group.map(() => sums.subarray(next += TASK_WORDS, next + 2)).join(" ")
  );
  if (ofKnown !== KNOWN_PRINT) throw new GpuError("the GPU got a plain checksum wrong");
  return prints;
}
