import { F32 } from "../../../../references/probes/floats.ts";
import { scratchDigest, twiceAndOne } from "../../../../references/probes/memory.ts";
import type { Wants } from "../../../../references/probes/want.ts";
import { float, several, word } from "../draws.ts";
import { type CheckBatch, type CheckSpec, laneByLane, type Random, spec } from "../check_spec.ts";

/** The words that the buffer check's binding leaves out at each end. */
const MARGIN = 64;

/** The mask that leads from a lane to the one that reads its word back. */
const PARTNER = 33;

function valued(next: Random): { value: number; source: number } {
  return { value: word(next), source: word(next) };
}

function fourWords(next: Random): { words: number[] } {
  return { words: several(4, () => word(next)) };
}

function texel(next: Random): { texel: number } {
  return { texel: float(next, F32, -126, 128) };
}

function blankCells(lanes: number): number[] {
  return several(lanes, () => 0);
}

/** A spec without cells, whose lanes get each other's operands. */
function exchange<Operands>(
  draw: (next: Random) => Operands,
  answers: (batch: CheckBatch<Operands>, lane: number) => Wants,
): CheckSpec {
  return spec({ draw, expect: (batch) => ({ lane: (lane) => answers(batch, lane) }) });
}

export const MEMORY: Readonly<Record<string, CheckSpec>> = {
  "device-read": exchange(fourWords, ({ operands }, lane) => ({
    own: operands[lane].words,
    mirrored: operands.at(-1 - lane)!.words,
  })),
  "device-write": spec({
    draw: (next) => ({ value: word(next) }),
    cells: blankCells,
    expect: ({ operands }) => ({
      lane: (lane) => ({ written_at: operands.length - 1 - lane }),
      cells: operands.map(({ value }) => value).reverse(),
    }),
  }),
  "workgroup-read": exchange(valued, ({ operands, blockSize }, lane) => ({
    read: operands[lane - lane % blockSize + operands[lane].source % blockSize].value,
  })),
  "workgroup-write": exchange(valued, ({ operands, blockSize }, lane) => ({
    first: operands[lane ^ blockSize - 1].value,
    second: operands[lane ^ PARTNER].source,
  })),
  "host-comparison": laneByLane((_, index) => ({ x: index }), ({ x }) => ({ y: twiceAndOne(x) })),
  "global-path": spec({
    draw: (next) => ({ value: word(next) }),
    cells: blankCells,
    expect: ({ operands }) => ({
      lane: (lane) => ({ read: operands[lane ^ PARTNER].value }),
      cells: operands.map(({ value }) => value),
    }),
  }),
  "buffer-path": exchange(fourWords, ({ operands }, lane) => {
    const bound = 4 * operands.length - 2 * MARGIN;
    const index = MARGIN + operands[lane].words[0] % bound;
    return { words_bound: bound, read: operands[index >> 2].words[index % 4] };
  }),
  "scratch-path": laneByLane(valued, (own) => ({ digest: scratchDigest(own.value, own.source) })),
  "workgroup-path": exchange(
    (next) => ({ value: word(next) }),
    ({ operands }, lane) => ({ unwritten: 0, read: operands[lane ^ PARTNER].value }),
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
