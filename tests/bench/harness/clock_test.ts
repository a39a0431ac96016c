import assert from "node:assert/strict";
import { openClock } from "../../../bench/harness/time/clock.ts";
import { learnWait, timeOnHost } from "../../../bench/harness/time/host_clock.ts";
import { bindControlKernel } from "../../../bench/harness/time/control.ts";
import { Runner } from "../../../bench/harness/mod.ts";
import { sleep } from "../../../bench/harness/verify/pause.ts";
import { type Gpu, Tensor } from "../../../kernels/mod.ts";
import { gpuTest } from "../../support/gpu.ts";
import { doubling, RIGHT } from "../support.ts";

const SERIAL = { serial: true };

/** Passes every timestamp that is read through `change`. */
function alterTimestamps(change: (tick: bigint, index: number, all: BigInt64Array) => bigint) {
  const { read } = Tensor.prototype;
  Tensor.prototype.read = async function (this: Tensor) {
    const data = await read.call(this);
    return data instanceof BigInt64Array ? data.map(change) : data;
  } as typeof read;
  return { [Symbol.dispose]: () => Tensor.prototype.read = read };
}

function workOf(gpu: Gpu, owner: DisposableStack, launches = 20) {
  return [{ label: "work", launches: new Array(launches).fill(bindControlKernel(gpu, owner)) }];
}

for (const [kind, without] of [["gpu", []], ["host", ["timestamps"]]] as const) {
  gpuTest(`the ${kind} clock's nanoseconds fit within the host's`, async (gpu) => {
    using owner = new DisposableStack();
    using clock = await openClock(gpu);
    const sample = workOf(gpu, owner);
    const start = performance.now();
    const times = await clock.time([sample, sample]);
    const hostNs = (performance.now() - start) * 1e6;
    assert.equal(clock.kind, kind);
    assert.ok(times.length === 2 && times.every((time) => time > 0), `${times}`);
    assert.ok(times[0] + times[1] < 1.5 * hostNs, `${times} within ${hostNs}`);
  }, { serial: true, without });
}

gpuTest("timestamps that never advance give way to the host's clock", async (gpu) => {
  using _ = alterTimestamps(() => 7n);
  using clock = await openClock(gpu);
  assert.equal(clock.kind, "host");
});

gpuTest("every pass that calibrates dispatches something", async (gpu) => {
  const create = gpu.device.createCommandEncoder.bind(gpu.device);
  const dispatches: number[] = [];
  gpu.device.createCommandEncoder = () => {
    const encoder = create();
    const begin = encoder.beginComputePass.bind(encoder);
    encoder.beginComputePass = (descriptor) => {
      const pass = begin(descriptor);
      if (!descriptor?.timestampWrites) return pass;
      const [at, dispatch] = [dispatches.push(0) - 1, pass.dispatchWorkgroups.bind(pass)];
      pass.dispatchWorkgroups = (...grid) => (dispatches[at]++, dispatch(...grid));
      return pass;
    };
    return encoder;
  };
  using _ = await openClock(gpu);
  assert.deepEqual([...new Set(dispatches)], [1]);
});

gpuTest("the period and the step are measured, and bad pairs dropped", async (gpu) => {
  using owner = new DisposableStack();
  let spoils = false;
  using _ = alterTimestamps((tick, index) => {
    if (spoils && (index === 2 || index === 5)) return index === 2 ? 0n : 1n;
    return tick / 40n / 1024n * 1024n;
  });
  using clock = await openClock(gpu);
  assert.ok(clock.tickNs! > 20 && clock.tickNs! < 80, `${clock.tickNs}`);
  assert.equal(Math.round(clock.stepNs / clock.tickNs!) % 1024, 0);
  spoils = true;
  const times = await clock.time([
    workOf(gpu, owner),
    workOf(gpu, owner, 1),
    workOf(gpu, owner, 1),
  ]);
  assert.deepEqual(times.slice(1), [NaN, NaN]);
}, SERIAL);

const BREAKAGES: Record<string, Parameters<typeof alterTimestamps>[0]> = {
  "zero": () => 0n,
  "frozen": () => 5n,
  "longer than the wall clock allows": (tick) => tick * 5000n,
};

for (const [how, change] of Object.entries(BREAKAGES)) {
  gpuTest(`timestamps that turn ${how} in a run give way to the host's clock`, async (gpu) => {
    using runner = new Runner(gpu, { repeats: 2, warm: true });
    const declared = doubling({ right: RIGHT });
    assert.equal((await runner.bench(declared, "right")).timer, "gpu");
    using _ = alterTimestamps(change);
    const { status, timer, medianNs } = await runner.bench(declared, "right");
    assert.deepEqual([status, timer, medianNs! > 0], ["pass", "host", true]);
  }, SERIAL);
}

gpuTest("timestamps far shorter than the wait for the GPU are refused", async (gpu) => {
  using owner = new DisposableStack();
  using clock = await openClock(gpu);
  using _ = alterTimestamps((tick, index, all) =>
    index % 2 === 0 ? tick : all[index - 1] + 12_000n
  );
  const submit = gpu.device.queue.submit.bind(gpu.device.queue);
  gpu.device.queue.submit = (commands) => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 400);
    return submit(commands);
  };
  assert.deepEqual(await clock.time([workOf(gpu, owner, 1)]), [NaN]);
}, SERIAL);

for (const blocks of [true, false]) {
  gpuTest(`the host's clock stops when a wait that blocks=${blocks} says so`, async (gpu) => {
    const { queue } = gpu.device;
    const [events, wait] = [[] as string[], queue.onSubmittedWorkDone.bind(queue)];
    queue.onSubmittedWorkDone = async () => {
      if (!blocks) await sleep(0);
      const done = wait();
      events.push("GPU done");
      await done;
      events.push("resolved");
    };
    assert.equal((await learnWait(gpu)).blocks, blocks);
    events.length = 0;
    const [start, end] = ["start", "end"].map((event) => () => events.push(event));
    await timeOnHost(gpu, { label: "idle", launches: [] }, start, end);
    assert.deepEqual(events, [
      "start",
      "GPU done",
      ...blocks ? ["end", "resolved"] : ["resolved", "end"],
    ]);
  });
}

gpuTest("a remote device is timed by the clock on its side, and not end to end", async (gpu) => {
  const { queue } = gpu.device;
  const timeSubmit = async (commands: GPUCommandBuffer[]) => {
    queue.submit(commands);
    await queue.onSubmittedWorkDone();
    return 123;
  };
  Object.assign(queue, { timeSubmit });
  assert.equal(await timeOnHost(gpu, { label: "idle", launches: [] }), 123e6);
  using runner = new Runner(gpu, { repeats: 1, warm: true });
  const { medianNs, endToEndNs } = await runner.bench(doubling({ right: RIGHT }), "right");
  assert.deepEqual([medianNs! > 0, endToEndNs], [true, undefined]);
}, SERIAL);

gpuTest("nothing is timed in a hidden tab, and a signal ends the wait", async (gpu) => {
  using owner = new DisposableStack();
  const stop = new AbortController();
  using clock = await openClock(gpu, stop.signal);
  const page = Object.assign(new EventTarget(), { hidden: false });
  Object.assign(globalThis, { document: page });
  owner.defer(() => void Reflect.deleteProperty(globalThis, "document"));
  const hide = () => {
    page.hidden = true;
    page.dispatchEvent(new Event("visibilitychange"));
    return Promise.resolve();
  };
  assert.deepEqual(await clock.time([workOf(gpu, owner)], hide), [NaN]);
  const waiting = clock.time([workOf(gpu, owner)], () => assert.fail("it ran while hidden"));
  stop.abort(new Error("stopped"));
  await assert.rejects(waiting, /stopped/);
}, SERIAL);

for (const without of [[], ["timestamps"]] as const) {
  gpuTest(`a device lost during timing gives no time, without [${without}]`, async (gpu) => {
    using runner = new Runner(gpu, { warm: true, skipVerify: true });
    const { clock } = await runner.instruments();
    const { time } = clock;
    let calls = 0;
    clock.time = (...given) => (++calls === 2 && gpu.device.destroy(), time(...given));
    await assert.rejects(runner.bench(doubling({ right: RIGHT }), "right"), /lost|GPU failed/);
  }, { serial: true, without });
}
