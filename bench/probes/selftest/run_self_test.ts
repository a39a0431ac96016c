import { Gpu } from "../../../kernels/runtime/mod.ts";
import type { Result, Results } from "../../results/results.ts";
import { type CheckInfo, CHECKS } from "./checks.ts";
import { SelfTest } from "./self_test.ts";
import { type SelfTestSettings, settingsFrom } from "./settings.ts";

/** What `runSelfTest` runs, and where. The settings' defaults are the command's. */
export interface SelfTestOptions extends Partial<SelfTestSettings> {
  /** Some of `CHECKS`; by default, all. */
  checks?: readonly CheckInfo[];
  /** Gives the device, and another after a check loses it. Each is closed. Default `Gpu.open`. */
  open?(): Promise<Gpu>;
  /** Gets each result as it finishes, with the number finished so far and the total. */
  onResult?(result: Result, done: number, total: number): void;
  /** Stops the run, even within a check. The document keeps the checks that had finished. */
  signal?: AbortSignal;
}

/**
 * Runs the self-test, and gives the document that `kgauge selftest --json` prints. A wrong answer
 * or a lost device is a result, not a rejection.
 */
export async function runSelfTest(options: SelfTestOptions = {}): Promise<Results> {
  const { checks = CHECKS, open = () => Gpu.open(), onResult, signal } = options;
  using test = await SelfTest.start(open, settingsFrom(options), signal);
  const results: Result[] = [];
  try {
    for (const check of checks) {
      const result = await test.run(check);
      results.push(result);
      onResult?.(result, results.length, checks.length);
    }
  } catch (error) {
    if (!signal?.aborted || error !== signal.reason) throw error;
    return { ...await test.document(results), interrupted: true };
  }
  return await test.document(results);
}
