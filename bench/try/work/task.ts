import { type DType, type LayoutInit, numel } from "../../../kernels/runtime/mod.ts";
import type { AnyCase } from "../../cases/case.ts";
import type { Operation, Options } from "../../cases/operation.ts";
import type { Automatic } from "../binding/settings.ts";
import type { TensorOffer, Wire } from "../binding/wiring.ts";

/** The case that shaders are tried on. Its variant `tuned`, if it has one, is the library's. */
export interface TryCase extends AnyCase {
  /** The shape of each quantised input's values. `inputs` knows only its bytes. */
  valueShapes?: Readonly<Record<string, readonly number[]>>;
  /** Whether a built-in operation says what its tensors are. */
  isOperation?: boolean;
  /** Whether its answers are the bytes that a shader wrote. */
  answersAreBits?: boolean;
  /** Whether its inputs are those that its operation draws by default. */
  hasUsualInputs?: boolean;
  /** Cases that an author may have meant instead, by the words that say how to ask for them. */
  lookalikes?: Readonly<Record<string, () => TryCase>>;
}

/** What is known of a case before any shader is read. A template may depend on it. */
export interface TryTask {
  offer: TensorOffer;
  automatic: Automatic;
  /** Whether the user asked for this size, so that it may not be bypassed. */
  requested: boolean;
  /** Whether it is too large for a software renderer. */
  needsGpu?: boolean;
  /** The dtype that a shader's variables ask for, where shaders may differ in it. */
  dtypeOf?(wires: readonly Wire[]): DType | undefined;
  /** The shaders' variables settle the dtypes that nothing else gives. */
  caseFor(wires: readonly Wire[]): TryCase | Promise<TryCase>;
}

/** `numel`, the sizes, and the options in camel and snake case. A choice counts as its position. */
export function automaticValues(
  { inputs, outputs }: Record<"inputs" | "outputs", Readonly<Record<string, LayoutInit>>>,
  sizes: Readonly<Record<string, number>>,
  options: Options = {},
  operation?: Operation,
): Automatic {
  const named = Object.entries(options).flatMap(([name, value]) => {
    if (typeof value === "string") value = operation!.options[name].choices!.indexOf(value);
    const numeric = typeof value === "boolean" ? Number(value) : value;
    const snake = name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
    return [[name, numeric], [snake, numeric]] as const;
  });
  return new Map([
    ["numel", numel((outputs.y ?? Object.values(outputs)[0]).shape)],
    ...named,
    ...Object.entries({ ...operation?.sizes?.({ ...inputs, ...outputs }), ...sizes }),
  ]);
}
