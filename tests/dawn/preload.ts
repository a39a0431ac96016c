import { useGpuFrom } from "../support/gpu.ts";
import { openDawnGpu } from "./dawn.ts";

const COLLECT_EVERY_MS = 500;

/** From `--v8-flags=--expose-gc`. */
declare function gc(): void;

// While it waits, Dawn polls through setImmediate, with a new native function each time. Deno's
// time to free native objects grows with the square of their number: left to pile up, they stall
// the process for minutes. So polls are paced, and garbage is collected often.
let collectedAt = 0;
Object.assign(globalThis, {
  setImmediate: (poll: () => void) =>
    setTimeout(() => {
      if (performance.now() - collectedAt > COLLECT_EVERY_MS) {
        gc();
        collectedAt = performance.now();
      }
      poll();
    }, 1),
});

useGpuFrom((options) => openDawnGpu("vulkan", options));
