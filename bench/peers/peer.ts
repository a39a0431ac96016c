// What the peers on WebGPU share: their command line, the judging of their outputs, and the file.

import { parseArgs } from "node:util";
import {
  type DType,
  type Gpu,
  type HostArray,
  InputError,
  UnsupportedError,
} from "../../kernels/runtime/mod.ts";
import { bytesMoved, type Case, caseId } from "../cases/case.ts";
import { CASES } from "../families.ts";
import { cacheSweepBytes } from "../harness/time/workload.ts";
import type { Expectation } from "../harness/verify/expectation.ts";
import { judge } from "../harness/verify/judge.ts";
import { resultId } from "../results/ids.ts";
import { type Result, SCHEMA } from "../results/results.ts";

export const SEED = 1;

/** Absolute plus relative. Peers do not promise kgauge's relative accuracy in the tails. */
const TOLERANCES: Partial<Record<DType, number>> = { f32: 1e-4, f16: 2 ** -9 };
const GEMM_TOLERANCE = 1e-3;

/** A case too small to sweep the cache with this many sets is marked `warm`. */
const MOST_SETS = 16;

/** A result, less its id. */
export type PeerResult = Omit<Result, "id">;

/** A library that is open on a device. */
export interface Peer {
  gpu: Gpu;
  /** What it runs when no filter is given. */
  defaultCases: readonly Case[];
  /** Further fields for the file. */
  details?: object;
  evaluate(declared: Case): Promise<PeerResult>;
}

export function failure(error: unknown): PeerResult {
  const reason = error instanceof Error ? error.message : String(error);
  return { status: error instanceof UnsupportedError ? "bypassed" : "fail", reason };
}

/** The sets of tensors that a case rotates over, and the work to report with its time. */
export function rotationOf(gpu: Gpu, declared: Case): {
  sets: number;
  work: Pick<Result, "bytes" | "flops" | "cache">;
} {
  const bytes = bytesMoved(declared);
  const needed = Math.ceil(cacheSweepBytes(gpu) / bytes) + 1;
  const cache = needed > MOST_SETS ? "warm" : "cold";
  return { sets: Math.min(needed, MOST_SETS), work: { bytes, flops: declared.flops ?? 0, cache } };
}

/** Judges every element of the outputs, which are in declared order. */
export function judgeOutputs(
  declared: Case,
  outputs: readonly HostArray[],
  { answers, rows }: Expectation,
): PeerResult {
  const faults: string[] = [];
  const error = { maxAbs: 0, maxUlp: 0 };
  for (const [position, [name, output]] of Object.entries(declared.outputs).entries()) {
    const bound = declared.operation === "mhc-gemm" ? GEMM_TOLERANCE : TOLERANCES[output.dtype];
    // The error of a layer follows the size of its answers.
    const tolerance = declared.family === "layers"
      ? { ...output.tolerance, scaled: 4 * bound!, rtol: 4 * bound! }
      : { atol: bound, rtol: bound };
    const got = outputs[position];
    const { mismatches, first, maxAbs, maxUlp } = judge(
      got,
      output.dtype,
      answers![name],
      tolerance,
      undefined,
      rows !== undefined,
    );
    error.maxAbs = Math.max(error.maxAbs, maxAbs);
    error.maxUlp = Math.max(error.maxUlp, maxUlp);
    if (!first) continue;
    faults.push(
      `${name}: ${mismatches} of ${got.length} elements are wrong; the first is at ` +
        `index ${first.index}: got ${first.got}, wanted ${first.want}`,
    );
  }
  if (faults.length > 0) return { status: "fail", reason: faults.join("; ") };
  return { status: "pass", error };
}

/** The fastest form that is right, with every form's time or fault as `forms`. */
export async function fastestOf<Form>(
  forms: Readonly<Record<string, Form>>,
  evaluate: (form: Form) => Promise<PeerResult>,
): Promise<PeerResult> {
  const outcomes: PeerResult[] = [];
  for (const [kernel, form] of Object.entries(forms)) {
    outcomes.push({ kernel, ...await evaluate(form).catch(failure) });
  }
  const time = ({ medianNs }: PeerResult): number => medianNs ?? Infinity;
  const best = outcomes.reduce((best, other) => time(other) < time(best) ? other : best);
  const tried = outcomes.map(({ kernel, medianNs, reason }) => [kernel, medianNs ?? reason]);
  return Object.assign(best, { forms: Object.fromEntries(tried) });
}

function filteredCases(name: string, filters: readonly string[]): Case[] {
  const matches = (it: Case, filter: string): boolean =>
    resultId(caseId(it), name).includes(filter);
  const idle = filters.find((filter) => !CASES.some((it) => matches(it, filter)));
  if (idle) throw new InputError(`no id contains "${idle}"; kgauge bench --list shows the ids`);
  return CASES.filter((it) => filters.some((filter) => matches(it, filter)));
}

function parseFlags(args: string[]): { filters: string[]; output: string } {
  const usage = "the arguments are [FILTER…] -o FILE";
  try {
    const options = { output: { type: "string", short: "o" } } as const;
    const { values: { output }, positionals } = parseArgs({
      args,
      options,
      allowPositionals: true,
    });
    if (output) return { filters: positionals, output };
  } catch (error) {
    throw new InputError(`${(error as Error).message}\n${usage}`);
  }
  throw new InputError(usage);
}

async function save(path: string, document: object): Promise<void> {
  try {
    await Deno.writeTextFile(`${path}.tmp`, JSON.stringify(document));
    await Deno.rename(`${path}.tmp`, path);
  } catch (error) {
    throw new InputError(`cannot write ${path}: ${(error as Error).message}`);
  }
}

type Opener = (owner: DisposableStack) => Promise<Peer>;

async function evaluateAll(name: string, open: Opener): Promise<number> {
  const { filters, output } = parseFlags(Deno.args);
  const chosen = filteredCases(name, filters);
  using owner = new DisposableStack();
  const peer = await open(owner);
  const cases = filters.length > 0 ? chosen : peer.defaultCases;
  const results: Result[] = [];
  const document = {
    schema: SCHEMA,
    command: name,
    created: new Date().toISOString(),
    device: peer.gpu.info,
    seed: SEED,
    ...peer.details,
    results,
  };
  for (const declared of cases) {
    const result = await peer.evaluate(declared).catch(failure);
    const id = resultId(caseId(declared), name);
    results.push({ id, group: declared.group, ...result });
    const outcome = result.reason ?? `${result.medianNs} ns (${result.kernel})`;
    console.error(`${id} ${result.status}: ${outcome}`);
    // Saving after each case keeps the finished ones if the process is stopped.
    await save(output, { ...document, interrupted: results.length < cases.length || undefined });
  }
  return Number(results.some(({ status }) => status === "fail"));
}

/** Runs a peer as a command, whose results have the variant `name`, and ends the process. */
export async function runPeer(name: string, open: Opener): Promise<never> {
  Deno.exit(
    await evaluateAll(name, open).catch((error) => {
      console.error(`error: ${error.message}`);
      return error instanceof InputError ? 2 : 3;
    }),
  );
}
