import { InputError } from "../../kernels/runtime/mod.ts";
import { roundUp } from "../../kernels/runtime/tensor/layout.ts";
import type { Input, Tolerance } from "../cases/case.ts";
import type { Runner } from "../harness/runner.ts";
import type { Result } from "../results/results.ts";
import { bytesIn } from "./binding/buffers.ts";
import { scalarOf, tailOf } from "./binding/layouts.ts";
import { type Wire, ZEROS } from "./binding/wiring.ts";
import { type Kit, shaderCase } from "./shader_case.ts";
import type { TrySubject } from "./work/task.ts";
import { withTolerance } from "../cases/default_tolerances.ts";

/** What a few thousand terms lose when they are added in f16. It serves a hint, never a verdict. */
const OF_SUMS_IN_F16: Tolerance = { rtol: 0.02, scaled: 0.03 };

function typeHint(wire: Wire, { declared, valueShapes = {} }: TrySubject): string | undefined {
  const { resource: { name, contents }, input = "", output } = wire;
  const tensor = output ? declared.outputs[output] : declared.inputs[input];
  if (!tensor || input in valueShapes) return undefined;
  const scalar = scalarOf(contents);
  // Words may hold any dtype but the 8-byte ones, which are seldom meant.
  const holdsWords = /^[iu]32$/.test(scalar) && !tensor.dtype.endsWith("64");
  if (scalar !== tensor.dtype && !holdsWords) {
    const flag = `; ${output ? "--out" : "--in"} ${output ?? input}=${scalar} changes that`;
    return `${name} holds ${scalar}, but ${output ?? input} is ${tensor.dtype}` +
      (declared.options ? flag : "");
  }
  const stride = tailOf(contents)?.stride ?? 1;
  const leftOver = roundUp(bytesIn(tensor), 4) % stride;
  if (!output || leftOver === 0) return undefined;
  return `${name} has elements of ${stride} bytes, so its last ${leftOver} bytes are out of reach ` +
    `at this size; --shape picks another`;
}

/** A hint that rests on this is a fact, not a guess. */
async function isRight(runner: Runner, kit: Kit, subject: () => TrySubject): Promise<boolean> {
  try {
    const declared = { ...shaderCase(kit, subject()), sanitize: false } as const;
    return (await runner.check(declared, kit.variant)).status === "pass";
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

/** The outputs that a kernel reads, or adds to, though nothing gives them a first value. */
function accumulators({ passes }: Kit): Wire[] {
  return passes.flatMap(({ wires, entry: { source: { code } } }) =>
    wires.filter(({ resource: { name }, input, output }) => {
      const use = String.raw`\b${name}\s*[[.]`;
      const read = String
        .raw`${use}[^;=]*[-+|^]=|=[^;{]*${use}|atomic(?!Store)\w+\(\s*&\s*${name}\b`;
      return output && !input && new RegExp(read, "u").test(code);
    })
  );
}

async function zerosHint(
  runner: Runner,
  kit: Kit,
  subject: TrySubject,
): Promise<string | undefined> {
  const added = accumulators(kit);
  const passes = kit.passes.map((pass) => ({
    ...pass,
    wires: pass.wires.map((wire) => added.includes(wire) ? { ...wire, input: ZEROS } : wire),
  }));
  if (added.length === 0 || !await isRight(runner, { ...kit, passes }, () => subject)) return;
  const flags = added.map(({ resource, output }) => `--bind ${resource.name}=${ZEROS},${output}`);
  return `It adds to its output, and is right if that starts as zeros: give ${flags.join(" ")}`;
}

/** The default launch suits an invocation for each element along x, and this shader may be another. */
function launchHint(
  { dispatches = [], reason = "", findings = [] }: Result,
  { passes }: Kit,
): string | undefined {
  if (dispatches.length === 0) return undefined;
  const { grid, workgroupSize } = dispatches.at(-1)!;
  const { pass, entry: { source: { code } } } = passes.at(-1)!;
  const isFlat = grid[1] === 1 && /\b\w*(id|group)\w*\.y\b/i.test(code);
  const isDefault = (pass.workgroups ?? pass.perThread) === undefined;
  const overruns = findings.some(({ message }) => /writes .*, but |two workgroups/.test(message));
  const isSuspect = isDefault && (isFlat || overruns && /\bworkgroup_id\b/.test(code));
  if (!isSuspect && !reason.includes("never written")) return undefined;
  return `The launch was ${grid.join("×")} workgroups of ${workgroupSize}` +
    (isFlat ? ", yet the shader reads a y; give --workgroups X,Y" : "; --workgroups sets another");
}

/** A generated shader has its sizes built in, and only fields and overrides are filled. */
function constantHints({ passes, automatic }: Kit): string[] {
  return passes.flatMap(({ entry: { module } }) =>
    module.constants.filter(({ name }) => automatic.has(name)).flatMap(({ name }) => {
      const [own, wanted] = [module.valueOf(name), automatic.get(name)];
      if (typeof own !== "number" || Math.fround(own) === Math.fround(Number(wanted))) return [];
      return `Its const ${name} is ${own}, but the work has ${wanted}; an override would follow`;
    })
  );
}

/** Such as the weight of a norm, which some runtimes apply in another kernel. */
function unreadHints({ passes }: Kit, { declared: { inputs, options } }: TrySubject): string[] {
  const read = passes.flatMap(({ wires }) => wires.map(({ input }) => input));
  return Object.entries(options ? inputs : {})
    .filter(([name, { fill }]) => !read.includes(name) && !isConstant(fill))
    .map(([name, { dtype }]) => {
      const value = /bias/.test(name) ? 0 : 1;
      return `It never reads ${name}, which --in ${name}=${dtype}:${value}..${value} makes constant`;
    });
}

function isConstant(fill: Input["fill"]): boolean {
  return typeof fill === "object" && fill.range[0] === fill.range[1];
}

/** Changes to the work that would make the shader right, by the words that say so. */
function alternatives({ passes }: Kit, subject: TrySubject): [string, () => TrySubject][] {
  const others = Object.entries(subject.lookalikes ?? {})
    .map(([words, other]): [string, () => TrySubject] => [`It is right ${words}`, other]);
  if (!passes.some(({ entry }) => entry.module.enables.includes("f16"))) return others;
  const loosened = (): TrySubject => ({
    ...subject,
    declared: withTolerance(subject.declared, () => OF_SUMS_IN_F16),
  });
  const words = "It is as near as arithmetic in f16 comes; compute in f32, or give a wider --atol";
  return [...others, [words, loosened]];
}

/** The likely causes of wrong values, the surest kind alone. */
async function causes(
  result: Result,
  runner: Runner,
  kit: Kit,
  subject: TrySubject,
): Promise<string[]> {
  const launch = launchHint(result, kit);
  if (launch) return [launch];
  for (const [words, other] of alternatives(kit, subject)) {
    if (await isRight(runner, kit, other)) return [words];
  }
  return [...constantHints(kit), ...unreadHints(kit, subject)];
}

/** A failure's reason, with any likely cause that lies in how the shader was bound or launched. */
export async function explained(
  result: Result,
  runner: Runner,
  kit: Kit,
  subject: TrySubject,
): Promise<string> {
  const { reason = "" } = result;
  const withHints = (hints: (string | undefined)[], text = reason): string =>
    [text, ...hints].filter(Boolean).join(". ");
  if (!/elements are wrong|held before/.test(reason)) {
    return withHints(/out-of-bounds|race/.test(reason) ? [launchHint(result, kit)] : []);
  }
  const types = kit.passes.flatMap(({ wires }) => wires.map((it) => typeHint(it, subject)));
  if (types.some(Boolean)) return withHints(types);
  const zeros = await zerosHint(runner, kit, subject);
  if (zeros) return withHints([zeros], reason.replaceAll(" (never written)", ""));
  return withHints(await causes(result, runner, kit, subject));
}
