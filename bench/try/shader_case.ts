import { type Gpu, InputError, numel, Plan } from "../../kernels/runtime/mod.ts";
import { rowMajorStrides } from "../../kernels/runtime/tensor/layout.ts";
import { type AnyCase, bytesMoved } from "../cases/case.ts";
import { Buffers } from "./binding/buffers.ts";
import { bytesIn } from "./binding/layouts.ts";
import { structOf } from "./binding/structs.ts";
import { gridOf, shaderOf } from "./binding/launch.ts";
import { type Automatic, PassSettings } from "./binding/settings.ts";
import type { BuiltPass } from "./build.ts";
import type { TryWork } from "./experiment.ts";
import type { ExpressionValue } from "../../wgsl/read/template/expression.ts";
import type { TryCase } from "./work/task.ts";

/** A user's variant at one size and one point of its sweep, ready to be bound to a case. */
export interface BuiltVariant extends Pick<TryWork, "flops" | "allowVariation" | "rtol" | "atol"> {
  gpu: Gpu;
  name: string;
  passes: readonly BuiltPass[];
  automatic: Automatic;
  seed: number;
}

/** What a pass's expressions see. A tensor also goes by the name of its variable. */
export function settingsFor(
  { entry, wires, set, point, used }: BuiltPass,
  { inputs, outputs, valueShapes }: TryCase,
  automatic: Automatic,
): PassSettings {
  const layouts = { ...inputs, ...outputs };
  const names = [
    ...wires.map(({ resource, input, output }) => [resource.name, output ?? input]),
    ...Object.keys(layouts).map((name) => [name, name]),
  ];
  const tensors = new Map<string, ExpressionValue>();
  for (const [name, tensor] of names) {
    if (!tensor) continue;
    const shape = valueShapes?.[tensor] ?? layouts[tensor].shape;
    const sizes = { numel: numel(shape), bytes: bytesIn(layouts[tensor]), rank: shape.length };
    tensors.set(name!, { shape, strides: rowMajorStrides(shape), ...sizes });
  }
  return new PassSettings(set, { automatic, tensors, point }, entry, used);
}

/**
 * A case with a user's variant as its only one. Throws an `UnsupportedError` if the
 * kernel cannot run at this size.
 */
export function shaderCase(built: BuiltVariant, declared: TryCase): AnyCase {
  const { gpu, passes } = built;
  const buffers = new Buffers(gpu, declared, built.seed);
  const settings = passes.map((pass) => settingsFor(pass, declared, built.automatic));
  const dispatches = passes.map(({ pass, entry, wires }, index) => {
    const bindings = buffers.bind(wires, settings[index], pass.scratch);
    const shader = shaderOf(gpu, pass.label, entry, settings[index]);
    return { shader, grid: gridOf(gpu, shader, settings[index], pass), bindings };
  }).map((dispatch) => ({ ...dispatch, bindings: buffers.inPlace(dispatch.bindings) }));
  const flops = built.flops === undefined
    ? declared.flops
    : settings[0].number("--flops", built.flops);
  if (flops! < 0) throw new InputError(`--flops must be 0 or more, but is ${flops}`);

  const { inputs, outputs, overwrites, scratch, holdsInputs } = buffers;
  // An operation's tensors are dense, so there a struct's padding is a gap in the answer.
  for (
    const { resource, output } of declared.isOperation ? [] : passes.flatMap(({ wires }) => wires)
  ) {
    const struct = output && structOf(resource.contents, outputs[output], built);
    const { answersAreBits } = declared;
    if (struct) outputs[output] = { ...outputs[output], struct: { ...struct, answersAreBits } };
  }
  const read = Object.entries(inputs).filter(([name]) => !Object.values(overwrites).includes(name));
  const kernel = dispatches.map(({ shader }) => shader.entryPoint).join(", ");
  const plan = (device: Gpu): Plan =>
    new Plan(device, {
      label: passes[0].pass.label,
      inputs: Object.fromEntries(read),
      outputs,
      build: () => ({ kernel, dispatches, scratch }),
    });
  return {
    ...declared,
    ...{ inputs, outputs, overwrites, flops },
    madeAt: Object.keys(inputs).every((name) => inputs[name] === declared.inputs[name])
      ? declared.madeAt
      : undefined,
    bytes: bytesMoved(declared),
    varies: built.allowVariation,
    adapts: false,
    hardCases: declared.hardCases?.map((hard) => ({ ...shaderCase(built, hard), tier: hard.tier })),
    fixedInputs: holdsInputs,
    variants: { [built.name]: plan },
  };
}
