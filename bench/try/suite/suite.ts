import { parse, stringify, TomlError } from "smol-toml";
import * as v from "valibot";
import { InputError } from "../../../kernels/runtime/mod.ts";
import { pathBeside } from "../../../wgsl/read/template/template.ts";
import type { Operation } from "../../cases/operation.ts";
import { camelCase, flagOf } from "../../cases/options.ts";
import type { RunnerOptions } from "../../harness/runner.ts";
import { nearestWord } from "../../results/filters.ts";
import type { Experiment } from "../experiment.ts";
import { splitName, stemOf } from "../files.ts";
import { keysOf, SUITE_FORMAT, suiteSchema } from "./schema.ts";

const MOST_CHARACTERS = 2 ** 20;

/** Many experiments, and how to run them. */
export interface Suite {
  experiments: Experiment[];
  options: Pick<RunnerOptions, "seed" | "strict" | "sanitize" | "warm" | "repeats">;
}

type TomlTable = Record<string, unknown>;

/** The fields whose keys in a file are not their names in kebab case. */
const KEYS: Readonly<Record<string, string>> = {
  shaders: "shader",
  passes: "pass",
  repeats: "timing-repeats",
};
const HOLDERS = ["shader", "pass", "ref"];

function keyOf(field: string): string {
  return KEYS[field] ?? flagOf(field).slice(2);
}

function fieldOf(key: string): string {
  return Object.keys(KEYS).find((field) => KEYS[field] === key) ?? camelCase(key);
}

/** A table with its keys renamed and its paths moved, and likewise the tables in it. */
function converted(
  table: object,
  rename: (key: string) => string,
  move: (path: string) => string,
): TomlTable {
  const moveSpec = (spec: string): string => {
    const { name, path } = splitName(spec);
    return name ? `${name}=${move(path)}` : move(path);
  };
  const inner = (held: object): TomlTable => converted(held, rename, move);
  const entries = Object.entries(table).filter(([, value]) => value !== undefined).map(
    ([key, value]) => {
      if (key === "file") return [key, move(value)];
      if (key === "case") return [key, value.map(moveSpec)];
      if (!HOLDERS.includes(keyOf(key))) return [rename(key), value];
      return [rename(key), Array.isArray(value) ? value.map(inner) : inner(value)];
    },
  );
  return Object.fromEntries(entries);
}

/** The tables that hold a fault, such as `kernel 2` and `pass 1`. The parser keeps no lines. */
function tablesOf({ path }: v.BaseIssue<unknown>): string[] {
  const keys = path?.map(({ key }) => key) ?? [];
  return keys.flatMap((key, at) => {
    const index = keys[at + 1];
    const isTable = typeof index === "number" && ["kernel", ...HOLDERS].includes(key as string);
    return isTable ? `${key} ${index + 1}` : [];
  });
}

function faultOf(issue: v.BaseIssue<unknown>, options: readonly string[]): string {
  const keys = issue.path?.map(({ key }) => key).filter((key) => typeof key === "string") ?? [];
  if (issue.type !== "strict_object" || issue.expected === "Object") {
    const problem = issue.message.replace(/^Invalid \w+: E/, "e").slice(0, 200);
    return issue.type === "check" && keys.at(-1) === "kernel"
      ? problem
      : `${keys.at(-1)}: ${problem}`;
  }
  const key = keys.at(-1)!.slice(0, 100);
  if (issue.expected !== "never") return `${keys.at(-2)} needs ${key}`;
  const [own, top] = [keysOf(keys.at(-2), options), keysOf(undefined, options)];
  if (top.includes(key)) return `${key} is for the whole suite; put it before the first [[kernel]]`;
  if (keysOf("kernel", options).includes(key)) return `${key} belongs directly in a [[kernel]]`;
  return `unknown key ${JSON.stringify(key)}; the nearest is "${nearestWord(key, own)}"`;
}

function documentOf(text: string, path: string, options: readonly string[]): TomlTable {
  const refuse = (problem: string, line?: number): never => {
    throw new InputError(`${path}${line ? `:${line}` : ""}: ${problem}`);
  };
  if (text.length > MOST_CHARACTERS) refuse("a suite may have 1 MiB at most");
  try {
    const { success, output, issues } = v.safeParse(suiteSchema(options), parse(text));
    if (success) return output.kernel ? output : refuse("it has no [[kernel]]");
    // A mistyped key also leaves the right one missing, but it is the cause.
    const issue = issues.find((it) => it.path?.[0].key === "format") ??
      issues.find(({ expected }) => expected === "never") ?? issues[0];
    return refuse([...tablesOf(issue), faultOf(issue, options)].join(": "));
  } catch (error) {
    if (error instanceof RangeError) refuse("its tables or lists nest too deeply");
    if (!(error instanceof TomlError)) throw error;
    return refuse(error.message.split("\n")[0], error.line);
  }
}

/** Reads a suite that lies at `path`. `operations` are those whose options it may set. */
export function parseSuite(text: string, path: string, operations: readonly Operation[]): Suite {
  const optionNames = [...new Set(operations.flatMap(({ options }) => Object.keys(options)))];
  const { kernel, format: _, ...options } = documentOf(text, path, optionNames.map(keyOf));
  const fromFile = (table: object): TomlTable =>
    converted(table, fieldOf, (it) => pathBeside(path, it) || ".");
  const experiments = (kernel as TomlTable[]).map((table) => {
    const { passes, shaders = [{ passes }], ...fields } = fromFile(table);
    const { option = [], other = [] } = Object.groupBy(
      Object.entries(fields),
      ([field]) => optionNames.includes(field) ? "option" : "other",
    );
    const given = { ...Object.fromEntries(other), options: Object.fromEntries(option), shaders };
    const experiment = given as Experiment;
    const [{ file, passes: [first] = [] }] = experiment.shaders;
    // An operation keeps its own ids, which its peers' results share.
    return { name: experiment.op ? undefined : stemOf(file ?? first?.file ?? path), ...experiment };
  });
  return { experiments, options: fromFile(options) };
}

/** A suite as TOML. `move` gives each path as seen from the suite's folder. */
export function formatSuite(
  { experiments, options }: Suite,
  move: (path: string) => string,
): string {
  const kernel = experiments.map(({ options, ...experiment }) => {
    const table = converted({ ...experiment, ...options }, keyOf, move);
    const short = (pass: TomlTable): unknown => Object.keys(pass).length === 1 && pass.file || pass;
    const shaders = table.shader as TomlTable[];
    const files = shaders.map(short);
    const listed = files.every((it) => typeof it === "string") ? files : shaders;
    return {
      ...table,
      shader: listed === files && files.length === 1 ? files[0] : listed,
      ref: table.ref && short(table.ref as TomlTable),
      shape: experiment.shape?.map((sizes) => sizes.join("x")),
    };
  });
  return stringify({ format: SUITE_FORMAT, ...converted(options, keyOf, move), kernel });
}
