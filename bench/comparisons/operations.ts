import {
  type Comparison,
  COMPARISON_VARIANTS,
  COMPARISONS,
  planComparison,
} from "../../kernels/comparisons/plan_comparison.ts";
import { type DType, DTYPES, numel } from "../../kernels/runtime/mod.ts";
import { compare, type Values } from "../../references/comparisons.ts";
import type { HostTensor, RandomFill } from "../cases/case.ts";
import { ELEMENTWISE_SHAPES, type Operation } from "../cases/operation.ts";
import { elementStarter } from "../cases/starter/element_starter.ts";

const SIGNS = { eq: "==", ne: "!=", lt: "<", le: "<=", gt: ">", ge: ">=" };

/** Few distinct values, so that every comparison is often true and often false. */
export function comparisonInputs(dtype: DType): RandomFill {
  if (dtype === "bool") return { range: [0, 2], step: 1 };
  return { range: dtype.startsWith("u") ? [0, 4] : [-2, 2], step: 1 };
}

function exactValues(tensor: HostTensor): Values {
  return { shape: tensor.shape, values: tensor.dtype === "i64" ? tensor.data : tensor.values };
}

function comparisonOperation(name: Comparison): Operation {
  const code =
    `// a and b have the same shape here; broadcasting would index each by its own strides.
fn element(i: u32) -> bool {
  return load_a(i) ${SIGNS[name]} load_b(i);
}
`;
  return {
    family: "comparisons",
    name,
    inputs: ["a", "b"],
    outputs: ["y"],
    dtypes: DTYPES,
    variants: COMPARISON_VARIANTS,
    options: {},
    defaultShapes: ELEMENTWISE_SHAPES,
    starter(dtype, stored) {
      return elementStarter(this, dtype, { code }, stored);
    },
    // The planner validates the variant.
    plan: (gpu, { a, b, y }, _options, kernel) =>
      planComparison(gpu, { ...kernel as object, operation: name, a, b, y }),
    reference: ({ a, b }) => ({ y: compare(name, exactValues(a), exactValues(b)) }),
    problem(shape, dtype) {
      const operand = { dtype, shape, fill: comparisonInputs(dtype) };
      return {
        inputs: { a: operand, b: operand },
        outputs: { y: { dtype: "bool", shape } },
        flops: numel(shape),
      };
    },
  };
}

export const COMPARISON_OPERATIONS = Object.fromEntries(
  COMPARISONS.map((name) => [name, comparisonOperation(name)]),
) as Readonly<Record<Comparison, Operation>>;
