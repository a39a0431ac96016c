import { multipliedMatrices } from "../../wgsl/read/matrix_types.ts";
import { interfaceOf } from "../../wgsl/read/shader_interface.ts";
import type { MatrixTypes, Plan } from "../../kernels/runtime/mod.ts";

/** The kind of subgroup matrices that a plan's shaders multiply, if they do. */
export function matrixTypesOf({ program }: Plan): MatrixTypes | undefined {
  const types = program.dispatches.map(({ shader }) => multipliedMatrices(shader.code)).find(
    Boolean,
  );
  if (!types) return undefined;
  return types.left.endsWith("8") ? "i8-i32" : types.result === "f16" ? "f16-f16" : "f16-f32";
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
