import { fromNumbers, numel, toNumbers } from "../../kernels/runtime/mod.ts";
import type { AnyCase, Input } from "./case.ts";
import { InputMaker } from "./host_inputs.ts";
import type { Operation } from "./operation.ts";
import { randomSource } from "./random.ts";
import { DEFAULT_TOLERANCES, operationTolerance, withTolerance } from "./default_tolerances.ts";

/** Ways to make a row of the first input hard for a plain formula, by what a miss is called. */
export type HardRows = Readonly<Record<string, (value: number) => number>>;

/** An operation whose output has a row for each row of its first input. */
export interface RowOperation extends Operation {
  hardRows?: HardRows;
}

/** Hard rows look for overflow and a misplaced epsilon, and large values cost some accuracy. */
const HARD_ROWS_SLACK = 10;

const SPECIAL = [NaN, Infinity, -Infinity, 0, -0]
  .concat([12, 30, 95, 1e4, 3e38, 1e-6, 1e-40].flatMap((size) => [size, -size]));

/** The special values in every pairing, then every scale. `position` is the input's among them. */
function extremeInput(name: string, input: Input, position: number): Input {
  const { length } = SPECIAL;
  const fill: Input["fill"] = (seed) => {
    const next = randomSource(seed, name);
    const values = Float64Array.from({ length: numel(input.shape) }, (_, index) => {
      if (index < length ** 2) {
        return SPECIAL[(index + position * Math.floor(index / length)) % length];
      }
      const size = index % 2 === 0 ? 2 ** (60 * next() - 50) : 16 * next();
      return next() < 0.5 ? -size : size;
    });
    return fromNumbers(values, input.dtype);
  };
  return { ...input, fill };
}

/**
 * Sets apart a miss whose inputs are not finite, and the tails: an input outside the ordinary range
 * or too small for a GPU, or an error that the ordinary absolute tolerance would allow.
 */
function excuseFor({ dtype: inputDType, inputs, outputs }: AnyCase): AnyCase["excuse"] {
  // GPUs may flush anything smaller.
  const smallestNormal = 2 ** (inputDType === "f16" ? -14 : -126);
  const [{ fill }] = Object.values(inputs);
  const [low, high] = typeof fill === "object" ? fill.range : [-1, 1];
  return ({ output, index, got, want }, tensors) => {
    const operands = Object.keys(inputs).map((name) => tensors[name].values[index]);
    if (!operands.every(Number.isFinite)) return "non-finite inputs";
    const { dtype, tolerance } = outputs[output];
    const slack = DEFAULT_TOLERANCES[dtype]?.most;
    // An exact output, such as a comparison's, has no tails but the subnormals.
    const isTail = operands.some((value) => value !== 0 && Math.abs(value) < smallestNormal) ||
      slack && (operands.some((value) => value < low || value > high) ||
          Math.abs(got - want) <= slack + (tolerance?.rtol ?? 0) * Math.abs(want));
    return isTail ? "tails" : undefined;
  };
}

function onExtremeElements(declared: AnyCase): AnyCase {
  // With the library's own tiny absolute tolerance, errors count relatively even in the tails.
  const relative = withTolerance(declared, (output) => ({
    ...output.tolerance,
    rtol: operationTolerance(output).rtol,
  }));
  const inputs = Object.entries(declared.inputs)
    .map(([name, input], position) => [name, extremeInput(name, input, position)]);
  return { ...relative, inputs: Object.fromEntries(inputs), excuse: excuseFor(relative) };
}

/** The rows take turns at each way of being hard. */
function onHardRows(declared: AnyCase, hardRows: HardRows): AnyCase {
  const [[name, input]] = Object.entries(declared.inputs);
  const ways = Object.entries(hardRows);
  const wayAt = (index: number): typeof ways[number] =>
    ways[Math.floor(index / input.shape.at(-1)!) % ways.length];
  const fill: Input["fill"] = (seed) => {
    const usual = new InputMaker(seed).buffersOf({ inputs: { [name]: input } })[name];
    const hard = Float64Array.from(toNumbers(usual, input.dtype), (it, at) => wayAt(at)[1](it));
    return fromNumbers(hard, input.dtype);
  };
  return {
    ...withTolerance(declared, ({ tolerance }) => ({
      ...tolerance,
      scaled: tolerance!.scaled! * HARD_ROWS_SLACK,
    })),
    inputs: { ...declared.inputs, [name]: { ...input, fill } },
    excuse: ({ index }) => wayAt(index)[0],
  };
}

/** A case on the inputs that plain formulas get wrong, if its operation has such. */
export function extremesOf(
  { axes, hardRows }: RowOperation,
  declared: AnyCase,
): AnyCase | undefined {
  const usual = { ...declared, madeAt: undefined };
  return axes ? hardRows && onHardRows(usual, hardRows) : onExtremeElements(usual);
}
