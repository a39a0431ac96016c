// The flags that several commands share, and the parsers of their values.

import { type Command, InvalidArgumentError, Option } from "commander";
import { shapeIn } from "../bench/cases/options.ts";
import type { RunnerOptions } from "../bench/harness/runner.ts";
import type { MemoryModel } from "../bench/results/results.ts";
import { DTYPES, MAX_RANK } from "../kernels/runtime/mod.ts";
import { BANK_COUNTS, DEFAULT_MODEL } from "../wgsl/check/traffic/counts.ts";
import { SUBGROUP_SIZES } from "../wgsl/sanitize.ts";

/** The flags that say how kernels are checked and timed. Each command has some of them. */
export interface RunnerFlags
  extends Pick<RunnerOptions, "seed" | "warm" | "sanitize" | "strict">, Partial<MemoryModel> {
  timingRepeats?: number;
  explain?: boolean;
}

/** What those flags ask of a `Runner`. */
export function runnerOptionsOf(flags: RunnerFlags): RunnerOptions {
  const { seed, warm, sanitize, strict, timingRepeats: repeats, lanes, banks } = flags;
  const explain = flags.explain ? { lanes, banks } : undefined;
  return { seed, warm, sanitize, strict, repeats, explain };
}

/** A parser for a whole number within bounds. */
export function integerIn(low: number, high: number): (text: string) => number {
  return (text) => {
    const value = /^-?\d+$/.test(text) ? Number(text) : NaN;
    if (value >= low && value <= high) return value;
    throw new InvalidArgumentError(`It must be a whole number from ${low} to ${high}.`);
  };
}

/** A parser for one of a few numbers. */
export function oneOf(allowed: readonly number[]): (text: string) => number {
  return (text) => {
    if (allowed.map(String).includes(text)) return Number(text);
    throw new InvalidArgumentError(`It must be one of ${allowed.join(", ")}.`);
  };
}

/** A parser that gathers a flag's uses in a list. */
export function repeatable<T>(parse: (text: string) => T): (text: string, earlier?: T[]) => T[] {
  return (text, earlier = []) => [...earlier, parse(text)];
}

export function finiteNumber(text: string): number {
  if (text.trim() !== "" && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError("It must be a finite number.");
}

/** Parses a shape such as `6144x4096`, `6144×4096` or `6144,4096`. */
export function parseShape(text: string): number[] {
  const sizes = shapeIn(text);
  if (sizes) return sizes;
  throw new InvalidArgumentError(
    `It must be 1 to ${MAX_RANK} positive sizes joined by x, such as 6144x4096.`,
  );
}

export function dtypeOption(help: string): Option {
  return new Option("--dtype <dtype>", help).choices(DTYPES);
}

/** It has no default of its own, which would win over a suite's seed. */
export function seedOption(): Option {
  return new Option("--seed <n>", "the seed of the inputs (default: 1)")
    .argParser(integerIn(0, 2 ** 32 - 1));
}

export function repeatsOption(): Option {
  return new Option("--timing-repeats <n>", "take exactly this many samples")
    .argParser(integerIn(1, 100_000));
}

/** Adds the flags that say how hard a shader is examined. */
export function addSanitizeFlags(command: Command): Command {
  const help = "run every workgroup on the CPU, for races and overruns; or none";
  return command
    .addOption(new Option("--sanitize <mode>", help).choices(["full", "off"]))
    .option("--strict", "also fail on warnings, and where a check could not be made");
}

function modelOption(name: keyof MemoryModel, what: string, allowed: readonly number[]): Option {
  const help = `explain for a GPU with this many ${what} (default: ${DEFAULT_MODEL[name]})`;
  return new Option(`--${name} <n>`, help).implies({ explain: true }).argParser(oneOf(allowed));
}

/** Adds `--explain`, and the flags that choose its model. */
export function addExplainFlags(command: Command): Command {
  return command
    .option("--explain", "say what limits each kernel, and what each line's memory traffic costs")
    .addOption(modelOption("lanes", "lanes in a subgroup", SUBGROUP_SIZES))
    .addOption(modelOption("banks", "banks of workgroup memory", BANK_COUNTS));
}
