/** What the peak probes must leave in their outputs. Every sum wraps at 32 bits. */

const LANES = 256;
const CHAINS = 16;

/** The words that a workgroup's lanes take side by side, four each. */
const SWEEP = 4 * LANES;

type Ints = ArrayLike<number>;

/** Each invocation starts at its own place, and moves on by `stride` before every step. */
type ProbeWalk = Record<"workgroups" | "steps" | "stride", number>;

/** One step of a chain. */
type ChainStep = (value: number, factor: number, addend: number) => number;

/** A multiply-add on whole numbers so small that no format rounds them, fused or not. */
const floatStep: ChainStep = (value, factor, addend) => value * factor + addend;

/** A multiply-add in i32. */
const integerStep: ChainStep = (value, factor, addend) => Math.imul(value, factor) + addend | 0;

/** Adds the dot product of the value's and the factor's signed bytes to the value. */
const dotStep: ChainStep = (value, factor) => {
  let sum = value;
  for (let shift = 0; shift < 32; shift += 8) {
    sum += (value << shift >> 24) * (factor << shift >> 24);
  }
  return sum | 0;
};

/** Each lane's sum over its chains. `x` has rows of start, factor, addend and a spare. */
function chainSums(x: Ints, steps: number, step: ChainStep, width = 1): Int32Array {
  return Int32Array.from({ length: LANES }, (_, lane) => {
    const [start, factor, addend] = [x[4 * lane], x[4 * lane + 1], x[4 * lane + 2]];
    let total = 0;
    for (let chain = 0; chain < CHAINS * width; chain++) {
      let value = start + chain | 0;
      for (let done = 0; done < steps; done++) value = step(value, factor, addend);
      total += value;
    }
    return total;
  });
}

/** The same, where each step takes the neighbouring lane's value and adds the lane's addend. */
function shuffleSums(x: Ints, steps: number): Int32Array {
  const totals = new Int32Array(LANES);
  for (let chain = 0; chain < CHAINS; chain++) {
    let values = totals.map((_, lane) => x[4 * lane] + chain);
    for (let done = 0; done < steps; done++) {
      values = values.map((_, lane, before) => before[lane ^ 1] + x[4 * lane + 2]);
    }
    values.forEach((value, lane) => totals[lane] += value);
  }
  return totals;
}

/** The sums of each instruction's probe. An f16 chain is a pair. */
export const CHAIN_SUMS: Readonly<Record<string, (x: Ints, steps: number) => Int32Array>> = {
  f32: (x, steps) => chainSums(x, steps, floatStep),
  f16: (x, steps) => chainSums(x, steps, floatStep, 2),
  f64: (x, steps) => chainSums(x, steps, floatStep),
  i32: (x, steps) => chainSums(x, steps, integerStep),
  i8: (x, steps) => chainSums(x, steps, dotStep),
  shuffle: shuffleSums,
};

/** Adds a run of words to `sums`, dealing them out to the lanes four at a time. */
function addRun(sums: Int32Array, x: Ints, start: number, length: number): void {
  for (let i = 0; i < length; i++) sums[i % SWEEP >> 2] += x[start + i];
}

/** Each lane's sum over each row of `x`. */
export function rowSums(x: Ints, rowLength: number): Int32Array {
  const sums = new Int32Array(x.length / rowLength * LANES);
  for (let row = 0; row * rowLength < x.length; row++) {
    addRun(sums.subarray(row * LANES), x, row * rowLength, rowLength);
  }
  return sums;
}

/** What the write probe stores. */
export function writtenWords(length: number): Float64Array {
  const words = new Float64Array(length);
  for (let i = 0; i < length; i++) words[i] = Math.imul(i, 0x9e3779b1);
  return words;
}

/** Each lane's sum over the blocks that each of `workgroups` draws. */
export function randomBlockSums(
  x: Ints,
  blockLength: number,
  steps: number,
  workgroups: readonly number[],
): Int32Array {
  const sums = new Int32Array(workgroups.length * LANES);
  workgroups.forEach((workgroup, row) => {
    let random = Math.imul(workgroup, 0x9e3779b1);
    for (let done = 0; done < steps; done++) {
      random = Math.imul(random, 1664525) + 1013904223;
      const block = (random >>> 16) % (x.length / blockLength);
      addRun(sums.subarray(row * LANES), x, block * blockLength, blockLength);
    }
  });
  return sums;
}

/** Each lane's sum over the columns of the tile `x` that its walk visits. */
export function tileWalkSums(x: Ints, { steps, stride }: ProbeWalk): Int32Array {
  const columns = rowSums(x, x.length);
  return columns.map((_, lane) => {
    let sum = 0;
    for (let step = 1; step <= steps; step++) sum += columns[(lane + step * stride) % LANES];
    return sum;
  });
}

/** The counters after each invocation has added its lane's word of `x` all along its walk. */
export function walkedCounters(x: Ints, walk: ProbeWalk, counters: number): Int32Array {
  const { workgroups, steps, stride } = walk;
  const totals = new Int32Array(counters);
  for (let step = 1; step <= steps; step++) {
    for (let id = 0; id < workgroups * LANES; id++) {
      totals[(id + step * stride) % counters] += x[id % LANES];
    }
  }
  return totals;
}

/** `steps` times A·B, where `x` holds the rows of A and then as many columns of B. */
export function repeatedProducts(x: Ints, depth: number, steps: number): Int32Array {
  const side = x.length / depth / 2;
  return Int32Array.from({ length: side * side }, (_, index) => {
    const [row, column] = [Math.floor(index / side), side + index % side];
    let sum = 0;
    for (let k = 0; k < depth; k++) sum += x[row * depth + k] * x[column * depth + k];
    return steps * sum;
  });
}

/** The output of `workgroups` that all give the same answers. */
export function repeated(lanes: Int32Array, workgroups: number): Float64Array {
  const all = new Float64Array(workgroups * lanes.length);
  for (let row = 0; row < workgroups; row++) all.set(lanes, row * lanes.length);
  return all;
}
