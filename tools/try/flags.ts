import { type Command, InvalidArgumentError } from "commander";
import { flagOf } from "../../bench/cases/options.ts";
import { OPERATIONS } from "../../bench/families.ts";
import type { Assignments, Experiment, ShaderSweep, TryWork } from "../../bench/try/experiment.ts";
import { distinctStems } from "../../bench/try/files.ts";
import { InputError } from "../../kernels/runtime/mod.ts";
import {
  addExplainFlags,
  addSanitizeFlags,
  dtypeOption,
  finiteNumber,
  parseShape,
  repeatable,
  repeatsOption,
  seedOption,
} from "../flags.ts";
import { addMeasureFlags, type MeasureFlags } from "../measure.ts";
import { addOperationFlags, givenOptions } from "../operation_flags.ts";

/** The flags that may begin with `SHADER:`, to reach one of several shaders alone. */
const SCOPED = {
  entry: ["<name>", "the entry point, if there are several", String],
  define: ["<name[=value]>", "for #if, #ifdef and {{NAME}}", defines],
  bind: ["<var=tensor>", "map a variable; VAR=x,y is in place", assignments],
  set: ["<name=expr>", "fill a uniform's field or an override", assignments],
  scratch: ["<var=expr>", "give a variable this many bytes to work in", assignments],
  workgroups: ["<x,y,z>", "the grid (default: an invocation for each output element)", String],
  perThread: ["<expr>", "output elements for each invocation (default: 1)", String],
  sweep: ["<name=list>", "vary an override, field, const or define; repeatable", sweeps],
  where: ["<expr>", "keep the combinations that meet this; repeatable", repeatable(String)],
} as const;

const SCOPED_FLAGS = Object.keys(SCOPED) as (keyof typeof SCOPED)[];

/** Such a flag's values, by the shader that each is for. The key `undefined` means all. */
type ByShader = Map<string | undefined, unknown>;

/** The scope of the shader that `--ref` names. */
const REF = "ref";

/** The flags of `kgauge try`. */
export type TryFlags =
  & Omit<TryWork, "options" | "ref">
  & Partial<Record<keyof typeof SCOPED, ByShader>>
  & MeasureFlags
  & {
    ref?: string;
    name?: string;
    init?: boolean;
    list?: boolean;
    save?: string;
    print?: { workgroup: number; invocation: number };
    watch?: boolean;
  };

/** The other flags that describe one experiment. Each is the field of its name. */
const WORK_FLAGS = [
  ...["name", "op", "shape", "dtype", "case", "in", "out", "size", "ref"] as const,
  ...["range", "rtol", "atol", "flops", "allowVariation"] as const,
];

/** The flags that a suite's kernels have as keys, but for the operations' options. */
export const KERNEL_FLAGS = [...SCOPED_FLAGS, ...WORK_FLAGS];

function assignment(text: string, mayBeBare = false): [name: string, value: string] {
  const [, name, value] = /^\s*([\p{XID_Continue}.[\]]+)\s*(?:=\s*(.*))?$/su.exec(text) ?? [];
  if (name && (value || mayBeBare)) return [name, value ?? ""];
  throw new InvalidArgumentError("It must be NAME=VALUE.");
}

function assignments(text: string, earlier?: Assignments): Assignments {
  return { ...earlier, ...Object.fromEntries([assignment(text)]) };
}

function defines(text: string, earlier?: Assignments): Assignments {
  return { ...earlier, ...Object.fromEntries([assignment(text, true)]) };
}

function sweeps(text: string, earlier?: ShaderSweep["sweep"]): ShaderSweep["sweep"] {
  const [name, list] = assignment(text);
  const values = list.split(",").map((part) => part.trim()).map((part) => {
    if (part !== "" && Number.isFinite(Number(part))) return Number(part);
    if (/^[\w.<>+-]+$/.test(part)) return part;
    throw new InvalidArgumentError(`It takes numbers or words joined by commas, not "${part}".`);
  });
  return { ...earlier, [name]: [...new Set(values)] };
}

/** Takes `a=f32[M,K]`, or several such joined by commas. */
function tensors(text: string, earlier: Assignments = {}): Assignments {
  return text.split(/,(?=\s*[\w.]+\s*=)/).reduce((all, part) => assignments(part, all), earlier);
}

function sizes(text: string): Record<string, number> {
  const named = text.split(",").map((part) => assignment(part));
  return Object.fromEntries(named.map(([name, value]) => [name, finiteNumber(value)]));
}

function tolerance(text: string): number {
  if (finiteNumber(text) >= 0) return Number(text);
  throw new InvalidArgumentError("It must be 0 or more.");
}

function range(text: string): number[] {
  const bounds = text.split(/,|:|\.\./).map(finiteNumber);
  if (bounds.length === 2 && bounds[0] < bounds[1]) return bounds;
  throw new InvalidArgumentError("It must be LOW,HIGH with LOW below HIGH, such as -8,8.");
}

function invocation(text: string): TryFlags["print"] {
  const [, workgroup, invocation] = /^\s*(\d+)\s*,\s*(\d+)\s*$/.exec(text)?.map(Number) ?? [];
  if (workgroup !== undefined) return { workgroup, invocation };
  throw new InvalidArgumentError("It must be two flat indices, such as 0,17.");
}

function addWorkFlags(command: Command): Command {
  command.optionsGroup("The work:")
    .option("--op <name>", `a built-in operation: ${OPERATIONS.map((it) => it.name).join(", ")}`)
    .option(
      "--shape <sizes>",
      "its size; repeatable (default: several, some ragged)",
      repeatable(parseShape),
    )
    .addOption(dtypeOption("of the operation's inputs, or of the case's outputs"))
    .option(
      "--case <tensors>",
      "saved inputs and want.* answers: FILE.safetensors, NAME=FILE.npy or NAME=FILE:TENSOR; " +
        "repeatable",
      repeatable(String),
    )
    .option(
      "--in <name=type>",
      "a generated input, such as a=f32[M,K], b=q4_0[N,K] or i=u32[N]:0..M",
      tensors,
    )
    .option("--out <name=type>", "an output, such as y=f32[M,N]", tensors)
    .option("--size <name=n,...>", "one case, such as M=64,K=33; repeatable", repeatable(sizes))
    .option("--ref <file>", "the answers: a .js or .ts module's function, or a simple shader")
    .option("--name <name>", "make the ids try/NAME/…");
  return addOperationFlags(command);
}

function addShaderFlags(command: Command): Command {
  command.optionsGroup("The shader (begin with STEM: for one of several, or ref:):");
  for (const [flag, [argument, help, parse]] of Object.entries(SCOPED)) {
    command.option(`${flagOf(flag)} ${argument}`, help, (text, earlier: ByShader = new Map()) => {
      const [, shader, value] = /^(?:([^:=]+):)?(.*)$/s.exec(text)!;
      return earlier.set(shader, parse(value, earlier.get(shader) as never));
    });
  }
  return command;
}

/** Adds `try`'s flags. */
export function addTryFlags(command: Command): Command {
  addShaderFlags(addWorkFlags(command)).optionsGroup("Checking and timing:");
  addExplainFlags(addSanitizeFlags(command))
    .option("--print <workgroup,invocation>", "show what one invocation computes", invocation)
    .option("--rtol <n>", "the relative tolerance (default: by dtype)", tolerance)
    .option(
      "--atol <n>",
      "the absolute tolerance (default: by the scale of the answers)",
      tolerance,
    )
    .option(
      "--range <low,high>",
      "the bounds of the inputs (default: the operation's, or -1,1)",
      range,
    )
    .option("--allow-variation", "let runs differ within the tolerance, as atomic sums do")
    .option(
      "--flops <expr>",
      "the arithmetic in one launch (default: the operation's, or --explain's count)",
    )
    .option("--warm", "reuse one set of tensors, which may stay in the cache")
    .addOption(repeatsOption())
    .addOption(seedOption())
    .optionsGroup("Options:")
    .option("--init", "print a working shader for --op, and run nothing")
    .option("--list", "print --op's cases, with --json for a peer, and run nothing")
    .option("--save <file.toml>", "also write this command as a suite")
    .option("--watch", "run again whenever a file is saved");
  return addMeasureFlags(command);
}

/** The experiment that a command line describes. */
export function experimentOf(files: readonly string[], flags: TryFlags): Experiment {
  const stems = distinctStems(files);
  for (const flag of SCOPED_FLAGS) {
    const reachesRef = flags.ref !== undefined && flag !== "sweep" && flag !== "where";
    const scopes = reachesRef ? [...stems, REF] : stems;
    const stray = flags[flag]?.keys().find((shader) => shader && !scopes.includes(shader));
    if (!stray) continue;
    throw new InputError(
      `${flagOf(flag)} is for ${stray}, but the shaders are ${scopes.join(", ")}`,
    );
  }
  const setupOf = (shader?: string): object =>
    Object.fromEntries(SCOPED_FLAGS.map((flag) => [flag, flags[flag]?.get(shader)]));
  return {
    ...Object.fromEntries(WORK_FLAGS.map((flag) => [flag, flags[flag]])),
    options: givenOptions(flags),
    ...setupOf(),
    ref: flags.ref === undefined ? undefined : { file: flags.ref, ...setupOf(REF) },
    shaders: files.map((file, index) => ({ file, ...setupOf(stems[index]) })),
  };
}
