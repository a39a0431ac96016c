import { caseOf } from "../../bench/cases/operation.ts";
import { MHC_OPERATIONS } from "../../bench/mhc/operations.ts";
import type { DType } from "../../kernels/mod.ts";
import { EVERY_PROFILE, type Validator } from "./validator.ts";

const STREAM_COUNTS = [1, 2, 3, 4, 5, 6, 7, 8];
const BATCHES = [1, 16, 128, 1024];

/** The shaders, by their paths under `kernels/`, that the null back end cannot compile. */
export const NEEDS_MATRICES = [/^mhc\/wgsl\/(projection_matrix|shared\/octets)\.wgsl$/];

/** Compiles every shader of mHC, as part of shaders_test.ts. */
export function registerTests(validator: Validator) {
  for (const operation of Object.values(MHC_OPERATIONS)) {
    const planners = (shape: number[], dtype: DType, offset = 0) =>
      (operation === MHC_OPERATIONS.gemm ? [{ epilogue: "none" }, { epilogue: "sigmoid" }] : [{}])
        .flatMap((options) => {
          const { inputs } = caseOf(operation, shape, dtype);
          const shifted = Object.entries(inputs).map(([name, it]) => [name, { ...it, offset }]);
          const changes = { options, inputs: Object.fromEntries(shifted) };
          const { matrix: _, ...variants } =
            caseOf(operation, shape, dtype, changes as object).variants;
          return Object.values(variants);
        });

    validator.test(`${operation.name}: each size's own launch`, EVERY_PROFILE, () => {
      for (const dtype of operation.dtypes) {
        for (const streams of STREAM_COUNTS) {
          // Whole tiles, whole quads, and neither. Every batch meets each at n = 4.
          [1024, 132, 33].forEach((width, turn) => {
            const inPlace = operation === MHC_OPERATIONS.post;
            const batches = streams === 4 ? BATCHES : [BATCHES[(streams + turn) % BATCHES.length]];
            for (const tokens of batches) {
              for (const planner of planners([inPlace ? 2 : tokens, streams, width], dtype)) {
                validator.plan(planner, { inPlace });
              }
            }
          });
        }
        for (const planner of planners([16, 4, 128], dtype, 1)) validator.plan(planner);
      }
    });

    validator.test(`${operation.name}: each launch parameter`, EVERY_PROFILE, () => {
      for (const planner of planners([1024, 4, 1024], "bf16")) validator.launches(planner);
      for (const planner of planners([16, 3, 33], "f32")) validator.launches(planner);
    });
  }
}
