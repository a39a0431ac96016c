import { type Command, InvalidArgumentError, Option } from "commander";
import { OPERATIONS } from "../../bench/families.ts";
import type { TryWork } from "../../bench/try/experiment.ts";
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
import { addOperationFlags } from "../operation_flags.ts";

/** The flags that may begin with `SHADER:`, to reach one of several shaders alone. */
export const SCOPED_FLAGS = [
  "entry",
  "define",
  "bind",
  "set",
  "scratch",
  "workgroups",
  "perThread",
  "sweep",
  "where",
] as const;

/** One use of such a flag. */
interface Scoped {
  shader?: string;
  /** What comes before the `=`, for the flags that assign. */
  name?: string;
  value: string;
}

/** The flags of `kgauge try`. */
export type TryFlags =
  & Omit<TryWork, "options" | "ref">
  & Partial<Record<typeof SCOPED_FLAGS[number], Scoped[]>>
  & MeasureFlags
  & {
    op?: string;
    ref?: string;
    name?: string;
    init?: boolean;
    list?: boolean;
    save?: string;
    print?: { workgroup: number; invocation: number };
    watch?: boolean;
  };

/** The other flags that describe one experiment. Each is the field of its name. */
export const WORK_FLAGS = [
  ...["name", "op", "shape", "dtype", "case", "in", "out", "size", "ref"] as const,
  ...["range", "rtol", "atol", "flops", "allowVariation"] as const,
];

function assignment(text: string, mayBeBare = false): [name: string, value: string] {
  const [, name, value] = /^\s*([\p{XID_Continue}.[\]]+)\s*(?:=\s*(.*))?$/su.exec(text) ?? [];
  if (name && (value || mayBeBare)) return [name, value ?? ""];
  throw new InvalidArgumentError("It must be NAME=VALUE.");
}

function scoped(flags: string, help: string): Option {
  const parseOne = (text: string): Scoped => {
    const [, shader, value] = /^(?:([^:=]+):)?(.*)$/s.exec(text)!;
    if (!flags.includes("=")) return { shader, value };
    const [name, assigned] = assignment(value, flags.includes("[="));
    return { shader, name, value: assigned };
  };
  return new Option(flags, help).argParser(repeatable(parseOne));
}

/** Takes `a=f32[M,K]`, or several such joined by commas. */
function tensors(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const listed = text.split(/,(?=\s*[\w.]+\s*=)/).map((part) => assignment(part));
  return { ...earlier, ...Object.fromEntries(listed) };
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
  return command.optionsGroup("The shader (begin with STEM: for one of several, or ref:):")
    .addOption(scoped("--entry <name>", "the entry point, if there are several"))
    .addOption(scoped("--define <name[=value]>", "for #if, #ifdef and {{NAME}}"))
    .addOption(scoped("--bind <var=tensor>", "map a variable; VAR=x,y is in place"))
    .addOption(scoped("--set <name=expr>", "fill a uniform's field or an override"))
    .addOption(scoped("--scratch <var=expr>", "give a variable this many bytes to work in"))
    .addOption(
      scoped("--workgroups <x,y,z>", "the grid (default: an invocation for each output element)"),
    )
    .addOption(scoped("--per-thread <expr>", "output elements for each invocation (default: 1)"))
    .addOption(
      scoped("--sweep <name=list>", "vary an override, field, const or define; repeatable"),
    )
    .addOption(scoped("--where <expr>", "keep the combinations that meet this; repeatable"));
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
