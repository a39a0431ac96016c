import type { Family } from "../cases/operation.ts";
import { attention } from "./attention.ts";
import { matmul } from "./matmul.ts";
import { ROW_OPERATIONS } from "./rows.ts";

/** What authors tune most. The library has no kernels for these: they are there for `try`. */
export const layers: Family = {
  name: "layers",
  operations: [matmul, ...ROW_OPERATIONS, attention],
  cases: [],
};
