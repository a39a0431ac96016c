import type { Dispatch } from "../../../../kernels/runtime/mod.ts";
import { reflect } from "../../../../wgsl/read/reflect.ts";
import { interfaceOf } from "../../../../wgsl/read/shader_interface.ts";
import { WgslError } from "../../../../wgsl/read/syntax/error.ts";
import type { Finding } from "../../../results/results.ts";

/** The largest z of the workgroup. Its x and y have the limit that their product has. */
function depthOf({ shader: { code, entryPoint, overrides } }: Dispatch): number {
  try {
    return reflect(code).entryPoint(entryPoint).workgroupSize(overrides)[2];
  } catch (error) {
    if (error instanceof WgslError) return 1;
    throw error;
  }
}

/** What a dispatch needs beyond the limits of a device that was requested with none. */
export function limitFindings(dispatch: Dispatch): Finding[] {
  const { shader, bindings } = dispatch;
  const { variables, workgroupSize, workgroupBytes } = interfaceOf(shader);
  const { uniform = [], storage = [] } = Object.groupBy(
    variables,
    ({ type }) => type === "uniform" ? type : "storage",
  );
  const largest = (some: typeof variables): number =>
    Math.max(
      ...some.map(({ name }) => bindings[name]).map((it) =>
        "size" in it ? it.size : "byteLength" in it ? it.byteLength : 0
      ),
    );
  const needs: [limit: string, needed: number, usual: number][] = [
    ["maxComputeInvocationsPerWorkgroup", workgroupSize, 256],
    ["maxComputeWorkgroupSizeZ", workgroupSize > 64 ? depthOf(dispatch) : 1, 64],
    ["maxComputeWorkgroupStorageSize", workgroupBytes, 16_384],
    ["maxStorageBuffersPerShaderStage", storage.length, 8],
    ["maxUniformBuffersPerShaderStage", uniform.length, 12],
    ["maxBindGroups", Math.max(...variables.map(({ group }) => group + 1)), 4],
    ["maxStorageBufferBindingSize", largest(storage), 128 * 2 ** 20],
    ["maxUniformBufferBindingSize", largest(uniform), 64 * 2 ** 10],
  ];
  return needs.filter(([, needed, usual]) => needed > usual).map(([limit, needed, usual]) => ({
    kind: "limits",
    severity: "warning",
    message: `it needs a ${limit} of ${needed}, and WebGPU's default is ${usual}`,
    file: shader.label,
  }));
}
