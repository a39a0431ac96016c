// Binds a built shader to a case: its buffers, overrides and grid.

import {
  type Gpu,
  type Grid,
  InputError,
  numel,
  Plan,
  rowMajorStrides,
  type Shader,
  ShaderError,
  UnsupportedError,
} from "../../kernels/runtime/mod.ts";
import { interfaceOf } from "../../wgsl/read/shader_interface.ts";
import type { ExpressionValue } from "../../wgsl/read/template/expression.ts";
import { CompileError } from "../../wgsl/read/template/source.ts";
import { type AnyCase, bytesMoved } from "../cases/case.ts";
import { Buffers } from "./binding/buffers.ts";
import { reading } from "./binding/entry.ts";
import { assertHolds } from "./binding/fields.ts";
import { bytesIn } from "./binding/layouts.ts";
import { PassSettings } from "./binding/settings.ts";
import { structOf } from "./binding/structs.ts";
import type { BuiltPass, BuiltVariant } from "./build.ts";
import type { Setup } from "./experiment.ts";
import type { TryCase } from "./work/task.ts";

/** What a pass's expressions see. A tensor also goes by the name of its variable. */
function settingsFor(built: BuiltPass, { inputs, outputs, valueShapes }: TryCase): PassSettings {
  const layouts = { ...inputs, ...outputs };
  const names = [
    ...built.wires.map(({ resource, input, output }) => [resource.name, output ?? input]),
    ...Object.keys(layouts).map((name) => [name, name]),
  ];
  const tensors = new Map<string, ExpressionValue>();
  for (const [name, tensor] of names) {
    if (!tensor) continue;
    const shape = valueShapes?.[tensor] ?? layouts[tensor].shape;
    const sizes = { numel: numel(shape), bytes: bytesIn(layouts[tensor]), rank: shape.length };
    tensors.set(name!, { shape, strides: rowMajorStrides(shape), ...sizes });
  }
  return new PassSettings(built, tensors);
}

/** An entry point with its overrides settled. */
function shaderOf(gpu: Gpu, { pass: { label }, entry }: BuiltPass, settings: PassSettings): Shader {
  const { source, point } = entry;
  const overrides: Record<string, number> = {};
  for (const { name, key, type, hasDefault } of point.overrides) {
    const value = settings.override(name);
    if (value !== undefined) {
      assertHolds(name, type, value);
      overrides[key] = value;
    } else if (!hasDefault) {
      throw new InputError(`the override ${name} has no default; give it with --set ${name}=EXPR`);
    }
  }
  const sizes = reading(source, () => point.workgroupSize(overrides));
  // WebGPU does not check sizes that come from overrides; plans check only their product.
  const { maxComputeWorkgroupSizeY, maxComputeWorkgroupSizeZ } = gpu.device.limits;
  if (sizes[1] > maxComputeWorkgroupSizeY! || sizes[2] > maxComputeWorkgroupSizeZ!) {
    throw new UnsupportedError(`a workgroup of ${sizes.join("×")} is past this device's limits`);
  }
  return { label, code: source.code, entryPoint: point.name, overrides };
}

/** `--workgroups`, or else an invocation for each `--per-thread` elements. */
function gridOf(gpu: Gpu, shader: Shader, settings: PassSettings, flags: Setup): Grid {
  const perThread = settings.number("--per-thread", flags.perThread ?? "1");
  if (perThread <= 0) throw new InputError(`--per-thread must be above 0, but is ${perThread}`);
  const counts = flags.workgroups === undefined
    ? [settings.automatic("numel")![0] / (perThread * interfaceOf(shader).workgroupSize)]
    : settings.evaluate("--workgroups", flags.workgroups);
  if (counts.length > 3 || counts.some((count) => count <= 0)) {
    throw new InputError(`--workgroups needs one to three counts above 0, but has ${counts}`);
  }
  const [x, y = 1, z = 1] = counts.map(Math.ceil);
  const most = gpu.limits.workgroupsPerDimension;
  if (Math.max(x, y, z) <= most) return [x, y, z];
  throw new UnsupportedError(
    `the launch needs ${Math.max(x, y, z)} workgroups in one dimension, past the limit of ` +
      `${most}. Use a smaller --shape or a larger workgroup; or have the shader take several ` +
      `elements (--per-thread) or index a second dimension (--workgroups X,Y)`,
  );
}

/**
 * A case with a user's variant as its only one. Throws an `UnsupportedError` if the
 * kernel cannot run at this size.
 */
export function shaderCase(built: BuiltVariant, declared: TryCase): AnyCase {
  const { passes, trial: { gpu, seed, experiment } } = built;
  const buffers = new Buffers(gpu, declared, seed);
  const dispatches = passes.map((each) => {
    const settings = settingsFor(each, declared);
    const bindings = buffers.bind(each.wires, settings, each.pass.scratch);
    const shader = shaderOf(gpu, each, settings);
    return { shader, grid: gridOf(gpu, shader, settings, each.pass), bindings };
  }).map((dispatch) => ({ ...dispatch, bindings: buffers.inPlace(dispatch.bindings) }));

  const { inputs, outputs, overwrites, scratch, holdsInputs } = buffers;
  const { isOperation, answersAreBits } = declared;
  for (const { resource, output } of passes.flatMap(({ wires }) => wires)) {
    // An operation's tensors are dense, so there a struct's padding is a gap in the answer.
    if (!output || isOperation) continue;
    const struct = structOf(resource.contents, outputs[output], experiment);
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
    ...{ inputs, outputs, overwrites },
    madeAt: Object.keys(inputs).every((name) => inputs[name] === declared.inputs[name])
      ? declared.madeAt
      : undefined,
    bytes: bytesMoved(declared),
    varies: experiment.allowVariation,
    adapts: false,
    hardCases: declared.hardCases?.map((hard) => ({ ...shaderCase(built, hard), tier: hard.tier })),
    fixedInputs: holdsInputs,
    variants: { [built.name]: plan },
  };
}

/** As `shaderCase`, with the pipelines made: some faults show only then. */
export async function linkedCase(built: BuiltVariant, tried: TryCase): Promise<AnyCase> {
  const declared = shaderCase(built, tried);
  using plan = declared.variants[built.name](built.trial.gpu);
  await plan.ready().catch((error) => {
    if (!(error instanceof ShaderError)) throw error;
    const [, file, problem] = /compiling (.*?): (.*)/s.exec(error.message) ?? [];
    throw new CompileError(file ?? plan.label, problem ?? error.message);
  });
  return declared;
}

/** As `linkedCase`, with its `--flops`. There is none if `where` rules the point out. */
export async function caseToRun(
  built: BuiltVariant,
  tried: TryCase,
  where: readonly string[],
): Promise<AnyCase | undefined> {
  const settings = settingsFor(built.passes[0], tried);
  if (!where.every((it) => settings.evaluate("--where", it).every(Boolean))) return undefined;
  const counted = built.trial.experiment.flops;
  const flops = counted === undefined ? tried.flops : settings.number("--flops", counted);
  if (flops! < 0) throw new InputError(`--flops must be 0 or more, but is ${flops}`);
  return await linkedCase(built, { ...tried, flops });
}
