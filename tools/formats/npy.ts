// NumPy's format: a magic string, a version, a length, a Python dictionary, then the elements.

import { type DType, DTYPES, InputError, numel, sizeOf } from "../../kernels/runtime/mod.ts";
import { assertReaches, type InputFile, quoted, readBytes } from "./file_bytes.ts";
import { type TensorSource, tensorSource, type TensorType } from "./tensor_source.ts";

/** The bytes that open every .npy file, as Latin-1. */
export const NPY_MAGIC = "\x93NUMPY";

/** The longest header that is read. It is all that version 1 can hold. */
const MAX_HEADER_BYTES = 65_535;

const ALIGNMENT = 64;

const CODES: Readonly<Partial<Record<DType, string>>> = {
  f16: "f2",
  f32: "f4",
  f64: "f8",
  i8: "i1",
  i32: "i4",
  i64: "i8",
  u8: "u1",
  u32: "u4",
  bool: "b1",
};

function malformed({ path }: InputFile, cause: string): InputError {
  return new InputError(`${path} is not a valid .npy file: ${cause}; save it with numpy.save`);
}

async function readHeader(file: InputFile): Promise<{ text: string; end: number }> {
  const [major, minor] = await readBytes(file, NPY_MAGIC.length, 2);
  if (major < 1 || major > 3 || minor !== 0) {
    throw malformed(file, `its version is ${major}.${minor}, and only 1.0, 2.0 and 3.0 are known`);
  }
  const field = await readBytes(file, NPY_MAGIC.length + 2, major === 1 ? 2 : 4);
  const length = field.reduceRight((sum, byte) => 256 * sum + byte, 0);
  if (length > MAX_HEADER_BYTES) {
    throw malformed(file, `its header has ${length} bytes; the limit is ${MAX_HEADER_BYTES}`);
  }
  const start = NPY_MAGIC.length + 2 + field.length;
  return {
    text: new TextDecoder().decode(await readBytes(file, start, length)),
    end: start + length,
  };
}

/** Reads the header of a file that starts with `NPY_MAGIC`. */
export async function openNpy(file: InputFile): Promise<TensorSource> {
  const { text, end } = await readHeader(file);
  const valueOf = (key: string, pattern: RegExp): string => {
    const value = new RegExp(`['"]${key}['"]\\s*:\\s*${pattern.source}`).exec(text)?.[1];
    if (value === undefined) throw malformed(file, `its header has no readable '${key}'`);
    return value;
  };
  const descr = valueOf("descr", /(\[|['"][^'"]*['"])/);
  const columnMajor = valueOf("fortran_order", /(True|False)\b/) === "True";
  const sizes = valueOf("shape", /\(([^)]*)\)/).split(",").map((size) => size.trim());
  if (sizes.at(-1) === "") sizes.pop();
  // Python 2 wrote an L after long integers.
  const shape = sizes.map((size) => /^\d+L?$/.test(size) ? parseInt(size) : NaN);
  if (shape.some(Number.isNaN)) throw malformed(file, "its shape is not a list of sizes");

  const code = descr.slice(1, -1);
  const dtype = DTYPES.find((dtype) => CODES[dtype] === code.replace(/^[<>|=]/, ""));
  if (!dtype) {
    throw new InputError(
      `${file.path} has ${descr === "[" ? "a structured dtype" : `dtype ${quoted(code)}`}; ` +
        `convert it with astype() to float16, float32, float64, int8, int32, int64, uint8, ` +
        `uint32 or bool`,
    );
  }
  const stored = { dtype, shape, position: end, columnMajor, bigEndian: code.startsWith(">") };
  const source = tensorSource(file, stored, file.path);
  if (typeof source === "string") throw new InputError(source);
  assertReaches(file, end + numel(shape) * sizeOf(dtype));
  return source;
}

/** All that precedes the row-major, little-endian elements of a version 1.0 file. */
export function npyHeader({ dtype, shape }: TensorType): Uint8Array {
  const descr = `${sizeOf(dtype) === 1 ? "|" : "<"}${CODES[dtype]}`;
  const tuple = shape.length === 1 ? `(${shape[0]},)` : `(${shape.join(", ")})`;
  const dictionary = `{'descr': '${descr}', 'fortran_order': False, 'shape': ${tuple}, }`;
  const start = NPY_MAGIC.length + 4;
  const length = Math.ceil((start + dictionary.length + 1) / ALIGNMENT) * ALIGNMENT - start;
  const versionAndLength = String.fromCharCode(1, 0, length % 256, length >> 8);
  const header = `${NPY_MAGIC}${versionAndLength}${dictionary.padEnd(length - 1)}\n`;
  return Uint8Array.from(header, (character) => character.charCodeAt(0));
}
