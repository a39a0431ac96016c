import { type CheckShader, checkShader, compileCheck } from "../../../kernels/probes/mod.ts";
import {
  DeviceLostError,
  type Gpu,
  GpuError,
  ShaderError,
  UnsupportedError,
} from "../../../kernels/runtime/mod.ts";
import { randomSource } from "../../harness/random.ts";
import { type Result, type Results, SCHEMA } from "../../harness/results.ts";
import { type Behaviour, observeBehaviour } from "./behaviour.ts";
import { type Check, MATHS_GROUP, MFMA_GROUP } from "./checks.ts";
import { runTrial } from "./run_trial.ts";
import { TRIALS } from "./trials/mod.ts";

/** How the self-test runs. */
export type Settings = NonNullable<Results["settings"]> & { seed: number };

/** The 64-bit atomics feature is not known to promise them in workgroup memory. */
const MAY_BE_REFUSED = "workgroup-atomic-f64";

const NO_ASSEMBLY = "WGSL has no inline assembly; --mfma-mode builtin runs the emulated tile";

type Outcome = Omit<Result, "id">;

/** Runs checks one by one. If one loses the device, the next gets a new one. */
export class SelfTest implements Disposable {
  readonly #open: () => Promise<Gpu>;
  readonly #settings: Settings;
  readonly #worstErrors: Behaviour = [];
  #gpu: Gpu;
  #lost = false;

  private constructor(gpu: Gpu, open: () => Promise<Gpu>, settings: Settings) {
    this.#gpu = gpu;
    this.#open = open;
    this.#settings = settings;
  }

  /** Starts a self-test on the device that `open` gives. */
  static async start(open: () => Promise<Gpu>, settings: Settings): Promise<SelfTest> {
    return new SelfTest(await open(), open, settings);
  }

  /** Runs one check. `edit` changes its shader first. */
  async run(check: Check, edit?: (code: string) => string): Promise<Result> {
    const { id, group, title, route } = check;
    const start = performance.now();
    const outcome = await this.#outcome(check, edit);
    const elapsedNs = Math.round((performance.now() - start) * 1e6);
    return { id, group, check: title, route, ...outcome, elapsedNs };
  }

  /** A saved run of `results`, with the device's behaviour. */
  async document(results: Result[]): Promise<Results> {
    const { seed, ...settings } = this.#settings;
    const gpu = await this.#device();
    return {
      schema: SCHEMA,
      command: "selftest",
      created: new Date().toISOString(),
      device: gpu.info,
      seed,
      settings,
      behaviour: [...await observeBehaviour(gpu), ...this.#worstErrors],
      results,
    };
  }

  /** Closes the device. */
  [Symbol.dispose](): void {
    this.#gpu.dispose();
  }

  async #outcome(check: Check, edit?: (code: string) => string): Promise<Outcome> {
    const { blockSize, mfmaMode } = this.#settings;
    if (!check.shader) return { status: "bypassed", reason: check.reason };
    if (check.group === MFMA_GROUP && mfmaMode === "asm") {
      return { status: "bypassed", reason: NO_ASSEMBLY };
    }
    const shader = checkShader(check.shader, blockSize);
    try {
      return await this.#judge(check, { ...shader, code: edit?.(shader.code) ?? shader.code });
    } catch (error) {
      if (!(error instanceof GpuError || error instanceof UnsupportedError)) throw error;
      this.#lost ||= error instanceof DeviceLostError;
      const isAbsent = error instanceof UnsupportedError ||
        error instanceof ShaderError && shader.name === MAY_BE_REFUSED;
      return { status: isAbsent ? "bypassed" : "fail", reason: error.message };
    }
  }

  async #judge({ id, group }: Check, shader: CheckShader): Promise<Outcome> {
    const gpu = await this.#device();
    const run = await compileCheck(gpu, shader);
    const subject = { shader, run, trial: TRIALS[shader.name], limits: gpu.limits };
    const next = randomSource(this.#settings.seed, id);
    const { reason, lanes, error, worstOperands } = await runTrial(subject, this.#settings, next);
    const status = reason ? "fail" : "pass";
    if (group !== MATHS_GROUP || !error) return { status, reason, lanes };
    const [ulps, x] = [error.maxUlp.toPrecision(3), Number(worstOperands!.x).toPrecision(9)];
    const value = `${Number(ulps)} ULP, at x = ${Number(x)}`;
    this.#worstErrors.push({ name: `worst error of ${shader.name}`, value });
    return { status, reason, lanes, error };
  }

  async #device(): Promise<Gpu> {
    if (this.#lost) {
      const fresh = await this.#open();
      this.#gpu.dispose();
      [this.#gpu, this.#lost] = [fresh, false];
    }
    return this.#gpu;
  }
}
