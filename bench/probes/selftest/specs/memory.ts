import { F32, twiceAndOne } from "../../../../references/probes/floats.ts";
import { scratchDigest } from "../../../../references/probes/integers.ts";
import { float, oneWord, type Random, routed, several, word } from "../draws.ts";
import { type CheckSpec, laneByLane, spec } from "../check_spec.ts";

/** The words that the buffer check's binding leaves out at each end. */
const MARGIN = 64;

/** The mask that leads from a lane to the one that reads its word back. */
const PARTNER = 33;

function fourWords(next: Random): { words: number[] } {
  return { words: several(4, () => word(next)) };
}

function texel(next: Random): { texel: number } {
  return { texel: float(next, F32, -126, 128) };
}

function blankCells(lanes: number): number[] {
  return several(lanes, () => 0);
}

export const MEMORY: Readonly<Record<string, CheckSpec>> = {
  "device-read": laneByLane(fourWords, (own, lane, { operands }) => ({
    own: own.words,
    mirrored: operands.at(-1 - lane)!.words,
  })),
  "device-write": spec({
    draw: oneWord,
    cells: blankCells,
    expect: ({ operands }) => ({
      lane: (lane) => ({ written_at: operands.length - 1 - lane }),
      cells: operands.map(({ value }) => value).reverse(),
    }),
  }),
  "workgroup-read": laneByLane(routed, (own, lane, { operands, blockSize }) => ({
    read: operands[lane - lane % blockSize + own.source % blockSize].value,
  })),
  "workgroup-write": laneByLane(routed, (_, lane, { operands, blockSize }) => ({
    first: operands[lane ^ blockSize - 1].value,
    second: operands[lane ^ PARTNER].source,
  })),
  "host-comparison": laneByLane((_, index) => ({ x: index }), ({ x }) => ({ y: twiceAndOne(x) })),
  "global-path": spec({
    draw: oneWord,
    cells: blankCells,
    expect: ({ operands }) => ({
      lane: (lane) => ({ read: operands[lane ^ PARTNER].value }),
      cells: operands.map(({ value }) => value),
    }),
  }),
  "buffer-path": laneByLane(fourWords, (own, _, { operands }) => {
    const bound = 4 * operands.length - 2 * MARGIN;
    const index = MARGIN + own.words[0] % bound;
    return { words_bound: bound, read: operands[index >> 2].words[index % 4] };
  }),
  "scratch-path": laneByLane(routed, (own) => ({ digest: scratchDigest(own.value, own.source) })),
  "workgroup-path": laneByLane(
    oneWord,
    (_, lane, { operands }) => ({ unwritten: 0, read: operands[lane ^ PARTNER].value }),
  ),
  "texture-read": laneByLane(texel, (own) => ({ read: own.texel })),
  "texture-write": spec({
    draw: texel,
    cells: blankCells,
    expect: ({ operands }) => ({
      lane: () => ({ rows: operands.length / 64 }),
      cells: operands.map((own) => own.texel),
    }),
  }),
};
