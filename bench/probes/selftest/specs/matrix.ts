import {
  F16,
  F32,
  F64,
  type Format,
  productElement,
} from "../../../../references/probes/floats.ts";
import { unpackIntegers } from "../../../../references/probes/integers.ts";
import {
  packWord,
  SMALL_FLOATS,
  type SmallFloat,
  unpackWord,
} from "../../../../references/probes/small_floats.ts";
import { between, float, type Random, several, word } from "../draws.ts";
import { type CheckSpec, spec } from "../check_spec.ts";

/** The lanes at the start of a workgroup that supply A and B. */
const SUPPLIERS = 64;

interface ProductInputs {
  /** One word of A or B. */
  draw(next: Random): number;
  /** The values in a word. */
  unpack(word: number): number[];
  /** The format of the sums, unless they are integers. */
  sums?: Format;
  /** An element of C, where neither a float of `sums` nor 24 random bits would do. */
  addend?(next: Random): number;
}

function whole(format: Format): ProductInputs {
  return { draw: (next) => float(next, format, -3, 3), unpack: (it) => [it], sums: format };
}

function packed(format: SmallFloat): ProductInputs {
  return {
    draw: (next) => packWord(format, several(32 / format.bits, () => float(next, format, -3, 3))),
    unpack: (it) => unpackWord(format, it),
    sums: F32,
  };
}

const INT8: ProductInputs = { draw: word, unpack: (it) => unpackIntegers(it, 8, true) };

/** Whole numbers whose sums f16 holds exactly: its rounding would hide a lost product. */
const SMALL_HALVES: ProductInputs = {
  draw: (next) => between(next, -7, 7),
  unpack: (it) => [it],
  addend: (next) => between(next, -400, 400),
};

/** D = A·B + C, where A is `side` × `depth`. With `oneC`, the suppliers' C serves every lane. */
function product(inputs: ProductInputs, side: number, depth: number, oneC = false): CheckSpec {
  const { draw, unpack, sums } = inputs;
  const words = Math.max(side * depth / unpack(0).length / SUPPLIERS, 2);
  const elements = side * side / SUPPLIERS;
  const { addend = (next: Random) => sums ? float(next, sums, -3, 3) : word(next) >> 8 } = inputs;
  return spec({
    draw: (next) => ({
      a: several(words, () => draw(next)),
      b: several(words, () => draw(next)),
      c: several(elements, () => addend(next)),
    }),
    expect({ operands, blockSize }) {
      const tiles = several(operands.length / blockSize, (workgroup) => {
        const lanes = operands.slice(workgroup * blockSize, workgroup * blockSize + SUPPLIERS);
        return (["a", "b"] as const).map((matrix) => {
          const values = lanes.flatMap((own) => own[matrix].flatMap(unpack));
          return several(side, (line) => values.slice(line * depth, (line + 1) * depth));
        });
      });
      return {
        lane(lane) {
          const [rows, columns] = tiles[Math.floor(lane / blockSize)];
          const supplier = oneC ? lane - lane % blockSize + lane % SUPPLIERS : lane;
          const d = operands[supplier].c.map((c, place) => {
            const index = (lane * elements + place) % (side * side);
            return productElement(rows[Math.floor(index / side)], columns[index % side], c, sums);
          });
          return { d };
        },
      };
    },
  });
}

export const MATRIX: Readonly<Record<string, CheckSpec>> = {
  "mfma-f32": product(whole(F32), 32, 2),
  "mfma-f64": product(whole(F64), 16, 4),
  "mfma-f16": product(packed(SMALL_FLOATS.f16), 32, 8),
  "mfma-bf16": product(packed(SMALL_FLOATS.bf16), 32, 8),
  "mfma-int8": product(INT8, 32, 16),
  "mfma-fp8": product(packed(SMALL_FLOATS.e4m3), 32, 16),
  "wmma-f16": product(packed(SMALL_FLOATS.f16), 16, 16),
  "wmma-bf16": product(packed(SMALL_FLOATS.bf16), 16, 16),
  "wmma-int8": product(INT8, 16, 16),
  "matrix-f16-f32": product({ ...whole(F16), sums: F32 }, 32, 32, true),
  "matrix-f16-f16": product(SMALL_HALVES, 32, 32, true),
  "matrix-i8-i32": product(INT8, 32, 32, true),
};
