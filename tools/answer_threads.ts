/**
 * Computes the inputs and answers of large built-in cases on several threads at once. That is
 * most of a run's time.
 *
 * @module
 */

import { CASES, OPERATIONS } from "../bench/families.ts";
import { type AnyCase, caseId } from "../bench/cases/case.ts";
import { expectationOf } from "../bench/harness/verify/expectation.ts";
import type { HostData } from "../bench/harness/verify/fixture.ts";
import { InputMaker } from "../bench/cases/host_inputs.ts";
import { caseOf } from "../bench/cases/operation.ts";
import { findOperation } from "../bench/cases/options.ts";
import { letEventsRun, sleep } from "../bench/harness/verify/pause.ts";
import { numel, sizeOf } from "../kernels/runtime/mod.ts";

/** A thread's name is this, and then its tasks. In a bundle, cli.ts looks for it too. */
const PREFIX = "kgauge-answers ";

/** A smaller case is done before a thread has started. */
const FEWEST_BYTES = 32 * 2 ** 20;

/** A machine with more cores is taken to have more memory. */
const BYTES_PER_CORE = 256 * 2 ** 20;
const MOST_CORES = 16;

/** The host's memory for a case's inputs and float64 answers, at most. */
function hostBytes({ inputs, outputs }: AnyCase): number {
  const sizes = [
    ...Object.values(inputs).map(({ shape, dtype }) => numel(shape) * sizeOf(dtype)),
    ...Object.values(outputs).map(({ shape, dtype }) => numel(shape) * (dtype === "bool" ? 1 : 8)),
  ];
  return sizes.reduce((sum, size) => sum + size);
}

/** Gives less if the thread fails: the runner then does the rest, and reports any error. */
async function computeOnThread(
  cases: readonly AnyCase[],
  seed: number,
): Promise<[AnyCase, HostData][]> {
  const tasks = cases.map((declared) => {
    const { operation, madeAt, dtype, options } = declared;
    return { id: caseId(declared), seed, operation, madeAt, dtype, options };
  });
  // This module's own address is the only one that a bundle or a compiled binary is sure to have.
  const worker = new Worker(import.meta.url, {
    type: "module",
    name: PREFIX + JSON.stringify(tasks),
  });
  const done: [AnyCase, HostData][] = [];
  await new Promise<void>((resolve) => {
    worker.onmessage = ({ data }) => {
      if (done.push([cases[done.length], data]) === cases.length) resolve();
    };
    worker.onerror = (event) => resolve(event.preventDefault());
  });
  worker.terminate();
  return done;
}

/**
 * For `RunnerOptions.precomputed`. Asked for one of the cases that `upcoming` gives, it computes
 * those that follow too, as many as there are cores and memory for. It waits for all of them,
 * since busy threads slow a GPU that shares their memory or power. `meanwhile` is called for each
 * of them, to put the wait to use.
 */
export function answersAhead(
  upcoming: () => readonly AnyCase[],
  seed = 1,
  cores: number = Math.min(navigator.hardwareConcurrency, MOST_CORES),
  meanwhile?: (declared: AnyCase) => void,
): (declared: AnyCase) => Promise<HostData | undefined> {
  const library = new Set<AnyCase>(CASES);
  const ready = new Map<AnyCase, HostData>();
  return async (declared) => {
    const cases = [...new Set(upcoming())]
      .filter((it) => (library.has(it) || it.madeAt) && hostBytes(it) >= FEWEST_BYTES);
    if (cases.includes(declared) && !ready.has(declared)) {
      let bytes = 0;
      const batch = cases.slice(cases.indexOf(declared)).slice(0, 2 * cores)
        .filter((it) => (bytes += hostBytes(it)) <= cores * BYTES_PER_CORE);
      ready.clear();
      if (batch.length < 2) return undefined;
      // A thread is costly to start, and one on every core would slow `meanwhile`.
      const count = Math.max(2, Math.floor(cores * 3 / 4));
      const shares = Map.groupBy(batch, (_, index) => index % count).values();
      const computing = Array.from(shares, (share) => computeOnThread(share, seed));
      for (const it of batch) {
        await letEventsRun();
        meanwhile?.(it);
      }
      for (const [it, data] of (await Promise.all(computing)).flat()) ready.set(it, data);
    }
    const data = ready.get(declared);
    ready.delete(declared);
    return data;
  };
}

async function serve(tasks: string): Promise<void> {
  for (const { id, seed, operation, madeAt, dtype, options } of JSON.parse(tasks)) {
    const declared = madeAt
      ? caseOf(findOperation(OPERATIONS, operation), madeAt, dtype, { options })
      : CASES.find((it) => caseId(it) === id)!;
    const buffers = new InputMaker(seed).buffersOf(declared);
    const { answers = {} } = await expectationOf(declared, buffers, seed);
    const arrays = [...Object.values(buffers), ...Object.values(answers)];
    const transfer = new Set(arrays.flatMap((it) => ArrayBuffer.isView(it) ? it.buffer : []));
    const thread = globalThis as unknown as Pick<Worker, "postMessage">;
    thread.postMessage({ buffers, answers }, [...transfer] as ArrayBuffer[]);
  }
  // In a bundle the command would run next, so this waits until the thread is ended.
  while (true) await sleep(60_000);
}

if (self.name?.startsWith(PREFIX)) await serve(self.name.slice(PREFIX.length));
