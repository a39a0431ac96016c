import {
  type Gpu,
  type Grid,
  InputError,
  type Shader,
  UnsupportedError,
} from "../../../kernels/runtime/mod.ts";
import { interfaceOf } from "../../../wgsl/read/shader_interface.ts";
import type { Setup } from "../experiment.ts";
import { reading, type Reflected } from "./entry.ts";
import { assertHolds } from "./fields.ts";
import type { PassSettings } from "./settings.ts";

/** An entry point with its overrides settled. */
export function shaderOf(
  gpu: Gpu,
  label: string,
  entry: Reflected,
  settings: PassSettings,
): Shader {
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
export function gridOf(gpu: Gpu, shader: Shader, settings: PassSettings, flags: Setup): Grid {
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
