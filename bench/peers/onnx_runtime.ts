/**
 * Verifies and times the layers in ONNX Runtime Web, and writes kgauge's result format.
 *
 *     deno run -P bench/peers/onnx_runtime.ts [FILTER…] -o onnx.json
 *
 * A time is the sum of GPU timestamps around each compute pass that the runtime begins, over
 * rotating inputs and outputs that stay on the GPU, in the fastest of the case's forms. That leaves
 * out what the runtime spends on the host, and on copies between its passes.
 *
 * @module
 */

import * as ort from "onnxruntime-web/webgpu";
import { Gpu, type Tensor, UnsupportedError } from "../../kernels/runtime/mod.ts";
import { hostArray } from "../../kernels/runtime/tensor/dtype.ts";
import { type Case, caseId } from "../cases/case.ts";
import { InputMaker } from "../cases/host_inputs.ts";
import { featuredVariants } from "../harness/selection.ts";
import { expectationOf } from "../harness/verify/expectation.ts";
import { layers } from "../layers/family.ts";
import { modelsOf, onnxShape } from "./onnx_forms.ts";
import { onnxInputs, onnxValues } from "./onnx_inputs.ts";
import {
  fastestOf,
  judgeOutputs,
  type Peer,
  type PeerResult,
  rotationOf,
  runPeer,
  SEED,
} from "./peer.ts";
import { openPeerTimer, type PeerTimer } from "./peer_timer.ts";

const DATA_TYPES = { f32: "float32", f16: "float16", u8: "uint8" } as const;

const MOST_PASSES = 256;

function openSession(model: Uint8Array): Promise<ort.InferenceSession> {
  return ort.InferenceSession.create(model, { executionProviders: ["webgpu"] });
}

/** The ticks of each compute pass that `work` begins. */
async function ticksOfPasses({ device }: Gpu, work: () => Promise<void>): Promise<number[]> {
  const querySet = device.createQuerySet({ type: "timestamp", count: 2 * MOST_PASSES });
  const prototype: GPUCommandEncoder = Object.getPrototypeOf(device.createCommandEncoder());
  const { beginComputePass } = prototype;
  let count = 0;
  prototype.beginComputePass = function (descriptor): GPUComputePassEncoder {
    const timestampWrites = {
      querySet,
      beginningOfPassWriteIndex: count++,
      endOfPassWriteIndex: count++,
    };
    return beginComputePass.call(this, { ...descriptor, timestampWrites });
  };
  await work().finally(() => prototype.beginComputePass = beginComputePass);
  if (count === 0) throw new UnsupportedError("ONNX Runtime ran this on the CPU");

  const { QUERY_RESOLVE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
  const [resolved, mapped] = [QUERY_RESOLVE | COPY_SRC, COPY_DST | MAP_READ]
    .map((usage) => device.createBuffer({ size: 8 * count, usage }));
  await device.queue.onSubmittedWorkDone();
  const encoder = device.createCommandEncoder();
  encoder.resolveQuerySet(querySet, 0, count, resolved, 0);
  encoder.copyBufferToBuffer(resolved, 0, mapped, 0, 8 * count);
  device.queue.submit([encoder.finish()]);
  await mapped.mapAsync(GPUMapMode.READ);
  const marks = new BigInt64Array(mapped.getMappedRange());
  const ticks = Array.from(
    { length: count / 2 },
    (_, i) => Number(marks[2 * i + 1] - marks[2 * i]),
  );
  for (const used of [querySet, resolved, mapped]) used.destroy();
  return ticks;
}

async function evaluate(gpu: Gpu, timer: PeerTimer, declared: Case): Promise<PeerResult> {
  const models = modelsOf(declared);
  if (declared.dtype === "f16") gpu.require("f16 in ONNX Runtime", "f16");
  const expectation = await expectationOf(declared, new InputMaker(SEED).buffersOf(declared), SEED);
  const { sets: length, work } = rotationOf(gpu, declared);
  using owner = new DisposableStack();
  const lent = (tensor: Tensor): ort.Tensor =>
    ort.Tensor.fromGpuBuffer(owner.use(tensor).buffer, {
      dataType: DATA_TYPES[tensor.dtype as keyof typeof DATA_TYPES],
      dims: onnxShape(declared, tensor.shape),
    });
  const { dtype, shape } = declared.outputs.y;
  const values = onnxValues(declared, expectation.buffers);
  const sets = Array.from({ length }, () => {
    const y = gpu.zeros(shape, dtype);
    const feeds = Object.entries(onnxInputs(declared))
      .map(([name, { shape }]) => [name, lent(gpu.tensor(values[name], shape))]);
    return { y, feeds: Object.fromEntries(feeds), fetches: { y: lent(y) } };
  });

  return await fastestOf(models, async (model) => {
    await using stack = new AsyncDisposableStack();
    const session = stack.adopt(await openSession(model), (it) => it.release());
    const [{ y, feeds, fetches }] = sets;
    y.write(hostArray(dtype, y.numel));
    await gpu.finish();
    await session.run(feeds, fetches);
    const verified = judgeOutputs(declared, [await y.read()], expectation);
    if (verified.status !== "pass") return verified;

    const timing = await timer.measure(length, async (boost) => {
      await boost();
      return await ticksOfPasses(gpu, async () => {
        for (const { feeds, fetches } of sets) await session.run(feeds, fetches);
      });
    });
    return { ...verified, ...timing, ...work };
  });
}

/** Starts the runtime, which opens its device for the first session, and keeps it while one lasts. */
async function openPeer(owner: DisposableStack): Promise<Peer> {
  const wasm = Deno.env.get("ONNX_WASM") ??
    new URL(import.meta.resolve("onnxruntime-web/ort-wasm-simd-threaded.asyncify.wasm"));
  Object.assign(ort.env.wasm, { numThreads: 1, wasmBinary: await Deno.readFile(wasm) });
  const first = layers.cases.find((it) => caseId(it).startsWith("layers/softmax/f32"))!;
  await openSession(modelsOf(first).Softmax);
  const gpu = owner.use(Gpu.from(await ort.env.webgpu.device as GPUDevice, { serial: true }));
  const timer = await openPeerTimer(gpu, owner);
  return {
    gpu,
    defaultCases: layers.cases.filter((it) => featuredVariants(it, gpu.info).length > 0),
    details: { version: ort.env.versions.web },
    evaluate: (declared) => evaluate(gpu, timer, declared),
  };
}

if (import.meta.main) await runPeer("onnx", openPeer);
