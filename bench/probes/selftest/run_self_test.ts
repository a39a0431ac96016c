import { Gpu, InputError } from "../../../kernels/runtime/mod.ts";
import { type Result, type Results, SCHEMA } from "../../results/results.ts";
import { type Behaviour, observeBehaviour } from "./behaviour.ts";
import { type CheckInfo, CHECKS } from "./checks.ts";
import { runCheck } from "./run_check.ts";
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
  const { seed, ...settings } = settingsFrom(options);
  const results: Result[] = [];
  const worstErrors: Behaviour = [];
  let gpu = await open();
  using owner = new DisposableStack();
  owner.defer(() => gpu.dispose());
  if (settings.blockSize > gpu.limits.workgroupSize) {
    throw new InputError(
      `the block size is ${settings.blockSize}, ` +
        `but this device's workgroups hold ${gpu.limits.workgroupSize}`,
    );
  }
  try {
    for (const check of checks) {
      signal?.throwIfAborted();
      const run = await runCheck(gpu, check, { ...settings, seed }, signal);
      const { lostDevice, worstError, ...result } = run;
      results.push(result);
      if (worstError) {
        worstErrors.push({ name: `worst error of ${check.shader}`, value: worstError });
      }
      onResult?.(result, results.length, checks.length);
      if (lostDevice) {
        const lost = gpu;
        gpu = await open();
        lost.dispose();
      }
    }
  } catch (error) {
    if (!signal?.aborted || error !== signal.reason) throw error;
  }
  return {
    schema: SCHEMA,
    command: "selftest",
    created: new Date().toISOString(),
    device: gpu.info,
    seed,
    settings,
    behaviour: [...await observeBehaviour(gpu), ...worstErrors],
    results,
    ...results.length < checks.length && { interrupted: true },
  };
}
