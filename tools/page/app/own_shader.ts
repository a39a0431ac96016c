// The fields of the form for an author's own shader, which follow from the shader's bindings.

import { scalarOf, tailOf } from "../../../bench/try/binding/layouts.ts";
import { InputError } from "../../../wgsl/read/errors.ts";
import { type EntryPoint, type ModuleVariable, reflect } from "../../../wgsl/read/reflect.ts";
import { WgslError } from "../../../wgsl/read/syntax/error.ts";
import { tokenize } from "../../../wgsl/read/syntax/tokens.ts";
import { preprocess } from "../../../wgsl/read/template/preprocess.ts";
import type { TypeLayout } from "../../../wgsl/read/values/types.ts";
import type { Draft } from "./draft.ts";

/** What a buffer may be, in the form's words. */
export const ROLES = {
  input: "input",
  output: "output",
  zeroed: "output that starts as zeros",
  inPlace: "input that is overwritten",
  scratch: "working memory",
} as const;

/** A storage buffer. `type` is as `--in` takes it, or for working memory, a number of bytes. */
export interface BufferField {
  name: string;
  role: keyof typeof ROLES;
  type: string;
  isWritable: boolean;
}

/** What the author has said of a shader, with a guess for whatever they have not. */
export interface OwnShader {
  entryPoints: string[];
  entry: string;
  buffers: BufferField[];
  /** The uniforms' fields and the overrides. An empty override keeps its default. */
  values: [name: string, value: string][];
  /** The grid, if the author gives none. */
  workgroups?: string;
}

/** A shader's directives and entry points, unless it cannot be read, as while it is being typed. */
export function readShader(code: string): ReturnType<typeof reflect> | undefined {
  return unlessUnreadable(() => reflect(preprocess(code, {})));
}

function unlessUnreadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof WgslError || error instanceof InputError)) throw error;
  }
}

/** The cases in `N=1000,K=3; N=33,K=5`. */
export function sizesOf(text: string): Record<string, number>[] {
  return text.split(";").filter((part) => part.trim()).map((part) =>
    Object.fromEntries(
      part.split(",").map((pair) => {
        const [, name, value] = /^\s*(\w+)\s*=\s*(\d+)\s*$/.exec(pair) ?? [];
        if (name) return [name, Number(value)];
        throw new InputError(`Sizes must be such as N=1000, or M=8,K=3; M=64,K=5, not "${text}"`);
      }),
    )
  );
}

function holdsArray(type: TypeLayout): boolean {
  if (type.kind === "struct") return type.members.some((it) => holdsArray(it.type));
  return type.kind === "array" && !type.isMatrix;
}

function typeGuess(layout: TypeLayout): string {
  const [scalar, tail] = [scalarOf(layout), tailOf(layout)];
  const count = (tail?.stride ?? layout.size) / (Number(scalar.slice(1)) / 8 || 4);
  return `${scalar}[${!tail ? count : count === 1 ? "N" : `N,${count}`}]`;
}

/** The parts of a variable that hold parameters: all of it, or those before a struct's array. */
function parameters({ name, layout }: ModuleVariable, isBuffer: boolean): [string, TypeLayout][] {
  if (layout.kind !== "struct") return isBuffer ? [] : [[name, layout]];
  const members = !isBuffer ? layout.members : tailOf(layout) ? layout.members.slice(0, -1) : [];
  return members.map((it) => [`${name}.${it.name}`, it.type]);
}

/** One invocation for each of N elements, where N is the only size and the workgroup is a line. */
export function gridGuess(entry: EntryPoint | undefined, sizes: string): string | undefined {
  const [x, y, z] = unlessUnreadable(() => entry?.workgroupSize()) ?? [];
  const names = Object.keys(unlessUnreadable(() => sizesOf(sizes))?.[0] ?? {});
  return names.join() === "N" && y === 1 && z === 1 ? `N/${x}` : undefined;
}

/** The form of a draft, unless its shader cannot be read. */
export function ownShaderOf({ code, shape, fields = {} }: Draft): OwnShader | undefined {
  const entryPoints = readShader(code)?.entryPoints ?? [];
  const entry = entryPoints.find(({ name }) => name === fields.entry) ?? entryPoints[0];
  if (!entry) return undefined;
  const variables = entry.variables.filter(({ space }) => space !== "handle");
  const isBuffer = ({ space, access, layout }: ModuleVariable): boolean =>
    space === "storage" && (access === "read_write" || holdsArray(layout));
  const bound = variables.filter(isBuffer);
  // A layout does not say what is atomic, and an atomic output is most often added to.
  const hasAtomics = tokenize(code).some(({ text }) => text === "atomic");
  const hasInput = bound.some(({ access }) => access === "read");
  const buffers = bound.map(({ name, access, layout }, index): BufferField => {
    const isWritable = access === "read_write";
    // Where all are writable, the last is most often the output.
    const seemsInput = !hasInput && index < bound.length - 1;
    const guess = hasAtomics && /^[iu]/.test(scalarOf(layout))
      ? "zeroed"
      : bound.length === 1
      ? "inPlace"
      : seemsInput
      ? "input"
      : "output";
    const chosen = Object.keys(ROLES).find((it) => it === fields[`role ${name}`]) ?? guess;
    const role = isWritable ? chosen as BufferField["role"] : "input";
    const type = role === "scratch"
      ? fields[`bytes ${name}`] ??
        (tailOf(layout) ? `${tailOf(layout)!.stride}*N` : `${layout.size}`)
      : fields[`type ${name}`] ?? typeGuess(layout);
    return { name, role, type, isWritable };
  });
  const sizes = Object.keys(unlessUnreadable(() => sizesOf(shape))?.[0] ?? {});
  const valueGuess = (name: string, scalar: string): string => {
    const last = name.split(".").at(-1)!.toLowerCase();
    const isCount = /^[iu]/.test(scalar) && /^(n|count|size|len(gth)?|numel|num_?\w+)$/.test(last);
    return sizes.find((it) => it.toLowerCase() === last) ?? (isCount && sizes[0] || "1");
  };
  const guesses = [
    ...variables.flatMap((it) => parameters(it, isBuffer(it)))
      .map(([name, type]) => [name, valueGuess(name, scalarOf(type))]),
    ...entry.overrides.map((it) => [it.name, it.hasDefault ? "" : valueGuess(it.name, it.type)]),
  ];
  return {
    entryPoints: entryPoints.map(({ name }) => name),
    entry: entry.name,
    buffers,
    values: guesses.map(([name, guess]) => [name, fields[`value ${name}`] ?? guess]),
    workgroups: gridGuess(entry, shape),
  };
}

/** What a reference calls an output. One that overwrites an input needs a name of its own. */
export function outputName({ name, role }: BufferField): string | undefined {
  return role === "inPlace"
    ? `${name}_out`
    : role === "output" || role === "zeroed"
    ? name
    : undefined;
}

/** Whether a buffer starts as an input. */
export function isInput({ role }: BufferField): boolean {
  return role === "input" || role === "inPlace";
}

/** A JavaScript reference for its author to fill in. */
export function referenceOutline({ buffers }: OwnShader, sizes: string): string {
  const names = Object.keys(unlessUnreadable(() => sizesOf(sizes))?.[0] ?? {});
  const outputs = buffers.filter(outputName);
  const count = ({ type }: BufferField): string =>
    /\[(.*)\]/.exec(type)?.[1].replaceAll(",", " * ") || "1";
  const inputs = buffers.filter(isInput).map(({ name }) => name);
  return [
    "// Each input is a Float64Array, in row-major order.",
    `export default ({ ${inputs.join(", ")} }, { ${names.join(", ")} }) => {`,
    ...outputs.map((it) => `  const ${outputName(it)} = new Float64Array(${count(it)});`),
    "  // Compute the right answers here.",
    `  return { ${outputs.map(outputName).join(", ")} };`,
    "};\n",
  ].join("\n");
}
