import { type CheckLayout, checkLayoutOf } from "../../../kernels/probes/checks/records.ts";
import type { RunCheck } from "../../../kernels/probes/mod.ts";
import type { Limits, Shader } from "../../../kernels/runtime/mod.ts";
import { leafOf } from "../../../wgsl/read/values/types.ts";
import type { KnownFault } from "../../harness/verify/known_faults.ts";
import { randomSource } from "../../cases/random.ts";
import { type Random, several } from "./draws.ts";
import type { CheckSpec } from "./check_spec.ts";
import { type CheckSize, dispatchGroups } from "./dispatch_groups.ts";
import { Tally } from "./tally.ts";

/** A compiled shader, and what it is asked. */
export interface CompiledCheck {
  shader: Shader;
  run: RunCheck;
  spec: CheckSpec;
  limits: Limits;
}

/** The judged run. */
export interface JudgedCheck {
  tally: Tally;
  /** Present if something was wrong, and every result of every lane was what this fault gives. */
  fault?: KnownFault;
}

function unsignedFields({ operands, results, cell }: CheckLayout): Set<string> {
  const fields = [operands, results, cell].flatMap((struct) => struct?.members ?? []);
  return new Set(fields.filter(({ type }) => leafOf(type)[0] === "u").map(({ name }) => name));
}

/** Runs a compiled shader on a spec's operands, and judges all that comes back. */
export async function judgeCheck(
  { shader, run, spec, limits }: CompiledCheck,
  size: CheckSize,
  next: Random,
  signal?: AbortSignal,
): Promise<JudgedCheck> {
  const layout = checkLayoutOf(shader.code);
  const tally = new Tally(unsignedFields(layout), spec.kinds);
  const asFaulty = new Tally(new Set());
  let { knownFault } = spec;
  // Cells draw apart, so that a seed gives the same operands however the run is cut.
  const nextForCells = randomSource(next() * 2 ** 32);
  for (const group of dispatchGroups(layout, size, spec.edges?.count ?? 0)) {
    signal?.throwIfAborted();
    const batches = await Promise.all(group.map(async (range) => {
      const edges = range.iteration === 0 ? spec.edges : undefined;
      const operands = several(range.lanes, (lane) => {
        const index = range.firstLane + lane;
        return edges && index < edges.count ? edges.at(index, next) : spec.draw(next, index);
      });
      const firstCells = spec.cells?.(range.lanes, nextForCells) ?? [];
      return { range, operands, firstCells, output: await run(operands, firstCells) };
    }));
    for (const { range, operands, firstCells, output } of batches) {
      const { blockSize } = layout;
      const batch = { operands, results: output.results, firstCells, blockSize, limits };
      tally.add(operands, output, spec.expect(batch), range);
      if (knownFault) asFaulty.add(operands, output, knownFault.expect(batch), range);
      if (asFaulty.reason) knownFault = undefined;
    }
  }
  return { tally, fault: tally.reason ? knownFault?.fault : undefined };
}
