import type { Gpu } from "../../kernels/runtime/mod.ts";
import { bitcastsHalves } from "../../wgsl/check/known_faults.ts";
import { findPanic } from "../../wgsl/check/panics.ts";
import { parseWithinLimits } from "../../wgsl/read/limits.ts";
import { LimitError, placeOf, WgslError } from "../../wgsl/read/syntax/error.ts";
import { CompileError, excerptOf, type ExpandedSource } from "../../wgsl/read/template/source.ts";
import { compilerOf } from "../harness/verify/known_faults.ts";
import { entryOf, reading, type Reflected } from "./binding/entry.ts";

/** Valid WGSL that Chrome accepts, by the sign of it in the compiler's message. */
const KNOWN_GAPS: readonly [sign: RegExp, gap: string][] = [
  [/identifier: `subgroupElect`/, "it lacks subgroupElect; test subgroup_invocation_id == 0"],
  [
    /is a pointer of space|`unrestricted_pointer_parameters`/,
    "it refuses storage, uniform and workgroup pointers as arguments; use the variable itself",
  ],
  [
    /enable-extension `(chromium_|subgroup)|language extension (`subgroup|is not yet)/,
    "it lacks this extension; --on dawn may have it",
  ],
];

/** A line of the shader in a message of naga's. */
const QUOTED = /^\s*(\d+) │/;

/** The compiler gives such a bitcast a wrong type, and complains only where that is used. */
const BITCAST_GAP =
  "it cannot bitcast between f16 vectors and words; use pack2x16float and unpack2x16float";

function knownGap(message: string, code: string): string[] {
  const gap = KNOWN_GAPS.find(([sign]) => sign.test(message));
  const bitcasts = bitcastsHalves(code);
  const isBitcast = bitcasts === "surely" || bitcasts && /Unable to cast/.test(message);
  const where = "a known gap in Deno's and Firefox's compiler (naga), not in WGSL";
  if (gap) return [`This is ${where}: ${gap[1]}.`];
  return isBitcast ? [`The cause may be ${where}: ${BITCAST_GAP}.`] : [];
}

/** A name in capitals that nothing declares is most likely a define that the host supplies. */
function missingDefine(message: string): string[] {
  const name = /(?:identifier:|unknown type:|unresolved \w+(?: target)?) [`']([A-Z][A-Z\d_]*)[`']/
    .exec(message)?.[1];
  return name ? [`If ${name} is a define, give it with --define ${name}=VALUE`] : [];
}

/** For an error of types the compiler points at the whole function, but draws the expression. */
function markedExpression(drawing: string[], code: string): [number, number] | undefined {
  const marked = drawing.findLastIndex((line) => /naga::ir::Expression/.test(line));
  const quoted = drawing.slice(0, Math.max(marked, 0)).findLast((line) => QUOTED.test(line));
  if (!quoted) return undefined;
  const line = parseInt(quoted);
  // Counting from the line's end steps over the drawing's margin and its widened tabs.
  const fromEnd = quoted.trimEnd().length - drawing[marked].search(/\^|naga::/);
  return [line, Math.max((code.split("\n")[line - 1] ?? "").trimEnd().length - fromEnd, 0) + 1];
}

/** The extensions that a shader enables. Throws if it is past a limit. */
function enablesOf(code: string): string[] {
  try {
    return parseWithinLimits(code).enables;
  } catch (error) {
    // For any other fault, the device's compiler has the message that users know.
    if (error instanceof WgslError && !(error instanceof LimitError)) return [];
    throw error;
  }
}

/** Throws a `CompileError` unless the device takes the shader, or says which feature it lacks. */
async function assertCompiles(gpu: Gpu, source: ExpandedSource): Promise<void> {
  const { name, code } = source;
  const enables = reading(source, () => enablesOf(code));
  const { errors, pipelines } = gpu.context;
  const [module, outcome] = errors.capture(
    `compiling ${name}`,
    () => gpu.device.createShaderModule({ code: pipelines.dialect(code) }),
  );
  const failure = await outcome;
  if (!failure) return;
  gpu.require(name, ...(["f16", "subgroups"] as const).filter((it) => enables.includes(it)));
  const error = (await module.getCompilationInfo()).messages.find(({ type }) => type === "error");
  if (!error) throw failure;

  // naga draws the lines in question, with labels that explain. Tint gives a sentence alone.
  const [headline, ...rest] = error.message.trim().split("\n");
  const drawing = rest.filter((line) => !/^\s*┌─|^: |^\s*│?\s*$/.test(line));
  const [line, column] = markedExpression(drawing, code) ?? [error.lineNum, error.linePos];
  const origin = line > 0 ? source.locate(line, column) : undefined;
  const isNaga = drawing.some((it) => QUOTED.test(it));
  const renumbered = (text: string): string =>
    text.replace(QUOTED, (margin, at) => `${source.locate(at, 1).line} │`.padStart(margin.length));
  throw new CompileError(origin ?? name, headline.replace(/^Shader.*? error: /, ""), [
    ...origin && !isNaga ? excerptOf(origin) : [],
    ...drawing.map(renumbered),
    ...isNaga ? knownGap(error.message, code) : [],
    ...missingDefine(error.message),
    .../\{%|\$\{/.test(origin?.source ?? "")
      ? ["Expand this kind of template with its own tool, and pipe the result to: kgauge try -"]
      : [],
  ]);
}

/** Throws a `CompileError` if making a pipeline would end the process. macOS has no SPIR-V. */
function assertNoPanic(gpu: Gpu, source: ExpandedSource, entryPoint: string): void {
  const { userAgent, platform } = navigator;
  if (compilerOf(gpu) !== "naga" || !/^Deno/.test(userAgent) || /^Mac/.test(platform)) return;
  const panic = findPanic(source.code, entryPoint);
  if (!panic) return;
  const { line, column } = placeOf(source.code, panic.at.start);
  const origin = source.locate(line, column);
  throw new CompileError(origin, `Deno's compiler (naga) crashes on ${panic.construct}`, [
    ...excerptOf(origin),
    `It is valid WGSL, and --on dawn runs it. For Deno, ${panic.wayRound}.`,
  ]);
}

/** Compiles a user's shader, and reflects the entry point called `name`, or else the only one. */
export async function compile(gpu: Gpu, source: ExpandedSource, name?: string): Promise<Reflected> {
  await assertCompiles(gpu, source);
  const entry = entryOf(source, name);
  assertNoPanic(gpu, source, entry.point.name);
  return entry;
}
