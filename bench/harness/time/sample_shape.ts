import { sum } from "simple-statistics";
import { scramble } from "../../cases/random.ts";
import { type Clock, MOST_PASSES } from "./pass.ts";

/** A sample this long hides the cost of its pass, or on the host's clock, of its submit. */
const SAMPLE_NS = { gpu: 2e6, host: 20e6 } as const;

/** A sample also covers this many of the clock's steps, if that takes no longer than the limit. */
const STEPS_PER_SAMPLE = { gpu: 200, host: 50 } as const;
const LONGEST_SAMPLE_NS = 1e9;

/** Rounding both ends of a pass adds 1/√6 of a step. Passes are summed until this noise is left. */
const ROUNDING = 0.41;
const ROUNDING_NOISE = 0.005;

/** A pass is one submit, and a long one can reset the driver or freeze the screen. */
const LONGEST_PASS_NS = 50e6;

/** Encoding takes about as long as a short kernel runs, so only a coarse clock gets more. */
const MOST_LAUNCHES = { fine: 512, coarse: 4096 } as const;
const MOST_PASSES_PER_SAMPLE = 1000;

/** Each wait idles the GPU for up to 11 ms, so samples go in rounds of about this length. */
const ROUND_NS = 30e6;
const MOST_SAMPLES_PER_ROUND = 16;

/** How launches are grouped. */
export interface SampleShape {
  /** The launches in each pass of a sample. The passes' rounding errors average out. */
  passes: readonly number[];
  /** Their sum. */
  launches: number;
  /** The samples in a round. */
  samples: number;
}

function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

/** The grouping that lets this clock time launches of about `launchNs`. */
export function shapeFor(
  { kind, stepNs }: Pick<Clock, "kind" | "stepNs">,
  launchNs: number,
  mostLaunches: number,
  preparationNs: number,
): SampleShape {
  const resolvedNs = Math.min(STEPS_PER_SAMPLE[kind] * stepNs, LONGEST_SAMPLE_NS);
  const passNs = clamp(resolvedNs, SAMPLE_NS[kind], LONGEST_PASS_NS);
  const most = Math.min(
    mostLaunches,
    MOST_LAUNCHES[resolvedNs > SAMPLE_NS.gpu ? "coarse" : "fine"],
  );
  const launches = clamp(Math.ceil(passNs / launchNs), 1, most);
  const stepsPerPass = launches * launchNs / stepNs;
  const averaged = kind === "gpu" ? (ROUNDING / stepsPerPass / ROUNDING_NOISE) ** 2 : 0;
  const wanted = Math.max(resolvedNs / (launches * launchNs), averaged);
  const costNs = launches * launchNs + preparationNs;
  const affordable = Math.min(Math.ceil(LONGEST_SAMPLE_NS / costNs), MOST_PASSES_PER_SAMPLE);
  const passes = Math.max(Math.min(Math.ceil(wanted), affordable), 1);
  const fitting = Math.round(ROUND_NS / (passes * costNs));
  // Each pass may have a preparation, and the control kernel takes a few.
  const room = Math.floor((MOST_PASSES - 4) / 2 / passes);
  // Passes of one length could all start at the same point of a step, and all be rounded alike.
  const spread = Math.ceil(launches / 4) + Number(launches > 1);
  const lengths = Array.from(
    { length: passes },
    (_, at) => launches - (scramble(at) >>> 0) % spread,
  );
  const samples = clamp(fitting, 1, Math.min(MOST_SAMPLES_PER_ROUND, room));
  return { passes: lengths, launches: sum(lengths), samples };
}
