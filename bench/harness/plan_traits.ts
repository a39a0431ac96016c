import { interfaceOf } from "../../wgsl/read/shader_interface.ts";
import type { MatrixTypes, Plan } from "../../kernels/runtime/mod.ts";

/** The kind of subgroup matrices that a plan's shaders multiply, if they do. */
export function matrixTypesOf({ program }: Plan): MatrixTypes | undefined {
  const code = program.dispatches.map(({ shader }) => shader.code).join("\n")
    .replace(/\/\/.*|\/\*[^]*?\*\//g, "");
  if (!/\bsubgroupMatrixMultiply/.test(code)) return undefined;
  if (/\b[iu]8\b/.test(code)) return "i8-i32";
  return /subgroup_matrix_result<\s*f16/.test(code) ? "f16-f16" : "f16-f32";
}

/** Whether a plan binds any of its inputs for writing, as many users' shaders do. */
export function canWriteInputs({ program, inputs }: Plan): boolean {
  return program.dispatches.some(({ shader, bindings }) =>
    interfaceOf(shader).variables.some(({ name, type }) => {
      const bound = bindings[name];
      return type === "storage" && "tensor" in bound && Object.hasOwn(inputs, bound.tensor);
    })
  );
}
