import { BLOCK_SIZES } from "../../../kernels/probes/checks/check_shader.ts";
import { InputError } from "../../../kernels/runtime/mod.ts";
import type { Results } from "../../results/results.ts";

/** What a saved self-test records under `settings`, and the seed of its operands. */
export type SelfTestSettings = NonNullable<Results["settings"]> & { seed: number };

/** Those of `kgauge selftest` without flags. */
export const DEFAULT_SETTINGS: Readonly<SelfTestSettings> = {
  batchSize: 1024,
  blockSize: 256,
  iterations: 10,
  mfmaMode: "both",
  seed: 1,
};

/** The least and the greatest value of each count. */
export const RANGES = { batchSize: [64, 2 ** 24], iterations: [1, 10_000] } as const;

/** WGSL has no assembly, so `asm` bypasses the MFMA checks. */
export const MFMA_MODES: readonly SelfTestSettings["mfmaMode"][] = ["both", "asm", "builtin"];

/** Fills in the defaults. Throws `InputError` for a value with which a run would prove nothing. */
export function settingsFrom(given: Partial<SelfTestSettings>): SelfTestSettings {
  const entries = Object.entries(DEFAULT_SETTINGS)
    .map(([name, value]) => [name, given[name as keyof SelfTestSettings] ?? value]);
  const settings: SelfTestSettings = Object.fromEntries(entries);
  const refuse = (name: keyof SelfTestSettings, wanted: string): never => {
    throw new InputError(`${name} must be ${wanted}, but is ${settings[name]}`);
  };
  for (const name of ["batchSize", "iterations"] as const) {
    const [value, [least, most]] = [settings[name], RANGES[name]];
    const fits = Number.isInteger(value) && value >= least && value <= most;
    if (!fits) refuse(name, `a whole number from ${least} to ${most}`);
  }
  if (!BLOCK_SIZES.includes(settings.blockSize)) refuse("blockSize", BLOCK_SIZES.join(", "));
  if (!MFMA_MODES.includes(settings.mfmaMode)) refuse("mfmaMode", MFMA_MODES.join(", "));
  return settings;
}
