import { type Command, InvalidArgumentError } from "commander";
import { OPERATIONS } from "../bench/families.ts";
import {
  type Operation,
  type Options,
  type OptionSpec,
  type OptionValue,
  withDefaults,
} from "../bench/harness/operation.ts";
import { InputError } from "../kernels/runtime/mod.ts";
import { finiteNumber } from "./flag_parsers.ts";

const OPTION_NAMES = [...new Set(OPERATIONS.flatMap(({ options }) => Object.keys(options)))];

function flagOf(name: string): string {
  return `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

/** The operation called `name`. */
export function findOperation(name: string): Operation {
  const operation = OPERATIONS.find((each) => each.name === name);
  if (operation) return operation;
  const names = OPERATIONS.map((each) => each.name).join(", ");
  throw new InputError(`unknown operation "${name}"; choose one of ${names}`);
}

/** Adds a flag for every option of every operation. `optionsFrom` reads them. */
export function addOperationFlags(command: Command): Command {
  for (const name of OPTION_NAMES) {
    const owners = OPERATIONS.filter(({ options }) => name in options);
    const meanings = Map.groupBy(owners, ({ options: { [name]: spec } }) => {
      const choices = spec.choices ? `${spec.choices.join(" or ")}; ` : "";
      return `${spec.description} (${choices}default ${spec.default})`;
    });
    const lines = Array.from(
      meanings,
      ([meaning, operations]) => `${operations.map((each) => each.name).join(", ")}: ${meaning}`,
    );
    command.option(`${flagOf(name)} <value>`, lines.join("\n"));
  }
  return command;
}

function parseValue(text: string, spec: OptionSpec): OptionValue {
  if (typeof spec.default === "number") return finiteNumber(text);
  if (typeof spec.default !== "string") return text.split(",").map(finiteNumber);
  if (!spec.choices || spec.choices.includes(text)) return text;
  throw new InvalidArgumentError(`It must be ${spec.choices.join(" or ")}.`);
}

/** An operation's options. A flag's type depends on the operation, so it is parsed only here. */
export function optionsFrom(operation: Operation, flags: object): Options {
  const given: Record<string, OptionValue> = {};
  for (const [name, text] of Object.entries(flags)) {
    if (!OPTION_NAMES.includes(name)) continue;
    const spec = operation.options[name];
    if (!spec) {
      const own = Object.keys(operation.options).map(flagOf).join(", ") || "no options";
      throw new InputError(`${operation.name} has no ${flagOf(name)}; it takes ${own}`);
    }
    try {
      given[name] = parseValue(text, spec);
    } catch (error) {
      if (!(error instanceof InvalidArgumentError)) throw error;
      const advice = Array.isArray(spec.default)
        ? `It must be finite numbers joined by commas, such as ${spec.default}.`
        : error.message;
      throw new InputError(`${flagOf(name)} "${text}" is invalid. ${advice}`);
    }
  }
  return withDefaults(operation, given);
}
