import { type Command, InvalidArgumentError, Option } from "commander";
import type { MemoryModel } from "../bench/results/results.ts";
import { BANK_COUNTS, DEFAULT_MODEL } from "../wgsl/check/traffic/counts.ts";
import { SUBGROUP_SIZES } from "../wgsl/sanitize.ts";

/** The flags that `addExplainFlags` adds. */
export interface ExplainFlags extends Partial<MemoryModel> {
  explain?: boolean;
}

function modelOption(name: keyof MemoryModel, what: string, allowed: readonly number[]): Option {
  const help = `explain for a GPU with this many ${what} (default: ${DEFAULT_MODEL[name]})`;
  return new Option(`--${name} <n>`, help).implies({ explain: true }).argParser((text) => {
    if (allowed.map(String).includes(text)) return Number(text);
    throw new InvalidArgumentError(`It must be one of ${allowed.join(", ")}.`);
  });
}

/** Adds `--explain`, and the flags that choose its model. */
export function addExplainFlags(command: Command): Command {
  return command
    .option("--explain", "say what limits each kernel, and what each line's memory traffic costs")
    .addOption(modelOption("lanes", "lanes in a subgroup", SUBGROUP_SIZES))
    .addOption(modelOption("banks", "banks of workgroup memory", BANK_COUNTS));
}

/** A `Runner`'s option `explain`. */
export function explainOptionOf(
  { explain, lanes, banks }: ExplainFlags,
): Partial<MemoryModel> | undefined {
  return explain ? { lanes, banks } : undefined;
}
