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

/** A thread's name is this, and then its task. In a bundle, cli.ts looks for it too. */
const PREFIX = "kgauge-answers ";

/** A smaller case is done before a thread has started. */
const FEWEST_BYTES = 32 * 2 ** 20;

/** A machine with more cores is taken to have more memory. */
const BYTES_PER_THREAD = 256 * 2 ** 20;
const MOST_THREADS = 16;

/** The host's memory for a case's inputs and float64 answers, at most. */
function hostBytes({ inputs, outputs }: AnyCase): number {
  const sizes = [
    ...Object.values(inputs).map(({ shape, dtype }) => numel(shape) * sizeOf(dtype)),
    ...Object.values(outputs).map(({ shape, dtype }) => numel(shape) * (dtype === "bool" ? 1 : 8)),
  ];
  return sizes.reduce((sum, size) => sum + size);
}

/** Gives nothing if the thread fails: the runner then does the work, and reports any error. */
async function computeOnThread(declared: AnyCase, seed: number): Promise<HostData | undefined> {
  const { operation, madeAt, dtype, options } = declared;
  const name = PREFIX +
    JSON.stringify({ id: caseId(declared), seed, operation, madeAt, dtype, options });
  // This module's own address is the only one that a bundle or a compiled binary is sure to have.
  const worker = new Worker(import.meta.url, { type: "module", name });
  try {
    return await new Promise((resolve) => {
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = (event) => resolve(void event.preventDefault());
    });
  } finally {
    worker.terminate();
  }
}

/**
 * For `RunnerOptions.precomputed`. Asked for one of the cases that `upcoming` gives, it computes
 * those that follow too, as many as there are threads and memory for. It waits for all of them,
 * since busy threads slow a GPU that shares their memory or power. `meanwhile` is called for each
 * of them, to put the wait to use.
 */
export function answersAhead(
  upcoming: () => readonly AnyCase[],
  seed = 1,
  threads: number = Math.min(navigator.hardwareConcurrency, MOST_THREADS),
  meanwhile?: (declared: AnyCase) => void,
): (declared: AnyCase) => Promise<HostData | undefined> {
  const library = new Set<AnyCase>(CASES);
  const ready = new Map<AnyCase, HostData | undefined>();
  return async (declared) => {
    const cases = [...new Set(upcoming())]
      .filter((it) => (library.has(it) || it.madeAt) && hostBytes(it) >= FEWEST_BYTES);
    if (cases.includes(declared) && !ready.has(declared)) {
      let bytes = 0;
      // Cases differ in length, so with one for each core, most cores would wait for the longest.
      const batch = cases.slice(cases.indexOf(declared)).slice(0, 2 * threads)
        .filter((it) => (bytes += hostBytes(it)) <= threads * BYTES_PER_THREAD);
      ready.clear();
      if (batch.length < 2) return undefined;
      const computing = batch.map(async (it) => ready.set(it, await computeOnThread(it, seed)));
      for (const it of batch) {
        await letEventsRun();
        meanwhile?.(it);
      }
      await Promise.all(computing);
    }
    const data = ready.get(declared);
    ready.delete(declared);
    return data;
  };
}

async function serve(task: string): Promise<void> {
  const { id, seed, operation, madeAt, dtype, options } = JSON.parse(task);
  const declared = madeAt
    ? caseOf(findOperation(OPERATIONS, operation), madeAt, dtype, { options })
    : CASES.find((it) => caseId(it) === id)!;
  const buffers = new InputMaker(seed).buffersOf(declared);
  const { answers = {} } = await expectationOf(declared, buffers, seed);
  const arrays = [...Object.values(buffers), ...Object.values(answers)];
  const transfer = new Set(arrays.flatMap((it) => ArrayBuffer.isView(it) ? it.buffer : []));
  const thread = globalThis as unknown as Pick<Worker, "postMessage">;
  thread.postMessage({ buffers, answers }, [...transfer] as ArrayBuffer[]);
  // In a bundle the command would run next, so this waits until the thread is ended.
  while (true) await sleep(60_000);
}

if (self.name?.startsWith(PREFIX)) await serve(self.name.slice(PREFIX.length));
