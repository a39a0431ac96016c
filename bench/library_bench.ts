import { Gpu, KgaugeError, relu } from "../kernels/mod.ts";

const CALLS = 10_000;
const ITERATIONS = 5;

const gpu = await Gpu.open();
const x = gpu.tensor(new Float32Array([-2, 3]));
const out = gpu.zeros([2]);

/** Times the host's share of many cached calls, then checks their result and their memory. */
function benchCalls(name: string, call: () => void): void {
  Deno.bench({
    name: `${CALLS} cached calls, ${name}`,
    n: ITERATIONS,
    warmup: 1,
    async fn(context): Promise<void> {
      relu(x, { out });
      call();
      await gpu.finish();
      const before = gpu.memory.bytes;
      context.start();
      for (let i = 0; i < CALLS; i++) call();
      gpu.flush();
      context.end();
      const result = String(await out.read());
      if (result !== "0,3") throw new KgaugeError(`relu gave ${result}`);
      const leaked = gpu.memory.bytes - before;
      if (leaked > 0) throw new KgaugeError(`${CALLS} calls leaked ${leaked} bytes`);
    },
  });
}

benchCalls("into a given tensor", () => relu(x, { out }));
benchCalls("each into a new tensor", () => relu(x).dispose());
