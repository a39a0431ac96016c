import { checkShader, compileCheck, type LaneFields } from "../../../kernels/probes/mod.ts";
import { type Gpu, KgaugeError } from "../../../kernels/runtime/mod.ts";
import { f32Value } from "../../../references/probes/bits.ts";
import { encode, SMALL_FLOATS } from "../../../references/probes/small_floats.ts";
import type { Results } from "../../results/results.ts";
import { several } from "./draws.ts";

/** Things that the device does where WGSL allows a choice. */
export type Behaviour = NonNullable<Results["behaviour"]>;

interface Observation {
  shader: string;
  /** The operands of the first lanes, which the others repeat. */
  lanes: readonly LaneFields[];
  /** Each gets the first lane's results, and all. */
  readings: Readonly<Record<string, (first: LaneFields, all: readonly LaneFields[]) => string>>;
}

const LANES = 128;

/** (1 + 2⁻¹²)² is 1 + 2⁻¹¹ + 2⁻²⁴, whose last term survives only if the product is not rounded. */
const SQUARED = [1 + 2 ** -12, -(1 + 2 ** -11)];

function fusion(result: unknown): string {
  return result === 2 ** -24 ? "fused" : "rounds the product first";
}

function flushing(result: unknown): string {
  return result === 0 ? "flushed to zero" : "kept";
}

/** The rounding mode, from what became of 1 + ¾ ULP and of 1 + ½ ULP. */
function narrowing([pastTie, tie]: readonly number[]): string {
  if (pastTie === 1) return "rounds toward zero or down";
  return tie === 1 ? "rounds to nearest even" : "rounds ties away from zero, or up";
}

const { f16, bf16 } = SMALL_FLOATS;
const SPECIALS = [Infinity, -Infinity, NaN];

/** `resultsOf` gives what became of each of `SPECIALS`. */
function keeping(resultsOf: (lane: number) => unknown[]): string {
  const kept = SPECIALS.every((value, lane) => resultsOf(lane).every((it) => Object.is(it, value)));
  return kept ? "kept" : "changed";
}

function widened(results: LaneFields): number {
  return f32Value(results.widened as number);
}

function laneOrder(size: number, all: readonly LaneFields[]): string {
  const isLinear = all.every(({ place }, local) => {
    const [first, member] = place as number[];
    return member === local % size && first === local - member;
  });
  return `${isLinear ? "" : "not "}the local index modulo the size`;
}

const OBSERVATIONS: readonly Observation[] = [{
  shader: "f32-behaviour",
  lanes: [{
    tiny: 2 ** -140,
    nan: NaN,
    zero: 0,
    plain: SQUARED,
    fused: SQUARED,
    large: 2 ** 30,
    one: 1,
  }],
  readings: {
    "f32 subnormals": (it) => flushing(it.doubled_tiny),
    "NaN != NaN": (it) => String(it.nan_differs === 1),
    "max(NaN, 0)": (it) => String(it.nan_max),
    "a * b + c": (it) => fusion(it.plain),
    "fma(a, b, c)": (it) => fusion(it.fused),
    "(a + b) - a": (it) => it.cancelled === 1 ? "reassociated to b" : "computed as written",
  },
}, {
  shader: "f16-behaviour",
  lanes: [{ fine: 1 + 2 ** -20, between: [1 + 3 * 2 ** -12, 1 + 2 ** -11], tiny: 2 ** -20 }],
  readings: {
    "f16 subnormals": (it) => flushing(it.doubled_tiny),
    "f16(x)": (it) => narrowing(it.narrowed as number[]),
    "f32(f16(x))": (it) => it.there_and_back === 1 + 2 ** -20 ? "does not narrow" : "narrows",
  },
}, {
  shader: "f16",
  lanes: SPECIALS.map((value) => ({
    code: encode(f16, value),
    as_single: value,
    as_half: value,
    single: 0,
    a: 1,
    b: 1,
    c: 1,
  })),
  readings: {
    "Inf and NaN to and from f16": (_, all) =>
      keeping((lane) => [all[lane].unpacked, all[lane].widened, all[lane].round_trip]),
  },
}, {
  shader: "bf16",
  lanes: [...SPECIALS, 2 ** -130, -0].map((value) => ({ code: encode(bf16, value), bits: 0 })),
  readings: {
    "Inf and NaN through bitcast": (_, all) => keeping((lane) => [widened(all[lane])]),
    "bf16 subnormals through bitcast": (_, all) => flushing(widened(all[SPECIALS.length])),
    "-0 through bitcast": (_, all) =>
      Object.is(widened(all[SPECIALS.length + 1]), -0) ? "kept" : "loses its sign",
  },
}, {
  shader: "wave-width",
  lanes: [{ one: 1 }],
  readings: {
    "subgroups": ({ size }, all) =>
      `${size} lanes, ${all.every(({ counted }) => counted === size) ? "full" : "not all full"}`,
    "lane order": ({ size }, all) => laneOrder(size as number, all),
  },
}];

async function observe(gpu: Gpu, { shader, lanes, readings }: Observation): Promise<Behaviour> {
  const entries = Object.entries(readings);
  try {
    const run = await compileCheck(gpu, checkShader(shader, LANES));
    const { results } = await run(several(LANES, (lane) => lanes[lane % lanes.length]));
    return entries.map(([name, read]) => ({ name, value: read(results[0], results) }));
  } catch (error) {
    if (!(error instanceof KgaugeError)) throw error;
    return entries.map(([name]) => ({ name, value: `not observed: ${error.message}` }));
  }
}

/** Observes what the device does. Nothing here can fail a self-test. */
export async function observeBehaviour(gpu: Gpu): Promise<Behaviour> {
  return (await Promise.all(OBSERVATIONS.map((it) => observe(gpu, it)))).flat();
}
