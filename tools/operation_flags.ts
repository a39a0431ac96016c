import type { Command } from "commander";
import { OPERATIONS } from "../bench/families.ts";
import type { Options } from "../bench/cases/operation.ts";
import { flagOf } from "../bench/cases/options.ts";

const OPTION_NAMES = new Set(OPERATIONS.flatMap(({ options }) => Object.keys(options)));

/** Adds a flag for every option of the operations. */
export function addOperationFlags(command: Command): Command {
  for (const name of OPTION_NAMES) {
    const owners = OPERATIONS.filter(({ options }) => name in options);
    const meanings = Map.groupBy(owners, ({ options: { [name]: spec } }) => {
      if (spec.default === false) return spec.description;
      const choices = spec.choices ? `${spec.choices.join(" or ")}; ` : "";
      return `${spec.description} (${choices}default ${spec.default})`;
    });
    const lines = Array.from(
      meanings,
      ([meaning, sharing]) => `${sharing.map((each) => each.name).join(", ")}: ${meaning}`,
    );
    const isSwitch = owners[0].options[name].default === false;
    command.option(`${flagOf(name)}${isSwitch ? "" : " <value>"}`, lines.join("\n"));
  }
  return command;
}

/** The options among a command's flags, as typed: their types depend on the operation. */
export function givenOptions(flags: object): Options {
  return Object.fromEntries(Object.entries(flags).filter(([name]) => OPTION_NAMES.has(name)));
}
