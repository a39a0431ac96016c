import { hasBit, type LaneAnswer, span, traceOf } from "./words.ts";

const nestedLoops: LaneAnswer = ({ a, b, c }) => {
  const neighbours = span(0, 27).filter((cell) => {
    const offsets = [
      cell % 3 - a % 3,
      Math.floor(cell / 3) % 3 - b % 3,
      Math.floor(cell / 9) - c % 3,
    ];
    return Math.max(...offsets.map(Math.abs)) === 1;
  });
  return { visited: traceOf(...neighbours), counters: [2, 2, 2] };
};

const carriedValues: LaneAnswer = ({ a, b, c }) => {
  const [start, step] = [a % 16, 1 + b % 5];
  const previous = 20 - (20 - start) % step;
  const rotated = span(0, 3).map((place) => [a, b, c][(place + c % 7) % 3]);
  return { rotated, previous, current: previous + step };
};

const earlyReturns: LaneAnswer = ({ a, b, c }) => {
  const skipped = c % 5;
  const found = span(0, 12)
    .find((bit) => Math.floor(bit / 3) !== skipped && hasBit(a, bit) && hasBit(b, bit));
  const finishedRows = span(0, Math.floor((found ?? 12) / 3));
  return {
    found: found ?? 99,
    steps: traceOf(...finishedRows.map((row) => row === skipped ? row : row + 3)),
  };
};

/** One more than each of the first `count` indices at which `word` has no bit. */
function clearBits(word: number, count: number): number[] {
  return span(0, count).filter((bit) => !hasBit(word, bit)).map((bit) => bit + 1);
}

const switchInLoop: LaneAnswer = ({ a, b, c }) => {
  const steps = span(0, 6).flatMap((turn) => {
    const byClause = [[], [turn + 1], hasBit(b, turn) ? [50, 60, turn + 1] : [], [70, turn + 1]];
    return byClause[Math.floor(a / 4 ** turn) % 4];
  });
  return { steps: traceOf(...steps), single_body: traceOf(...clearBits(c, 4)) };
};

/** JavaScript's `&&` and `||` short-circuit as WGSL's do. */
const shortCircuits: LaneAnswer = ({ a, b, c }) => {
  const asking = (word: number, condition: (ask: (bit: number) => boolean) => boolean): number => {
    const asked: number[] = [];
    const answer = condition((bit) => asked.push(bit) > 0 && hasBit(word, bit));
    return 2 * traceOf(...asked) + Number(answer);
  };
  const lastAsked = span(1, 5).find((bit) => !hasBit(c, bit)) ?? 4;
  return {
    both: asking(a, (ask) => ask(1) && ask(2)),
    either: asking(a, (ask) => ask(1) || ask(2)),
    nested: asking(b, (ask) => (ask(1) || ask(2)) && !(ask(3) && ask(4))),
    eager: 2 * traceOf(1, 2, 3) + Number(hasBit(b, 1) && hasBit(b, 2) || hasBit(b, 3)),
    in_loop: traceOf(...span(1, lastAsked + 1)),
    in_else: traceOf(...hasBit(c, 1) ? [1, 8] : hasBit(c, 2) ? [1, 2, 9] : [1, 2]),
  };
};

/** The answers of the checks of loops and branches, by shader. */
export const CONTROL_FLOW: Readonly<Record<string, LaneAnswer>> = {
  "continuing": ({ a, b, c }) => ({
    steps: traceOf(...span(0, c % 8 + 1).map((turn) => 100 + turn + (hasBit(a, turn) ? 1 : b))),
    turns: c % 8 + 1,
  }),
  "break-if": ({ a, b, c }) => ({
    by_variable: a % 8 + 1,
    by_let: b % 8 + 2,
    after_continue: traceOf(...clearBits(c, 6)),
  }),
  "nested-loops": nestedLoops,
  "carried-values": carriedValues,
  "early-returns": earlyReturns,
  "switch-cases": ({ a, b, c }) => ({
    chosen: [0, 10, 200, b % 2 ? 0 : 3000, 40000, 10, 200, 200][a % 8],
    extreme: [-(2 ** 31), -1, 2 ** 31 - 1].indexOf(b | 0) + 1 || 4,
    single_body: a,
    selectors: traceOf(a % 8, c),
  }),
  "switch-in-loop": switchInLoop,
  "short-circuits": shortCircuits,
};
