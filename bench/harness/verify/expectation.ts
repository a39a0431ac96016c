import type { Answers, AnyCase, HostTensors } from "../../cases/case.ts";
import { type HostBuffers, referenceInputs } from "../../cases/host_inputs.ts";
import { sampleIndices } from "../../cases/random.ts";

/** What a case's outputs must be. */
export interface Expectation {
  /** The buffers behind the inputs. */
  buffers: HostBuffers;
  inputs: HostTensors;
  /** Its answers, if the case has a reference. */
  answers?: Answers;
  /** The indices of the first dimension that they cover, if not all. */
  rows?: readonly number[];
  /** The same, unless the other rows repeat these, and so are verified too. */
  sampled?: readonly number[];
}

/** Runs a case's reference, unless its answers are `known`. */
export async function expectationOf(
  declared: AnyCase,
  buffers: HostBuffers,
  seed: number,
  known?: Answers,
): Promise<Expectation> {
  const { sampledRows = Infinity, distinctRows, outputs } = declared;
  const [rowCount] = Object.values(outputs)[0].shape;
  const sampled = sampledRows < rowCount ? sampleIndices(rowCount, sampledRows, seed) : undefined;
  const rows = distinctRows && !sampled ? [...Array(distinctRows).keys()] : sampled;
  const inputs = referenceInputs(declared, buffers);
  return {
    buffers,
    inputs,
    rows,
    sampled,
    answers: known ?? await declared.reference?.(inputs, rows),
  };
}
