// The built-in functions of subgroup matrices. The lanes meet, and the scheduler does the work.

import { fail } from "../../read/syntax/error.ts";
import type { Call } from "../../read/syntax/tree.ts";
import type { Scalar } from "../../read/values/operation.ts";
import {
  componentLeaf,
  componentSize,
  isSequence,
  type MatrixShape,
  scalarType,
  subgroupMatrixType,
  type Type,
} from "../../read/values/types.ts";
import { coerce, type Value } from "../../read/values/value.ts";
import { CLEAN, taintOf, union } from "./code.ts";
import { NOTHING, type Writers } from "./memory_builtins.ts";
import type { Site } from "./program.ts";
import { pointeeOf, type ValueOrPointer } from "./references.ts";

function shapeOf(type: Type | undefined): MatrixShape {
  return type?.kind === "scalar" && type.shape || fail("a subgroup matrix is needed");
}

function meet({ code, flow }: Writers, site: number, type: Type, operands: Scalar[]): Value {
  const taint = union(...operands.map(taintOf), type === NOTHING.type ? flow.control : CLEAN);
  code.emit(`I.operands=[${operands.map((it) => code.text(it))}];I.operandTaint=${taint};`);
  flow.meet(site);
  if (type === NOTHING.type) return NOTHING;
  return { type, scalars: [code.set(code.temporary(), "I.result", taint)] };
}

/** A load or a store. Its majorness is a template argument, or in the earlier form a `bool`. */
function transfer(
  writers: Writers,
  call: Call,
  [pointer, ...rest]: ValueOrPointer[],
): Value {
  const { code, references } = writers;
  const { name: text, template } = call.callee;
  const isStore = text === "subgroupMatrixStore";
  const array = pointeeOf(pointer);
  const stored = isStore ? rest.splice(1, 1) : [];
  const type = isStore ? stored[0]?.type : writers.type(template[0]);
  const [shape, order] = [shapeOf(type), template[isStore ? 0 : 1]];
  if (!isSequence(array.type) || rest.length !== (order ? 2 : 3)) {
    fail(`${text} has the wrong arguments`);
  }
  const isColumnMajor = order?.kind === "name"
    ? order.name === "col_major"
    : rest[1].scalars[0] === 1;
  const { stride } = array.type;
  references.view(array.root, isStore ? componentSize(shape) : stride);
  const variable = array.root as number;
  if (isStore) references.willWrite(variable);
  const site = code.unit.site(call, {
    variable,
    text,
    access: isStore ? "write" : "read",
    matrices: { shapes: [shape], isColumnMajor, stride },
  });
  const numbers = [rest[0], rest.at(-1)!].map((it) => references.position(it));
  code.requireKnown(union(...numbers.map(taintOf)));
  return meet(writers, site, isStore ? NOTHING.type : type, [
    code.unit.site(call, { text: code.unit.textOf(call.args[0]).replace(/^&\s*/, "") }),
    references.start(array),
    code.compute(references.length(array), CLEAN),
    ...numbers,
    ...stored.map(({ scalars }) => scalars[0]),
  ]);
}

/** Writes a call of a function whose name starts with `subgroupMatrix`. */
export function callMatrixFunction(
  writers: Writers,
  call: Call,
  args: ValueOrPointer[],
): Value {
  const { name: text, template } = call.callee;
  const action = text.slice("subgroupMatrix".length);
  if (action === "Load" || action === "Store") return transfer(writers, call, args);
  if (args.length !== (action === "MultiplyAccumulate" ? 3 : 2)) {
    fail(`${text} has the wrong arguments`);
  }
  const siteOf = (matrices: Site["matrices"]): number =>
    writers.code.unit.site(call, { text, matrices });
  const left = shapeOf(args[0].type);
  if (/^Scalar(Add|Subtract|Multiply)$/.test(action)) {
    const operands = [args[0], coerce(args[1], scalarType(componentLeaf(left)))];
    const site = siteOf({ shapes: [left] });
    return meet(writers, site, args[0].type, operands.map(({ scalars }) => scalars[0]));
  }
  if (!/^Multiply(Accumulate)?$/.test(action)) fail(`the function ${text} is not supported`);
  const right = shapeOf(args[1].type);
  const [{ rows }, { columns }] = [left, right];
  // The template argument is the result's type, or in the earlier form that of its components.
  const stated = args[2]?.type ?? writers.type(template[0]);
  const type = "shape" in stated
    ? stated
    : subgroupMatrixType("subgroup_matrix_result", { component: stated.name, rows, columns });
  const result = shapeOf(type);
  if (left.columns !== right.rows || result.rows !== rows || result.columns !== columns) {
    fail("the sizes of the operands do not match");
  }
  const site = siteOf({ shapes: [result, left, right] });
  return meet(writers, site, type, args.map(({ scalars }) => scalars[0]));
}
