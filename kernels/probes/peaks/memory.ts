import { compose, foldGrid, type Gpu, Plan, splitToFit, uniformWords } from "../../runtime/mod.ts";
import { alignedWindow, planProbe, words } from "./probe_plan.ts";
import {
  assertMultiple,
  assertPowerOfTwo,
  assertProbeSize,
  LANES,
  type ProbeSize,
} from "../sizes.ts";
import read from "./wgsl/read.wgsl" with { type: "text" };
import workingSet from "./wgsl/working_set.wgsl" with { type: "text" };
import write from "./wgsl/write.wgsl" with { type: "text" };

/** The words that a workgroup moves with one 16-byte access a lane. */
const SWEEP_WORDS = 4 * LANES;

/** The words in a row of the read probe. */
export const ROW_WORDS = 32 * SWEEP_WORDS;

/** The words in a block of the working-set probe, and in the workgroup-memory probe's tile. */
export const BLOCK_WORDS = 4 * SWEEP_WORDS;

/** The shader picks a block with 16 random bits. */
const MOST_BLOCKS = 2 ** 16;

/** Plans the read probe. `y[rows, 256]` gets each lane's sum over a row of `x[rows, 32768]`. */
export function planReadProbe(gpu: Gpu, { rows }: { rows: number }): Plan {
  assertMultiple("rows", rows, 1);
  const code = compose({ LANES, LOADS: ROW_WORDS / SWEEP_WORDS }, read);
  return new Plan(gpu, {
    label: "read",
    inputs: { x: words([rows, ROW_WORDS]) },
    outputs: { y: words([rows, LANES]) },
    build: (operands) => ({
      kernel: "read",
      dispatches: splitToFit(gpu, [operands.x, operands.y], 1).map(([x, y]) => ({
        shader: { label: "read", code },
        grid: [x.shape[0], 1, 1],
        bindings: { x: alignedWindow(x), y: alignedWindow(y) },
      })),
    }),
  });
}

/** Plans the write probe. Each word of `y[rows, 1024]` gets its index times 0x9e3779b1. */
export function planWriteProbe(gpu: Gpu, { rows }: { rows: number }): Plan {
  assertMultiple("rows", rows, 1);
  return new Plan(gpu, {
    label: "write",
    inputs: {},
    outputs: { y: words([rows, SWEEP_WORDS]) },
    build: ({ y }) => ({
      kernel: "write",
      dispatches: splitToFit(gpu, [y], 1).map(([piece]) => ({
        shader: { label: "write", code: compose({ LANES }, write) },
        grid: foldGrid(gpu, piece.shape[0]),
        bindings: {
          y: alignedWindow(piece),
          params: uniformWords(piece.offset - y.offset, piece.shape[0] * LANES),
        },
      })),
    }),
  });
}

/**
 * Plans the working-set probe. Each workgroup reads `steps` random rows of `x[blocks, 4096]`, and
 * `y[workgroups, 256]` gets each lane's sum. `blocks` is a power of two.
 */
export function planWorkingSetProbe(gpu: Gpu, descriptor: ProbeSize & { blocks: number }): Plan {
  const { blocks, workgroups, steps } = descriptor;
  assertProbeSize(descriptor, 1);
  assertPowerOfTwo("blocks", blocks, 1, MOST_BLOCKS);
  const label = "working set";
  const code = compose({ LANES, LOADS: BLOCK_WORDS / SWEEP_WORDS }, workingSet);
  return planProbe(gpu, {
    label,
    x: words([blocks, BLOCK_WORDS]),
    y: words([workgroups, LANES]),
    dispatches: [{
      shader: { label, code },
      grid: [workgroups, 1, 1],
      bindings: { params: uniformWords(steps, blocks - 1) },
    }],
  });
}
