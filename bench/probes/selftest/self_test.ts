import { checkShader, compileCheck } from "../../../kernels/probes/mod.ts";
import {
  DeviceLostError,
  type Gpu,
  GpuError,
  InputError,
  type Shader,
  ShaderError,
  UnsupportedError,
} from "../../../kernels/runtime/mod.ts";
import { compilerOf, findingOf } from "../../harness/verify/known_faults.ts";
import { randomSource } from "../../cases/random.ts";
import { type Result, type Results, SCHEMA } from "../../results/results.ts";
import { type Behaviour, observeBehaviour } from "./behaviour.ts";
import { type CheckInfo, MATHS_GROUP, MFMA_GROUP } from "./checks.ts";
import { judgeCheck } from "./judge_check.ts";
import { SPECS } from "./specs/mod.ts";
import type { SelfTestSettings } from "./settings.ts";

/** The 64-bit atomics feature is not known to promise them in workgroup memory. */
const MAY_BE_REFUSED = "workgroup-atomic-f64";

const NO_ASSEMBLY = "WGSL has no inline assembly; --mfma-mode builtin runs the emulated tile";

type CheckResult = Omit<Result, "id">;

/** Whether a check failed with exactly the wrong answers of a known fault, and no others. */
export function isKnownFault({ findings = [] }: Result): boolean {
  return findings.some(({ kind }) => kind === "compiler-fault");
}

/** Runs checks one by one. If one loses the device, the next gets a new one. */
export class SelfTest implements Disposable {
  readonly #open: () => Promise<Gpu>;
  readonly #settings: SelfTestSettings;
  readonly #signal?: AbortSignal;
  readonly #worstErrors: Behaviour = [];
  #gpu: Gpu;
  #lost = false;

  private constructor(
    gpu: Gpu,
    open: () => Promise<Gpu>,
    settings: SelfTestSettings,
    signal?: AbortSignal,
  ) {
    this.#signal = signal;
    this.#gpu = gpu;
    this.#open = open;
    this.#settings = settings;
  }

  /** Opens the first device. Once `signal` aborts, `run` rejects with its reason. */
  static async start(
    open: () => Promise<Gpu>,
    settings: SelfTestSettings,
    signal?: AbortSignal,
  ): Promise<SelfTest> {
    const gpu = await open();
    const { workgroupSize } = gpu.limits;
    if (settings.blockSize <= workgroupSize) return new SelfTest(gpu, open, settings, signal);
    gpu.dispose();
    throw new InputError(
      `the block size is ${settings.blockSize}, but this device's workgroups hold ${workgroupSize}`,
    );
  }

  /** A GPU's error is a failed result. `edit` lets a test plant a fault in the shader. */
  async run(check: CheckInfo, edit?: (code: string) => string): Promise<Result> {
    const { id, group, title, route } = check;
    this.#signal?.throwIfAborted();
    const start = performance.now();
    const result = await this.#resultOf(check, edit);
    const elapsedNs = Math.round((performance.now() - start) * 1e6);
    return { id, group, check: title, route, ...result, elapsedNs };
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

  [Symbol.dispose](): void {
    this.#gpu.dispose();
  }

  async #resultOf(check: CheckInfo, edit?: (code: string) => string): Promise<CheckResult> {
    const { blockSize, mfmaMode } = this.#settings;
    if (!check.shader) return { status: "bypassed", reason: check.reason };
    if (check.group === MFMA_GROUP && mfmaMode === "asm") {
      return { status: "bypassed", reason: NO_ASSEMBLY };
    }
    const gpu = await this.#device();
    try {
      const shader = checkShader(check.shader, blockSize, gpu);
      return await this.#judge(gpu, check, { ...shader, code: edit?.(shader.code) ?? shader.code });
    } catch (error) {
      if (!(error instanceof GpuError || error instanceof UnsupportedError)) throw error;
      this.#lost ||= error instanceof DeviceLostError;
      const isAbsent = error instanceof UnsupportedError ||
        error instanceof ShaderError && check.shader === MAY_BE_REFUSED;
      return { status: isAbsent ? "bypassed" : "fail", reason: error.message };
    }
  }

  async #judge(gpu: Gpu, { id, group }: CheckInfo, shader: Shader): Promise<CheckResult> {
    const run = await compileCheck(gpu, shader);
    const compiled = { shader, run, spec: SPECS[shader.label], limits: gpu.limits };
    const next = randomSource(this.#settings.seed, id);
    const { tally, fault } = await judgeCheck(compiled, this.#settings, next, this.#signal);
    const { reason, lanes, error, worstOperands } = tally;
    const finding = fault && findingOf(fault, compilerOf(gpu));
    if (finding) return { status: "fail", reason, lanes, findings: [finding] };
    const status = reason ? "fail" : "pass";
    if (group !== MATHS_GROUP || !error) return { status, reason, lanes };
    const [ulps, x] = [error.maxUlp.toPrecision(3), Number(worstOperands!.x).toPrecision(9)];
    const value = `${Number(ulps)} ULP, at x = ${Number(x)}`;
    this.#worstErrors.push({ name: `worst error of ${shader.label}`, value });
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
