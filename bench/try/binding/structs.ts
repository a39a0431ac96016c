import { type DType, isFloat, roundUp, sizeOf } from "../../../kernels/runtime/mod.ts";
import { trailingArray, type TypeLayout } from "../../../wgsl/read/values/types.ts";
import type { Output, StructLayout } from "../../cases/case.ts";
import { type GivenTolerance, toleranceOf, withGiven } from "../../cases/default_tolerances.ts";
import { bytesIn } from "./layouts.ts";

/** What a variable holds one or more of, inside any arrays and any structs that only wrap them. */
function elementOf(type: TypeLayout): TypeLayout {
  const tail = trailingArray(type);
  if (tail) return elementOf(tail.element);
  if (type.kind === "array") return elementOf(type.element);
  const isWrapper = type.kind === "struct" && type.members.length === 1 &&
    type.members[0].type.kind === "array";
  return isWrapper ? elementOf(type.members[0].type) : type;
}

/** The members that hold numbers, at any depth, with the byte offset of each number. */
function fieldsOf(type: TypeLayout, suffix: string, offsets: number[]): StructLayout["fields"] {
  if (type.kind === "opaque") return [];
  if (type.kind === "scalar") return [{ suffix, dtype: type.scalar as DType, offsets }];
  if (type.kind === "struct") {
    return type.members.flatMap(({ name, type, offset }) =>
      fieldsOf(type, `${suffix}.${name}`, offsets.map((start) => start + offset))
    );
  }
  const { element, count = 0, stride } = type;
  const each = (start: number): number[] =>
    Array.from({ length: count }, (_, at) => start + at * stride);
  return fieldsOf(element, suffix, offsets.flatMap(each));
}

/** Whether a variable's elements hold numbers of several types. */
export function mixesTypes(contents: TypeLayout): boolean {
  return new Set(fieldsOf(elementOf(contents), "", [0]).map(({ dtype }) => dtype)).size > 1;
}

/** How an output lies in a variable whose elements mix types or have padding, if they do. */
export function structOf(
  contents: TypeLayout,
  output: Output,
  given: GivenTolerance,
): StructLayout | undefined {
  const element = elementOf(contents);
  const [fields, stride] = [fieldsOf(element, "", [0]), roundUp(element.size, element.align)];
  const used = fields.reduce((sum, { dtype, offsets }) => sum + sizeOf(dtype) * offsets.length, 0);
  // A tensor such as f32[N,3] leaves no room for padding, so a gap in it is a fault.
  const rowBytes = output.shape.at(-1)! * sizeOf(output.dtype);
  const leavesRoom = rowBytes === stride || element.kind === "struct" && rowBytes % stride === 0;
  if (!mixesTypes(contents) && !(used < stride && leavesRoom) || bytesIn(output) % stride !== 0) {
    return undefined;
  }
  const toleranceFor = (dtype: DType): Output["tolerance"] => {
    if (!isFloat(dtype)) return {};
    return dtype === output.dtype ? output.tolerance : withGiven(toleranceOf(dtype), given);
  };
  return { stride, fields: fields.map((it) => ({ ...it, tolerance: toleranceFor(it.dtype) })) };
}
