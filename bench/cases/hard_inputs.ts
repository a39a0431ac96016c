/**
 * An operation's case again, on the inputs that real models produce and plain formulas get wrong.
 *
 * @module
 */

import {
  type DType,
  fromNumbers,
  type HostArray,
  isFloat,
  numel,
  sizeOf,
  toNumbers,
} from "../../kernels/runtime/mod.ts";
import { mapValues } from "../records.ts";
import type { Answers, AnyCase, HardCase, HostTensors, Input } from "./case.ts";
import {
  atLeast,
  type GivenTolerance,
  operationTolerance,
  withTolerance,
} from "./default_tolerances.ts";
import type { HardRows, RowKind } from "./hard_rows.ts";
import { drawInput, hostTensor, repeated } from "./host_inputs.ts";
import type { Operation } from "./operation.ts";
import { randomSource } from "./random.ts";
import { withRepeatedRows } from "./repeated_rows.ts";

/** What a user has said of their shader. */
interface Allowances extends GivenTolerance {
  /** The bounds of the inputs that have them. Hard values are clamped to these. */
  domains?: Readonly<Record<string, readonly [number, number]>>;
}

/** A kernel may lose this many times as much as the textbook's algorithm does. */
const MARGIN = 8;

/** One row is a smaller sample than a whole tensor, so its scale counts for more. */
const ROW_SLACK = 4;

/** Small cases take each kind of row several times, with outliers in other places. */
const MOST_CYCLES = 5;
const SMALL_FLOPS = 2 ** 24;

/** Elementwise inputs repeat after this prime number of values. */
const PERIOD = 1021;
const MOST_ELEMENTWISE_LAUNCHES = 16;

/** From `tanh` of a cube and `exp` in f16, through `exp` in f32, to a cube in f16. */
const MAGNITUDES = [12, 95, 1e4, 30, 300, 1e-6];

/** The next value of each dtype, which a comparison must tell from 12. */
const AFTER_TWELVE: Partial<Record<DType, number>> = {
  f16: 12 + 2 ** -7,
  bf16: 12 + 2 ** -4,
  f32: 12 + 2 ** -20,
  f64: 12 + 2 ** -49,
};

const LOWEST: Partial<Record<DType, number>> = { f16: -65504, bf16: -(2 - 2 ** -7) * 2 ** 127 };
const LOWEST_F32 = -(2 - 2 ** -23) * 2 ** 127;

function clamped(values: Float64Array, domain?: readonly [number, number]): Float64Array {
  return domain ? values.map((it) => Math.min(Math.max(it, domain[0]), domain[1])) : values;
}

function rootMeanSquare(values: Float64Array): number {
  return Math.sqrt(values.reduce((sum, value) => sum + value * value, 0) / values.length);
}

/** The values that each input takes in every pairing. */
function edgeValues(dtype: DType, tier: HardCase["tier"]): number[] {
  const subnormal = { f16: 1e-6, f64: 1e-320 }[dtype as string] ?? 1e-40;
  if (tier === "special") return [NaN, Infinity, -Infinity, subnormal, -subnormal, 0, 1];
  if (isFloat(dtype)) {
    const magnitudes = MAGNITUDES.filter((it) => it > subnormal);
    return [...magnitudes.flatMap((it) => [it, -it]), 0, -0, AFTER_TWELVE[dtype]!];
  }
  const bits = Math.min(8 * sizeOf(dtype), 53);
  const [half, middle] = [2 ** (bits - 1), 2 ** (4 * sizeOf(dtype))];
  return dtype.startsWith("u")
    ? [2 * half - 1, 0, half, half - 1, 2 * half - 2, 1, middle]
    : [half - 1, -half, -1, 0, half - 2, 1 - half, 1, middle];
}

/** The edge values in every pairing; then for floats, every scale. */
function elementValues(
  dtype: DType,
  tier: HardCase["tier"],
  position: number,
  next: () => number,
): Float64Array {
  const edges = edgeValues(dtype, tier);
  const { length } = edges;
  return Float64Array.from({ length: PERIOD }, (_, index) => {
    if (index < length ** 2 || tier === "special" || !isFloat(dtype)) {
      return edges[(index + position * Math.floor(index / length)) % length];
    }
    const size = index % 2 === 0 ? 2 ** (27 * next() - 14) : 2 ** -14 + 128 * next() ** 2;
    return next() < 0.5 ? -size : size;
  });
}

function onElements(declared: AnyCase, tier: HardCase["tier"], given: Allowances): HardCase[] {
  const names = Object.keys(declared.inputs);
  const { shape, dtype } = declared.inputs[names[0]];
  const count = numel(shape);
  const launches = Math.ceil(edgeValues(dtype, tier).length ** names.length / count);
  return Array.from({ length: Math.min(launches, MOST_ELEMENTWISE_LAUNCHES) }, (_, launch) => ({
    ...declared,
    tier,
    inputs: mapValues(declared.inputs, (input, name) => ({
      ...input,
      fill(seed: number): HostArray {
        const next = randomSource(seed, name);
        const values = elementValues(input.dtype, tier, names.indexOf(name), next);
        const own = clamped(values.subarray(launch * count), given.domains?.[name]);
        return repeated(fromNumbers(own, input.dtype), count);
      },
    })),
    async reference(inputs): Promise<Answers> {
      const distinct = mapValues(inputs, ({ dtype, data }) => {
        return hostTensor(dtype, [Math.min(data.length, PERIOD)], data.subarray(0, PERIOD));
      });
      const answers = await declared.reference!(distinct);
      return mapValues(answers, (values) => repeated(Float64Array.from(values), count));
    },
    excuse({ output, index, got, want }, inputs): string | true {
      const { dtype } = declared.outputs[output];
      // In x·gate(x), as GELU's 1 + tanh form has it, the gate's last few places count x times.
      const ofGate = Math.abs(inputs[names[0]].values[index]) * 2 ** (dtype === "f64" ? -50 : -21);
      const allowed = ofGate + (given.atol ?? 0) * Math.abs(want);
      if (isFloat(dtype) && Math.abs(got - want) <= allowed && allowed < Infinity) return true;
      return tier === "special" ? "NaN, infinite or subnormal inputs" : "extreme finite inputs";
    },
  }));
}

/**
 * The most that the textbook's algorithm loses on a row in f32. It may be exact by luck, so it also
 * runs with the values moved by one place, which no right algorithm can tell from its own rounding.
 */
function textbookError(
  textbook: NonNullable<HardRows["textbook"]>,
  row: Float64Array,
  inputs: HostTensors,
  options: AnyCase["options"] = {},
): number {
  const exact = textbook(row, (value) => value, inputs, options);
  const next = randomSource(1);
  // A mask is exact.
  const moved = (): Float64Array =>
    row.map((value) =>
      value <= LOWEST.bf16! ? value : Math.fround(value * (1 + (next() < 0.5 ? -1 : 1) * 2 ** -23))
    );
  const errors = [row, moved(), moved()].map((values) =>
    textbook(values, Math.fround, inputs, options)
      .reduce((most, value, at) => Math.max(most, Math.abs(value - exact[at])), 0)
  );
  return Math.max(...errors);
}

/** A case whose first input repeats one row of each of `kinds`. */
function onRows(
  { hardRows, rowInputs = [] }: Operation,
  declared: AnyCase,
  kinds: readonly RowKind[],
  given: Allowances,
): Omit<HardCase, "tier"> {
  const { rank, others = {}, sums, textbook } = hardRows!;
  const [[first, { dtype, shape }]] = Object.entries(declared.inputs);
  const length = numel(shape.slice(rank ? -rank : 1));
  const rows = numel(shape) / length;
  const whole = { ...declared, distinctRows: undefined };
  const base = rowInputs.length > 0 ? withRepeatedRows(whole, rowInputs, kinds.length) : whole;

  const inputs: Record<string, Input> = { ...base.inputs };
  inputs[first] = {
    ...inputs[first],
    fill(seed) {
      const values = new Float64Array(kinds.length * length);
      kinds.forEach(({ name, make }, row) => {
        const next = randomSource(seed, name + row);
        const noise = new Float64Array(length).map(() => 2 * next() - 1);
        const somewhere = Math.floor(next() * length);
        values.set(make({ noise, somewhere, lowest: LOWEST[dtype] ?? LOWEST_F32 }), row * length);
      });
      return repeated(fromNumbers(clamped(values, given.domains?.[first]), dtype), rows * length);
    },
  };
  for (const [name, change] of Object.entries(others)) {
    const input = inputs[name];
    const fill: Input["fill"] = (seed) => {
      const values = new Float64Array(toNumbers(drawInput(name, input, seed), input.dtype))
        .map((value, index) => change(value, index, input.shape));
      const domain = given.domains?.[name] ?? given.domains?.[first];
      return fromNumbers(clamped(values, domain), input.dtype);
    };
    inputs[name] = { ...input, fill };
  }

  // What judging a row needs is known once the reference has run.
  let facts: { name: string; error: number; norm: number }[];
  const allowed: Record<string, Float64Array> = {};
  return {
    ...withTolerance(base, ({ tolerance }) => ({ ...tolerance, scaled: 0 })),
    inputs,
    async reference(tensors, some): Promise<Answers> {
      const answers = await declared.reference!(tensors, some);
      facts = kinds.map(({ name }, at) => {
        const stored = tensors[first].data.subarray(at * length, (at + 1) * length);
        const row = new Float64Array(toNumbers(stored, dtype));
        const [low, high] = [Math.min, Math.max]
          .map((pick) => Number(row.reduce((a, b) => pick(a, b)).toPrecision(4)));
        return {
          name: `${name} (${low === high ? low : `${low} to ${high}`})`,
          error: textbook ? textbookError(textbook, row, tensors, declared.options) : 0,
          norm: rootMeanSquare(row) * Math.sqrt(length),
        };
      });
      for (const [name, output] of Object.entries(declared.outputs)) {
        const [all, size] = [new Float64Array(answers[name]), numel(output.shape) / rows];
        allowed[name] = new Float64Array(all.length / size).map((_, row) => {
          const own = all.subarray(row * size, (row + 1) * size);
          const { error, norm } = facts[row % kinds.length];
          // A row is unfair if f16 may not hold its answers, or if the textbook fails on it.
          if (output.dtype === "f16" && own.some((it) => Math.abs(it) > 2 ** 15)) return NaN;
          const scale = Math.max(rootMeanSquare(own), sums ? norm / 2 : 0);
          const share = ROW_SLACK * (output.tolerance?.scaled ?? 0) + (given.atol ?? 0);
          return share * scale + MARGIN * error;
        });
      }
      return answers;
    },
    excuse({ output, index, got, want }): string | true {
      const row = Math.floor(index / (numel(declared.outputs[output].shape) / rows));
      const most = allowed[output][row % allowed[output].length];
      return !Number.isFinite(most) || Math.abs(got - want) <= most ||
        facts[row % kinds.length].name;
    },
  };
}

/** An operation's case on hard inputs, with a user's tolerance where that is wider. */
export function hardCasesOf(
  operation: Operation,
  usual: AnyCase,
  given: Allowances = {},
): HardCase[] {
  const inputs = Object.values(usual.inputs);
  if (inputs.some(({ strides, offset, dtype }) => strides || offset || dtype === "bool")) return [];
  const declared = withTolerance(usual, (output) => atLeast(operationTolerance(output), given));
  delete declared.madeAt;
  const isBounded = Object.keys(given.domains ?? {}).length > 0;
  const areFloats = inputs.every(({ dtype }) => isFloat(dtype));
  const { axes, hardRows } = operation;
  if (!axes) {
    return [
      ...areFloats || !isBounded ? onElements(declared, "finite", given) : [],
      ...areFloats && !isBounded ? onElements(declared, "special", given) : [],
    ];
  }
  if (!hardRows || !isFloat(inputs[0].dtype)) return [];
  const rows = numel(inputs[0].shape.slice(0, hardRows.rank ? -hardRows.rank : 1));
  const cycles = (declared.flops ?? 0) <= SMALL_FLOPS ? MOST_CYCLES : 1;
  const onKinds = (tier: HardCase["tier"], kinds: readonly RowKind[] = []): HardCase[] => {
    // A case with few rows needs several launches to meet all the kinds.
    const length = Math.min(rows, cycles * kinds.length);
    return Array.from({ length: Math.ceil(kinds.length / rows) }, (_, launch) => {
      const some = Array.from({ length }, (_, row) => kinds[(launch * rows + row) % kinds.length]);
      return { ...onRows(operation, declared, some, given), tier };
    });
  };
  return [
    ...onKinds("finite", hardRows.kinds),
    ...isBounded ? [] : onKinds("masked", hardRows.masked),
    ...isBounded ? [] : onKinds("padding", hardRows.padding),
  ];
}
