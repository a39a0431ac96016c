import { type Command, Option } from "commander";

/** The flags that `addSanitizeFlags` adds, which are also options of a `Runner`. */
export interface SanitizeFlags {
  sanitize?: "full" | "off";
  strict?: boolean;
}

/** Adds the flags that say how hard a shader is examined. */
export function addSanitizeFlags(command: Command): Command {
  return command
    .addOption(
      new Option(
        "--sanitize <mode>",
        "run every workgroup on the CPU, for races and overruns; or none",
      )
        .choices(["full", "off"]),
    )
    .option("--strict", "also fail on warnings, and where a check could not be made");
}
