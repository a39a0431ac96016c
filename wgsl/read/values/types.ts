import { fail } from "../syntax/error.ts";

/** The scalar types. The 64-bit ones are naga's. */
export type ScalarName = "bool" | "i32" | "u32" | "f32" | "f16" | "i64" | "u64" | "f64";

/** What has no parts: a scalar, a literal that has not met a type yet, or a subgroup matrix. */
export type Leaf = ScalarName | "abstract-int" | "abstract-float" | "subgroup-matrix";

/** What a subgroup matrix holds. */
export interface MatrixShape {
  /** A scalar type, or `i8` or `u8`. */
  component: string;
  columns: number;
  rows: number;
}

/** A type as it lies in memory. An atomic is its scalar, and a matrix an array of columns. */
export type TypeLayout<Scalar = ScalarName> =
  & {
    /** Its spelling in WGSL. */
    name: string;
    /** In bytes. An array of no fixed length has the size of one element. */
    size: number;
    align: number;
    /** How many scalars it holds. */
    width: number;
  }
  & (
    | { kind: "scalar"; scalar: Scalar; shape?: MatrixShape }
    | {
      kind: "vector" | "array";
      element: TypeLayout<Scalar>;
      stride: number;
      count?: number;
      isMatrix?: boolean;
    }
    | { kind: "struct"; members: TypePart<Scalar>[] }
    | { kind: "opaque"; template: readonly string[] }
  );

/** A struct's member, or an element. `first` counts the scalars before it. */
export interface TypePart<Scalar = Leaf> {
  name: string;
  type: TypeLayout<Scalar>;
  offset: number;
  first: number;
}

export type Type = TypeLayout<Leaf>;
export type Sequence = Extract<Type, { element: unknown }>;

/** The most scalars in one value. Shared memory may hold more, if it is used a part at a time. */
export const MOST_SCALARS = 65536;

const SIZES: Readonly<Record<Leaf, number>> = {
  ...{ bool: 4, i32: 4, u32: 4, f32: 4, f16: 2, i64: 8, u64: 8, f64: 8 },
  ...{ "abstract-int": 8, "abstract-float": 8, "subgroup-matrix": 4 },
};

export const isFloat = (leaf: Leaf): boolean => leaf[0] === "f" || leaf === "abstract-float";
export const isInteger = (leaf: Leaf): boolean =>
  leaf[0] === "i" || leaf[0] === "u" || leaf === "abstract-int";
export const isAbstract = (leaf: Leaf): boolean => leaf[0] === "a";
/** Whether its values are bigints. */
export const isBig = (leaf: Leaf): boolean => isInteger(leaf) && SIZES[leaf] === 8;
export const sizeOf = (leaf: Leaf): number => SIZES[leaf];
export const isScalarName = (name: string): name is ScalarName => Object.hasOwn(SIZES, name);
export const roundUp = (value: number, step: number): number => Math.ceil(value / step) * step;

export function scalarType(scalar: Leaf): Type {
  const size = SIZES[scalar];
  return { kind: "scalar", scalar, name: scalar, size, align: size, width: 1 };
}

/** A vector, or for a count of 1 the scalar. */
export function vectorType(leaf: Leaf, count: number): Type {
  const element = scalarType(leaf);
  if (count === 1) return element;
  const stride = element.size;
  const [name, align] = [`vec${count}<${leaf}>`, stride * (count === 3 ? 4 : count)];
  const size = stride * count;
  return { kind: "vector", name, element, count, stride, size, align, width: count };
}

export function arrayType(element: Type, count?: number): Sequence {
  const { align } = element;
  const stride = roundUp(element.size, align);
  const name = `array<${element.name}${count === undefined ? "" : `, ${count}`}>`;
  const [size, width] = [stride * (count ?? 1), element.width * (count ?? Infinity)];
  return { kind: "array", name, element, count, stride, size, align, width };
}

export function matrixType(leaf: Leaf, columns: number, rows: number): Type {
  const name = `mat${columns}x${rows}<${leaf}>`;
  return { ...arrayType(vectorType(leaf, rows), columns), name, isMatrix: true };
}

export function structType(
  name: string,
  fields: readonly { name: string; type: Type; align?: number; size?: number }[],
): Type {
  let [end, align, width] = [0, 1, 0];
  const members = fields.map(({ name, type, ...stated }) => {
    const offset = roundUp(end, stated.align ?? type.align);
    end = offset + (stated.size ?? type.size);
    align = Math.max(align, stated.align ?? type.align);
    width += type.width;
    return { name, type, offset, first: width - type.width };
  });
  return { kind: "struct", name, members, size: roundUp(end, align), align, width };
}

export function subgroupMatrixType(family: string, shape: MatrixShape): Type {
  const name = `${family}<${shape.component}, ${shape.columns}, ${shape.rows}>`;
  return { kind: "scalar", scalar: "subgroup-matrix", shape, name, size: 4, align: 4, width: 1 };
}

/** The type in which a shader computes with a subgroup matrix's components. */
export function componentLeaf({ component }: MatrixShape): Leaf {
  return component.replace(/8$/, "32") as Leaf;
}

/** The bytes of one of its components. */
export function componentSize({ component }: MatrixShape): number {
  return Number(component.slice(1)) / 8;
}

/** `buffer` or `buffer<size>`, which is laid out as words. */
export function bufferType(size?: number): Type {
  const words = arrayType(scalarType("u32"), size && Math.ceil(size / 4));
  return { ...words, name: size ? `buffer<${size}>` : "buffer", size: size ?? 4 };
}

/** A pointer, a texture or the like, which has no bytes to lay out. */
export function opaqueType(family: string, template: readonly string[] = []): Type {
  const name = template.length > 0 ? `${family}<${template.join(", ")}>` : family;
  return { kind: "opaque", name, template, size: 0, align: 1, width: 0 };
}

export function isSequence(type: Type): type is Sequence {
  return type.kind === "vector" || type.kind === "array";
}

export function isMatrix(type: Type): type is Sequence & { isMatrix: true; count: number } {
  return type.kind === "array" && type.isMatrix === true;
}

/** The array of no fixed length that a type is or ends with, if any. */
export function trailingArray<Scalar>(
  type: TypeLayout<Scalar>,
): { offset: number; stride: number; element: TypeLayout<Scalar> } | undefined {
  const { type: last, offset } = type.kind === "struct"
    ? type.members.at(-1)!
    : { type, offset: 0 };
  return last.kind === "array" && !last.count ? { ...last, offset } : undefined;
}

/** The scalar type of a scalar, a vector, a matrix or an array of those. */
export function leafOf(type: Type): Leaf {
  if (type.kind === "scalar") return type.scalar;
  return isSequence(type) ? leafOf(type.element) : fail(`a number is needed, not ${type.name}`);
}

/** The same shape with other scalars. A user's struct, which is never abstract, stays as it is. */
export function mapLeaves(type: Type, change: (leaf: Leaf) => Leaf): Type {
  if (type.kind === "scalar") return type.shape ? type : scalarType(change(type.scalar));
  if (type.kind === "vector") return vectorType(change(leafOf(type)), type.width);
  if (isMatrix(type)) return matrixType(change(leafOf(type)), type.count, type.element.width);
  if (type.kind === "array") return arrayType(mapLeaves(type.element, change), type.count);
  if (type.kind !== "struct" || !type.name.startsWith("__")) return type;
  const members = type.members.map((it) => ({ ...it, type: mapLeaves(it.type, change) }));
  return structType(type.name.replace(/<.*/, `<${members[0].type.name}>`), members);
}

/** Each scalar of a value of this type, with its offset in bytes. */
export function cellsOf(type: Type): { leaf: Leaf; offset: number }[] {
  if (type.width > MOST_SCALARS) {
    fail(`a whole ${type.name} is used as one value, and the limit is ${MOST_SCALARS} numbers`);
  }
  const cells: { leaf: Leaf; offset: number }[] = [];
  const visit = (part: Type, offset: number): void => {
    if (part.kind === "scalar") cells.push({ leaf: part.scalar, offset });
    else if (part.kind === "opaque") fail(`${part.name} is not supported`);
    else for (const it of partsOf(part)) visit(it.type, offset + it.offset);
  };
  visit(type, 0);
  return cells;
}

/** The members of a struct, or the elements of a vector, a matrix or an array. */
export function partsOf(type: Type): TypePart[] {
  if (!isSequence(type)) return type.kind === "struct" ? type.members : [];
  return Array.from({ length: type.count ?? 0 }, (_, i) => {
    return { name: "", type: type.element, offset: i * type.stride, first: i * type.element.width };
  });
}

export function memberOf(type: Type, name: string): TypePart {
  const member = type.kind === "struct" && type.members.find((it) => it.name === name);
  return member || fail(`${type.name} has no member ${name}`);
}

/** The components that a swizzle such as `zyx` picks from a vector. */
export function swizzleOf(type: Type, letters: string): number[] {
  const picks = [...letters].map((letter) => "xyzwrgba".indexOf(letter) % 4);
  const isValid = picks.length <= 4 && picks.every((pick) => pick >= 0 && pick < type.width);
  return isValid ? picks : fail(`${type.name} has no member ${letters}`);
}
