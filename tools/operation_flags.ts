import type { Command } from "commander";
import { OPERATIONS } from "../bench/families.ts";
import type { Operation, Options } from "../bench/cases/operation.ts";
import { findOperation as findAmong, flagOf, parseOptions } from "../bench/cases/options.ts";

/** The operations that the library has kernels for. The rest are for `try` alone. */
export const LIBRARY_OPERATIONS: readonly Operation[] = OPERATIONS.filter(({ plan }) => plan);

function optionNames(operations: readonly Operation[]): string[] {
  return [...new Set(operations.flatMap(({ options }) => Object.keys(options)))];
}

/** The library's operation called `name`. */
export function findOperation(name: string): Operation {
  return findAmong(LIBRARY_OPERATIONS, name);
}

/** Adds a flag for every option of the operations. */
export function addOperationFlags(command: Command, operations = LIBRARY_OPERATIONS): Command {
  for (const name of optionNames(operations)) {
    const owners = operations.filter(({ options }) => name in options);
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
  const names = optionNames(OPERATIONS);
  return Object.fromEntries(Object.entries(flags).filter(([name]) => names.includes(name)));
}

/** An operation's options, from a command's flags. */
export function optionsFrom(operation: Operation, flags: object): Options {
  return parseOptions(operation, givenOptions(flags));
}
