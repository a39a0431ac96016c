// Puts a result in its author's terms: their own files, and the flag that a failure calls for.

import { InputError, roundUp } from "../../kernels/runtime/mod.ts";
import { tokenize } from "../../wgsl/read/syntax/tokens.ts";
import type { ExpandedSource } from "../../wgsl/read/template/source.ts";
import type { Tolerance } from "../cases/case.ts";
import { withGiven, withTolerance } from "../cases/default_tolerances.ts";
import type { Runner } from "../harness/runner.ts";
import type { Result } from "../results/results.ts";
import { trailingArray } from "../../wgsl/read/values/types.ts";
import { bytesIn, scalarOf } from "./binding/layouts.ts";
import { mixesTypes } from "./binding/structs.ts";
import { type Wire, ZEROS } from "./binding/wiring.ts";
import type { BuiltPass, BuiltVariant } from "./build.ts";
import { shaderCase } from "./shader_case.ts";
import type { TryCase } from "./work/task.ts";

/** What a few thousand terms lose when they are added in f16. It serves a hint, never a verdict. */
const OF_SUMS_IN_F16: Tolerance = { rtol: 0.02, scaled: 0.03 };

const NARROWER_DOMAIN = "If it never meets such inputs, declare its domain with --range LOW,HIGH";

/** Findings, accesses and the trace point into the author's files, not their expansion. */
function inAuthorsFiles(result: Result, passes: readonly BuiltPass[]): Result {
  const sourceOf = (label?: string): ExpandedSource | undefined =>
    passes.find(({ pass }) => pass.label === label)?.entry.source;
  const findings = result.findings?.map((finding) => {
    if (finding.kind === "hard-input") {
      return { ...finding, message: `${finding.message}. ${NARROWER_DOMAIN}` };
    }
    const source = sourceOf(finding.file);
    if (!source || !finding.line) return finding;
    const origin = source.locate(finding.line, finding.column ?? 1);
    const message = finding.message.replace(/\bline (\d+)/g, (_, at) => {
      const { file, line } = source.locate(Number(at), 1);
      return file === origin.file ? `line ${line}` : `line ${line} of ${file}`;
    });
    return { ...finding, ...origin, message };
  });
  const trace = result.trace?.map((step) => {
    const { file, line, source } = sourceOf(step.file)!.locate(step.line, 1);
    return { ...step, file, line, source };
  });
  const accesses = result.accesses?.map((access) => ({
    ...access,
    ...sourceOf(access.file)!.locate(access.line, access.column),
  }));
  return { ...result, findings, trace, accesses };
}

function typeHints(wire: Wire, { inputs, outputs, options, valueShapes = {} }: TryCase): string[] {
  const { resource: { name, contents, texture }, input = "", output } = wire;
  const tensor = output ? outputs[output] : inputs[input];
  if (!tensor || input in valueShapes || texture || mixesTypes(contents)) return [];
  const scalar = scalarOf(contents);
  // Words may hold any dtype but the 8-byte ones, which are seldom meant.
  const holdsWords = /^[iu]32$/.test(scalar) && !tensor.dtype.endsWith("64");
  if (scalar !== tensor.dtype && !holdsWords) {
    const flag = `; ${output ? "--out" : "--in"} ${output ?? input}=${scalar} changes that`;
    return [
      `${name} holds ${scalar}, but ${output ?? input} is ${tensor.dtype}${options ? flag : ""}`,
    ];
  }
  const stride = trailingArray(contents)?.stride ?? 1;
  const leftOver = roundUp(bytesIn(tensor), 4) % stride;
  if (!output || leftOver === 0) return [];
  return [
    `${name} has elements of ${stride} bytes, so its last ${leftOver} bytes are out of reach ` +
    `at this size; --shape picks another`,
  ];
}

/** The default launch suits an invocation for each element along x, and this shader may be another. */
function launchHints(
  { dispatches, reason = "", findings = [] }: Result,
  { passes }: BuiltVariant,
): string[] {
  if (!dispatches?.length) return [];
  const [{ grid, workgroupSize }, last] = [dispatches.at(-1)!, passes.at(-1)!];
  const words = tokenize(last.entry.source.code).map(({ text }) => text);
  const isFlat = grid[1] === 1 &&
    words.some((word, at) =>
      /(id|group)/i.test(word) && /^\.x?yz?$/.test(words[at + 1] + words[at + 2])
    );
  const isDefault = (last.pass.workgroups ?? last.pass.perThread) === undefined;
  const overruns = findings.some(({ message }) => /writes .*, but |two workgroups/.test(message));
  const isSuspect = isDefault && (isFlat || overruns && words.includes("workgroup_id"));
  if (!isSuspect && !reason.includes("never written")) return [];
  return [
    `The launch was ${grid.join("×")} workgroups of ${workgroupSize}` +
    (isFlat ? ", yet the shader reads a y; give --workgroups X,Y" : "; --workgroups sets another"),
  ];
}

/** A generated shader has its sizes built in, and only fields and overrides are filled. */
function constantHints({ passes }: BuiltVariant): string[] {
  return passes.flatMap(({ entry: { module }, automatic }) =>
    module.constants.filter((name) => automatic.has(name)).flatMap((name) => {
      const [own, wanted] = [module.valueOf(name), automatic.get(name)];
      if (typeof own !== "number" || Math.fround(own) === Math.fround(Number(wanted))) return [];
      return `Its const ${name} is ${own}, but the work has ${wanted}; an override would follow`;
    })
  );
}

/** Such as the weight of a norm, which some runtimes apply in another kernel. */
function unreadHints(wires: readonly Wire[], { inputs, options }: TryCase): string[] {
  return Object.entries(options ? inputs : {}).flatMap(([name, { dtype, fill }]) => {
    const isConstant = typeof fill === "object" && fill.range[0] === fill.range[1];
    if (isConstant || wires.some(({ input }) => input === name)) return [];
    const value = /bias/.test(name) ? 0 : 1;
    return `It never reads ${name}, which --in ${name}=${dtype}:${value}..${value} makes constant`;
  });
}

/** The likely causes of wrong values, the surest kind alone. Most are proved by a further run. */
async function causesOf(
  result: Result,
  runner: Runner,
  built: BuiltVariant,
  tried: TryCase,
): Promise<string[]> {
  const isRight = async (variant: BuiltVariant, on: () => TryCase): Promise<boolean> => {
    try {
      const declared = shaderCase(variant, { ...on(), hardCases: undefined, sanitize: false });
      return (await runner.check(declared, variant.name)).status === "pass";
    } catch (error) {
      if (error instanceof InputError) return false;
      throw error;
    }
  };
  const wires = built.passes.flatMap(({ wires }) => wires);
  const types = wires.flatMap((wire) => typeHints(wire, tried));
  if (types.length > 0) return types;

  const blank = wires.filter(({ input, output }) => output && !input);
  const passes = built.passes.map((pass) => ({
    ...pass,
    wires: pass.wires.map((wire) => blank.includes(wire) ? { ...wire, input: ZEROS } : wire),
  }));
  if (blank.length > 0 && await isRight({ ...built, passes }, () => tried)) {
    const flags = blank.map(({ resource, output }) => `--bind ${resource.name}=${ZEROS},${output}`);
    return [`It is right if its output starts as zeros: give ${[...new Set(flags)].join(" ")}`];
  }
  const launch = launchHints(result, built);
  if (launch.length > 0) return launch;
  for (const [words, other] of Object.entries(tried.lookalikes ?? {})) {
    const held = (): TryCase =>
      withTolerance(other(), ({ tolerance }) => withGiven(tolerance, built.trial.experiment));
    if (await isRight(built, held)) return [`It is right ${words}`];
  }
  const mayRound = built.passes.some(({ entry }) => entry.module.enables.includes("f16")) &&
    !result.findings?.some(({ severity }) => severity === "error");
  if (mayRound && await isRight(built, () => withTolerance(tried, () => OF_SUMS_IN_F16))) {
    return ["It is as near as arithmetic in f16 comes; compute in f32, or give a wider --atol"];
  }
  return [...constantHints(built), ...unreadHints(wires, tried)];
}

/** A result that points into its author's files, and names any flag that would mend a failure. */
export async function withHints(
  raw: Result,
  runner: Runner,
  built: BuiltVariant,
  tried: TryCase,
): Promise<Result> {
  const result = inAuthorsFiles(raw, built.passes);
  let { reason = "" } = result;
  let hints: string[] = [];
  if (reason.includes("hard-input")) hints = ["--range declares a narrower domain"];
  else if (/elements are wrong|held before/.test(reason)) {
    hints = await causesOf(result, runner, built, tried);
  } else if (/out-of-bounds|race|never written/.test(reason)) hints = launchHints(result, built);
  // Adding to the poison leaves it as it was, in every element.
  if (hints[0]?.includes(ZEROS) && /: (\d+) of \1 /.test(reason)) {
    reason = reason.replaceAll(" (never written)", "");
  }
  return hints.length > 0 ? { ...result, reason: [reason, ...hints].join(". ") } : result;
}
