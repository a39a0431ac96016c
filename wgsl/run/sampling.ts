// Which workgroups run when the steps are too few for all, and how many steps each may take.

/** Every dispatch gets this many steps, however late it starts, and so does every workgroup. */
const LEAST_STEPS = 2 ** 21;

/** A seeded source of numbers from 0 up to 1: a Weyl sequence through an integer hash. */
export function seededRandom(seed: number): () => number {
  let state = seed | 0;
  return () => {
    let mixed = state = state + 0x9e3779b9 | 0;
    mixed = Math.imul(mixed ^ mixed >>> 16, 0x85ebca6b);
    mixed = Math.imul(mixed ^ mixed >>> 13, 0xc2b2ae35);
    return ((mixed ^ mixed >>> 16) >>> 0) / 2 ** 32;
  };
}

function divisorOf(a: number, b: number): number {
  return b === 0 ? a : divisorOf(b, a % b);
}

/** Every workgroup of a grid, by flat index. */
export function* inOrder([x, y, z]: readonly number[]): Generator<number> {
  for (let index = 0; index < x * y * z; index++) yield index;
}

/** The workgroups at the ends and the corners of a grid, with which every sample begins. */
export function edgesOf([x, y, z]: readonly number[]): Set<number> {
  const total = x * y * z;
  return new Set(
    [0, total - 1, 1, total - 2, x - 1, x, total - x, x * y - 1, x * y]
      .filter((index) => index >= 0 && index < total),
  );
}

/**
 * Every workgroup once, the most telling first: the ends and the corners, where bounds are passed,
 * and then seeded ones. They come with their neighbours, with which they are likeliest to race.
 */
export function* bySample([x, y, z]: readonly number[], random: () => number): Generator<number> {
  const total = x * y * z;
  const edges = edgesOf([x, y, z]);
  yield* edges;
  const pairs = Math.ceil(total / 2);
  let step = Math.floor(pairs * (0.55 + 0.15 * random()));
  while (divisorOf(step, pairs) > 1) step++;
  let pair = Math.floor(random() * pairs);
  for (let i = 0; i < pairs; i++, pair = (pair + step) % pairs) {
    yield* [2 * pair, 2 * pair + 1].filter((index) => index < total && !edges.has(index));
  }
}

/**
 * The count of steps at which a dispatch's next workgroup is cut short, or none if that should not
 * begin. `left` dispatches, this one among them, have `budget` steps between them, and `sample` of
 * those if they cannot run whole. Of this one's `total` workgroups, some have `begun` and `run`.
 */
export function cutoffAfter(
  spent: number,
  { budget, sample, left }: Record<"budget" | "sample" | "left", number>,
  { total, begun, run }: Record<"total" | "begun" | "run", number>,
): number | undefined {
  const share = Math.max(Math.min(sample, budget) / left, LEAST_STEPS);
  const most = Math.max((left === 1 ? 1 : 0.75) * budget, share);
  const after = (steps: number): number => Math.max(steps, spent + LEAST_STEPS);
  // If the first workgroup is too long, it leaves some steps for the last.
  if (begun === 0 && total > 1) return after(0.6 * most);
  if (begun < 2) return after(most);
  // A dispatch that can finish may borrow, since it leaves the later ones nothing unknown.
  const allowed = spent * total < most * run ? most : share;
  return spent > allowed ? undefined : after(Math.min(2 * allowed, 1.1 * most));
}
