import { cellStructOf, structOf } from "../../../kernels/probes/checks/records.ts";
import type { CheckShader, RunCheck } from "../../../kernels/probes/mod.ts";
import type { Limits } from "../../../kernels/runtime/mod.ts";
import type { KnownFault } from "../../harness/verify/known_faults.ts";
import { randomSource } from "../../cases/random.ts";
import { several } from "./draws.ts";
import type { Exam, Random } from "./exam.ts";
import { type Extent, flights } from "./flights.ts";
import { Tally } from "./tally.ts";

/** A compiled shader, and what it is asked. */
export interface Subject {
  shader: CheckShader;
  run: RunCheck;
  exam: Exam;
  limits: Limits;
}

/** The judged run. */
export interface Marks {
  tally: Tally;
  /** Present if something was wrong, and every result of every lane was what this fault gives. */
  fault?: KnownFault;
}

function unsignedFields({ code }: CheckShader): Set<string> {
  const structs = [structOf(code, "Operands"), structOf(code, "Results"), cellStructOf(code)];
  const fields = structs.flatMap((struct) => struct.fields);
  return new Set(fields.filter(({ scalar }) => scalar[0] === "u").map(({ name }) => name));
}

/** Runs a compiled shader on an exam's operands, and judges all that comes back. */
export async function runExam(
  { shader, run, exam, limits }: Subject,
  extent: Extent,
  next: Random,
  signal?: AbortSignal,
): Promise<Marks> {
  const tally = new Tally(unsignedFields(shader), exam.kinds);
  const asSuspected = new Tally(new Set());
  let { suspect } = exam;
  // Cells draw apart, so that a seed gives the same operands however the run is cut.
  const nextForCells = randomSource(next() * 2 ** 32);
  for (const flight of flights(shader, extent, exam.edges?.count ?? 0)) {
    signal?.throwIfAborted();
    const batches = await Promise.all(flight.map(async (piece) => {
      const edges = piece.iteration === 0 ? exam.edges : undefined;
      const operands = several(piece.lanes, (lane) => {
        const index = piece.firstLane + lane;
        return edges && index < edges.count ? edges.at(index, next) : exam.draw(next, index);
      });
      const firstCells = exam.cells?.(piece.lanes, nextForCells) ?? [];
      return { piece, operands, firstCells, output: await run(operands, firstCells) };
    }));
    for (const { piece, operands, firstCells, output } of batches) {
      const { blockSize } = shader;
      const batch = { operands, results: output.results, firstCells, blockSize, limits };
      tally.add(operands, output, exam.expect(batch), piece);
      if (suspect) asSuspected.add(operands, output, suspect.expect(batch), piece);
      if (asSuspected.reason) suspect = undefined;
    }
  }
  return { tally, fault: tally.reason ? suspect?.fault : undefined };
}
