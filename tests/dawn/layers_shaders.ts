import { layers, quantisedCase } from "../../bench/layers/family.ts";
import { layerCase, ROW_NAMES } from "../kernels/layers/support.ts";
import { EVERY_PROFILE, type Validator } from "./validator.ts";

/** The shaders, by their paths under `kernels/`, that the null back end cannot compile in full. */
export const NEEDS_MATRICES = [/^layers\/wgsl\/(\w+_matrix|tensor)\.wgsl$/];

/** Compiles every shader of the layers, as part of shaders_test.ts. */
export function registerTests(validator: Validator) {
  validator.test("layers: each case's own launch", EVERY_PROFILE, () => {
    const long = ROW_NAMES.map((name) => layerCase(name, [2, 20_000], "f32"));
    const split = layerCase("attention", [1, 1, 20_000, 16], "f32");
    const small = layers.cases.filter(({ group }) => group === "small");
    const products = [[1, 515, 29], [4096, 64, 4096]].map((it) => layerCase("matmul", it, "f32"));
    for (const { variants } of [...small, ...long, split, ...products]) {
      for (const planner of Object.values(variants)) validator.plan(planner);
    }
  });

  validator.test("layers: each launch parameter", ["nvidia"], () => {
    const options = { transposeB: true };
    const cases = [
      ...ROW_NAMES.map((name) => layerCase(name, [64, 4096], "f16")),
      layerCase("matmul", [256, 256, 256], "f32", options),
      layerCase("matmul", [1, 4096, 64], "f16", options),
      quantisedCase([1, 4096, 64], "f16", "q8_0", { options }),
      layerCase("attention", [2, 64, 64, 64], "f32"),
    ];
    for (const { variants } of cases) validator.launches(variants.tuned);
  });
}
