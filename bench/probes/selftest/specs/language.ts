import { f32Bits } from "../../../../references/probes/bits.ts";
import { CONTROL_FLOW } from "../../../../references/probes/language/control_flow.ts";
import {
  divisionWithUnsignedRemainders,
  EXPRESSIONS,
} from "../../../../references/probes/language/expressions.ts";
import {
  fieldsOf,
  MATRIX_WORDS,
  RECORD_WORDS,
  storedOver,
} from "../../../../references/probes/language/records.ts";
import { loopVariablesKept, VARIABLES } from "../../../../references/probes/language/variables.ts";
import type { LaneAnswer, Triple } from "../../../../references/probes/language/words.ts";
import { KNOWN_FAULTS } from "../../../harness/verify/known_faults.ts";
import { between, type Random, several, word } from "../draws.ts";
import { type CheckSpec, everyPair, laneByLane, spec, withKnownFault } from "../check_spec.ts";

const EDGE_WORDS = [5, -77, 0, 1, -1, 2, -5, 31, 32, 2 ** 31 - 1, 2 ** 31].map((it) => it >>> 0);

/** Every length is likely, with either sign, and so are words whose bits are all random. */
function operand(next: Random): number {
  return word(next) >> (next() < 0.5 ? 0 : between(next, 0, 31)) >>> 0;
}

function draw(next: Random): Triple {
  return { a: operand(next), b: operand(next), c: operand(next) };
}

const edges = everyPair(EDGE_WORDS, (b, a, next): Triple => ({ a, b, c: operand(next) }));

function byLane(answer: LaneAnswer): CheckSpec {
  return laneByLane(draw, answer, edges);
}

/** Random words, but for the matrices, whose entries are small whole numbers. */
function records(count: number, next: Random): number[] {
  return several(
    count * RECORD_WORDS,
    (index) =>
      MATRIX_WORDS.includes(index % RECORD_WORDS) ? f32Bits(between(next, 1, 9999)) : word(next),
  );
}

const STORED_RECORDS = 5;

const barriers = laneByLane(draw, (_, lane, { operands, blockSize }) => {
  const first = lane - lane % blockSize;
  const turns = 1 + operands[first + blockSize - 1].c % 4;
  return { turns, passed_on: operands[first + (lane + 33 * turns) % blockSize].a + turns >>> 0 };
});

const ANSWERS = { ...VARIABLES, ...CONTROL_FLOW, ...EXPRESSIONS };

/** The specs of the language itself, by shader. */
export const LANGUAGE: Readonly<Record<string, CheckSpec>> = {
  ...Object.fromEntries(Object.entries(ANSWERS).map(([name, answer]) => [name, byLane(answer)])),
  "loop-variables": withKnownFault(
    byLane(ANSWERS["loop-variables"]),
    KNOWN_FAULTS["loop-variable"],
    loopVariablesKept,
  ),
  "division": withKnownFault(
    byLane(ANSWERS.division),
    KNOWN_FAULTS["signed-remainder"],
    divisionWithUnsignedRemainders,
  ),
  "storage-layout": spec({
    draw,
    cells: (_, next) => records(STORED_RECORDS, next),
    expect: ({ operands, firstCells }) => ({
      lane: (lane) => ({
        fields: fieldsOf(firstCells as number[], operands[lane].a % STORED_RECORDS),
        records: STORED_RECORDS,
      }),
      cells: firstCells,
    }),
  }),
  "uniform-layout": spec({
    draw,
    cells: (_, next) => records(2, next),
    expect: ({ operands, firstCells }) => ({
      lane(lane) {
        const { a, b, c } = operands[lane];
        const [fields, other] = [a, b].map((it) => fieldsOf(firstCells as number[], it % 2));
        return { fields, column: other.slice(MATRIX_WORDS[2 * (c % 3)]).slice(0, 2) };
      },
      cells: firstCells,
    }),
  }),
  "padding": spec({
    draw,
    cells: records,
    expect: ({ operands, firstCells }) => ({
      lane: (lane) => ({ tail: operands[lane].b }),
      cells: operands.flatMap((own, lane) =>
        storedOver(
          firstCells.slice(lane * RECORD_WORDS, (lane + 1) * RECORD_WORDS) as number[],
          own,
        )
      ),
    }),
  }),
  "zeroed-workgroup": byLane(() => (
    { in_array: 0, in_struct: 0, in_atomic: 0, in_matrix: 0, written: 1 }
  )),
  barriers,
};
