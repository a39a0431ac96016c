import type { Comparison } from "../../kernels/comparisons/mod.ts";
import type { StarterElement } from "../cases/starter/element_starter.ts";

const SIGNS = { eq: "==", ne: "!=", lt: "<", le: "<=", gt: ">", ge: ">=" };

/** A comparison as a newcomer would write it. */
export function elementOf(comparison: Comparison): StarterElement {
  const code = [
    "// a and b have the same shape here; broadcasting would index each by its own strides.",
    "fn element(i: u32) -> bool {",
    `  return load_a(i) ${SIGNS[comparison]} load_b(i);`,
    "}\n",
  ].join("\n");
  return { code };
}
