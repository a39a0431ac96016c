// Turns a check's operands into bytes, and bytes into its results.

import { reflect } from "../../../wgsl/read/reflect.ts";
import {
  isSequence,
  leafOf,
  scalarType,
  type Sequence,
  structType,
  type Type,
} from "../../../wgsl/read/values/types.ts";
import { InputError } from "../../runtime/mod.ts";

/** A scalar. 64-bit integers are bigints. */
export type FieldValue = number | bigint;

/** A struct's fields by name. Vectors and arrays are lists. */
export type LaneFields = Record<string, FieldValue | readonly FieldValue[]>;

/** A struct of scalars, and of vectors and arrays of them. */
export type RecordType = Extract<Type, { kind: "struct" }>;

/** What a check's shader reads and writes. */
export interface CheckLayout {
  /** The lanes in a workgroup. */
  blockSize: number;
  operands: RecordType;
  results: RecordType;
  /** One of the cells that lanes share, if they share any. Its one field is `cells`. */
  cell?: RecordType;
}

const ARRAYS: Readonly<Record<string, new (buffer: ArrayBuffer) => Record<number, FieldValue>>> = {
  f16: Float16Array,
  f32: Float32Array,
  f64: Float64Array,
  i32: Int32Array,
  u32: Uint32Array,
  i64: BigInt64Array,
  u64: BigUint64Array,
};

/** A texture's cells are its texels, and those of an array of structs are its words. */
function cellOf(cells: Type): RecordType {
  const element = isSequence(cells) ? cells.element : scalarType("f32");
  const type = element.kind === "struct" ? scalarType("u32") : element;
  return structType("Cell", [{ name: "cells", type }]) as RecordType;
}

/** Reads a check's layout from its shader. */
export function checkLayoutOf(code: string): CheckLayout {
  const shader = reflect(code);
  const [operands, results, cells] = ["operands", "results", "cells"]
    .map((name) => shader.variables.find((it) => it.name === name)?.layout);
  return {
    blockSize: shader.valueOf("BLOCK_SIZE") as number,
    operands: (operands as Sequence).element as RecordType,
    results: (results as Sequence).element as RecordType,
    cell: cells && cellOf(cells),
  };
}

/** Where each field's scalars lie in an array of structs. A vector or an array has a `length`. */
function columnsOf(buffer: ArrayBuffer, struct: RecordType): {
  name: string;
  length?: number;
  scalars: Record<number, FieldValue>;
  first: number;
  step: number;
}[] {
  return struct.members.map(({ name, offset, type }) => {
    const size = type.size / type.width;
    const length = isSequence(type) ? type.count : undefined;
    const scalars = new ARRAYS[leafOf(type)](buffer);
    return { name, length, scalars, first: offset / size, step: struct.size / size };
  });
}

/** The bytes of an array of structs. */
export function pack(struct: RecordType, rows: readonly LaneFields[]): Uint8Array<ArrayBuffer> {
  const buffer = new ArrayBuffer(rows.length * struct.size);
  for (const { name, length, scalars, first, step } of columnsOf(buffer, struct)) {
    const type = typeof scalars[0];
    rows.forEach((row, index) => {
      const given = row[name] as FieldValue[] | undefined;
      for (let i = 0; i < (length ?? 1); i++) {
        const value = length ? given?.length === length && given[i] : given;
        // deno-lint-ignore valid-typeof
        if (typeof value !== type) {
          const wanted = length ? `a list of ${length} ${type}s` : `a ${type}`;
          throw new InputError(`${name} of lane ${index} must be ${wanted}, but is ${given}`);
        }
        scalars[first + index * step + i] = value as FieldValue;
      }
    });
  }
  return new Uint8Array(buffer);
}

/** The structs in an array's bytes. */
export function unpack(struct: RecordType, bytes: Uint8Array): LaneFields[] {
  const rows = Array.from({ length: bytes.length / struct.size }, (): LaneFields => ({}));
  for (const { name, length, scalars, first, step } of columnsOf(bytes.slice().buffer, struct)) {
    rows.forEach((row, index) => {
      const start = first + index * step;
      const list: FieldValue[] = [];
      for (let i = 0; i < (length ?? 0); i++) list.push(scalars[start + i]);
      row[name] = length ? list : scalars[start];
    });
  }
  return rows;
}
