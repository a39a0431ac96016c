import { InputError } from "../device/errors.ts";

/** The host array that holds each dtype. bf16 is kept as its bits, bool as bytes of 0 or 1. */
export interface HostArrays {
  f32: Float32Array;
  f16: Float16Array;
  /** bfloat16: the top half of an f32. */
  bf16: Uint16Array;
  f64: Float64Array;
  i64: BigInt64Array;
  i32: Int32Array;
  u32: Uint32Array;
  i8: Int8Array;
  u8: Uint8Array;
  /** One byte: 0 or 1. */
  bool: Uint8Array;
}

/** The type of a tensor's elements. */
export type DType = keyof HostArrays;

export type HostArray<D extends DType = DType> = HostArrays[D];

/** The dtype that a host array has unless another is named. */
export type DTypeOf<A> = { [D in DType]: A extends HostArrays[D] ? D : never }[
  Exclude<DType, "bool">
];

const ARRAY_TYPES = {
  f32: Float32Array,
  f16: Float16Array,
  bf16: Uint16Array,
  f64: Float64Array,
  i64: BigInt64Array,
  i32: Int32Array,
  u32: Uint32Array,
  i8: Int8Array,
  u8: Uint8Array,
  bool: Uint8Array,
} as const;

export const DTYPES: readonly DType[] = Object.keys(ARRAY_TYPES) as DType[];

/** The bytes in one element. */
export function sizeOf(dtype: DType): number {
  return ARRAY_TYPES[dtype].BYTES_PER_ELEMENT;
}

export function isFloat(dtype: DType): boolean {
  return /^b?f/.test(dtype);
}

/** Throws unless `dtype` is among `allowed`. `subject` names what needs it. */
export function assertDType(subject: string, dtype: string, allowed: readonly DType[]): void {
  if (!allowed.includes(dtype as DType)) {
    throw new InputError(`${subject} must be ${allowed.join(", ")}, but is ${dtype}`);
  }
}

/** A zeroed host array of `length` elements, or a view of the whole of `source`. */
export function hostArray<D extends DType>(dtype: D, source: number | ArrayBuffer): HostArray<D> {
  return new ARRAY_TYPES[dtype](source as ArrayBuffer) as HostArray<D>;
}

/** The bytes under a host array, not copied. */
export function bytesOf(data: ArrayBufferView): Uint8Array<ArrayBuffer> {
  return new Uint8Array(data.buffer as ArrayBuffer, data.byteOffset, data.byteLength);
}

/** The dtype of `data`: `named` if the array can hold that, else the array's own. */
export function dtypeOf(data: HostArray, named?: DType): DType {
  const kind = data?.constructor?.name ?? String(data);
  if (named !== undefined) {
    assertDType("dtype", named, DTYPES);
    if (data instanceof ARRAY_TYPES[named]) return named;
    throw new InputError(
      `${named} data must be a ${ARRAY_TYPES[named].name}, but is a ${kind}; ` +
        `fromNumbers(values, "${named}") converts it`,
    );
  }
  if (data instanceof Uint16Array) {
    throw new InputError(`a Uint16Array is ambiguous: pass { dtype: "bf16" } for bfloat16 bits`);
  }
  const found = DTYPES.find((dtype) => data instanceof ARRAY_TYPES[dtype]);
  if (found) return found;
  throw new InputError(`tensor data must be a typed array such as Float32Array, but is ${kind}`);
}
