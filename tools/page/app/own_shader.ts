// The fields of the form for an author's own shader, which follow from the shader's bindings.
// Each holds a guess until the author says otherwise.

import { scalarOf } from "../../../bench/try/binding/layouts.ts";
import { InputError } from "../../../wgsl/read/errors.ts";
import {
  type EntryPoint,
  type ModuleVariable,
  reflect,
  type Reflection,
} from "../../../wgsl/read/reflect.ts";
import { WgslError } from "../../../wgsl/read/syntax/error.ts";
import { tokenize } from "../../../wgsl/read/syntax/tokens.ts";
import { preprocess } from "../../../wgsl/read/template/preprocess.ts";
import { trailingArray, type TypeLayout } from "../../../wgsl/read/values/types.ts";
import type { Draft } from "./draft.ts";

/** What a buffer may be, in the form's words. */
export const ROLES = {
  input: "input",
  output: "output",
  zeroed: "output that starts as zeros",
  inPlace: "input that is overwritten",
  scratch: "working memory",
} as const;

type Role = keyof typeof ROLES;

/** A storage buffer or a texture. `type` is as `--in` takes it, or as `--scratch` does. */
export interface BufferField {
  name: string;
  role: Role;
  type: string;
  isWritable: boolean;
}

/** What the author has said of a shader, with a guess for whatever they have not. */
export interface OwnShader {
  entryPoints: string[];
  entry: string;
  /** The cases, such as `N=1000; N=33`. */
  sizes: string;
  /** The names in those. */
  sizeNames: string[];
  buffers: BufferField[];
  /** Each sampler's filter and address mode. */
  samplers: [name: string, settings: string][];
  /** The uniforms' fields and the overrides. An empty override keeps its default. */
  values: [name: string, value: string][];
  /** The grid, if the author gives none. */
  workgroups?: string;
  /** The same for a reference that is a shader. */
  referenceWorkgroups?: string;
}

/** What `read` gives, unless the text that it reads has a fault, as it has while being typed. */
function unlessUnreadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof WgslError || error instanceof InputError)) throw error;
  }
}

/** What a shader declares, if it can be read. */
export function readShader(code: string): Reflection | undefined {
  return unlessUnreadable(() => reflect(preprocess(code, {})));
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

function isWritable({ access, layout }: ModuleVariable): boolean {
  return access === "read_write" || /^texture_storage.*write>/.test(layout.name);
}

/** Whether a variable holds a tensor, and not only parameters. */
function isBuffer(variable: ModuleVariable): boolean {
  const { space, layout } = variable;
  if (space === "handle") return layout.name.startsWith("texture");
  return space === "storage" && (isWritable(variable) || holdsArray(layout));
}

/** The parts of a variable that hold parameters: all of it, or those before a struct's array. */
function parametersOf(
  variable: ModuleVariable,
): { name: string; field: string; type: TypeLayout }[] {
  const { name, space, layout } = variable;
  if (layout.kind !== "struct") {
    return isBuffer(variable) || space === "handle" ? [] : [{ name, field: name, type: layout }];
  }
  const { members } = layout;
  const chosen = !isBuffer(variable) ? members : trailingArray(layout) ? members.slice(0, -1) : [];
  return chosen.map(({ name: field, type }) => ({ name: `${name}.${field}`, field, type }));
}

/** The usual names of the fields that hold an image's height and width, and an array's length. */
const HEIGHT = /^(num_?)?(h|height|rows|m)$/i;
const WIDTH = /^(num_?)?(w|width|cols|columns|n)$/i;
const LENGTH = /^(n|count|size|len(gth)?|numel|num_?\w+)$/i;

/**
 * Two cases, of which the second fills no workgroup exactly. A shader with a square workgroup or a
 * texture gets a height and a width, named as its `fields` name them, and one whose arrays all
 * have fixed lengths gets no sizes.
 */
function sizesGuess(entry: EntryPoint, fields: readonly string[]): string {
  const [, y = 1] = unlessUnreadable(() => entry.workgroupSize()) ?? [];
  const hasTexture = entry.variables.some(({ layout }) => layout.name.startsWith("texture"));
  if (!hasTexture && !entry.variables.some(({ layout }) => trailingArray(layout))) return "";
  if (y === 1 && !hasTexture) return "N=1024; N=10007";
  const height = fields.find((it) => HEIGHT.test(it)) ?? "H";
  const width = fields.find((it) => WIDTH.test(it)) ?? "W";
  return `${height}=64,${width}=64; ${height}=37,${width}=53`;
}

/** An invocation for each element, with x along the last of the `sizes`. */
function gridGuess(entry: EntryPoint | undefined, sizes: string[]): string | undefined {
  const [x, y, z] = unlessUnreadable(() => entry?.workgroupSize()) ?? [];
  if (z !== 1 || sizes.length === 0) return undefined;
  if (y === 1) return `${sizes.join("*")}/${x}`;
  return sizes.length === 2 ? `${sizes[1]}/${x},${sizes[0]}/${y}` : undefined;
}

function textureType({ template: [argument = "f32"] }: { template: readonly string[] }): string[] {
  const [, channels = "rgba", bits = "32", kind = argument[0]] =
    /^([rgba]+)(\d+)(.)/.exec(argument) ?? [];
  return [`${kind === "s" ? "i" : kind}${bits}`, `${channels.length}`];
}

/** A type as `--in` takes it: an element for each place in the `sizes`, unless the length is fixed. */
function typeGuess({ layout }: ModuleVariable, sizes: readonly string[]): string {
  if (layout.kind === "opaque") {
    const [dtype, channels] = textureType(layout);
    return `${dtype}[${[...sizes, channels]}]`;
  }
  const [scalar, tail] = [scalarOf(layout), trailingArray(layout)];
  const count = (tail?.stride ?? layout.size) / (Number(scalar.slice(1)) / 8 || 4);
  return `${scalar}[${!tail ? count : count === 1 ? sizes : [...sizes, count]}]`;
}

/** The bytes of working memory, likewise. A texture's are given as its sizes. */
function bytesGuess({ layout }: ModuleVariable, sizes: readonly string[]): string {
  if (layout.kind === "opaque") return sizes.join();
  return trailingArray(layout)
    ? [trailingArray(layout)!.stride, ...sizes].join("*")
    : `${layout.size}`;
}

function sizeNamed(name: string, sizes: readonly string[]): string | undefined {
  return sizes.find((it) => it.toLowerCase() === name.toLowerCase());
}

/** The size that a field is named after, or the number of elements for a count, or else 1. */
function valueGuess(field: string, type: TypeLayout, sizes: readonly string[]): string {
  const named = sizeNamed(field, sizes);
  if (named) return named;
  if (!/^[iu]/.test(scalarOf(type))) return "1";
  if (type.width === 2 && sizes.length === 2) return sizes.toReversed().join();
  return LENGTH.test(field) && sizes.join("*") || "1";
}

function roleGuess(variable: ModuleVariable, all: ModuleVariable[], code: string): Role {
  if (variable.space === "handle") return "output";
  // A layout does not say what is atomic, and an atomic output is most often added to.
  const hasAtomics = tokenize(code).some(({ text }) => text === "atomic");
  if (hasAtomics && /^[iu]/.test(scalarOf(variable.layout))) return "zeroed";
  if (all.length === 1) return "inPlace";
  // Where all are writable, the last is most often the output.
  return all.every(isWritable) && variable !== all.at(-1) ? "input" : "output";
}

/** The form of a draft, unless its shader cannot be read. */
export function ownShaderOf({ code, shape, fields = {} }: Draft): OwnShader | undefined {
  const entryPoints = readShader(code)?.entryPoints ?? [];
  const entry = entryPoints.find(({ name }) => name === fields.entry) ?? entryPoints[0];
  if (!entry) return undefined;
  const parameters = entry.variables.flatMap(parametersOf);
  const sizes = shape.trim() || sizesGuess(entry, parameters.map(({ field }) => field));
  const names = Object.keys(unlessUnreadable(() => sizesOf(sizes))?.[0] ?? {});
  const buffers = entry.variables.filter(isBuffer).map((variable, _, all): BufferField => {
    const { name } = variable;
    const chosen = Object.keys(ROLES).find((it) => it === fields[`role ${name}`]) as Role;
    const role = isWritable(variable) ? chosen ?? roleGuess(variable, all, code) : "input";
    const type = role === "scratch"
      ? fields[`bytes ${name}`] ?? bytesGuess(variable, names)
      : fields[`type ${name}`] ?? typeGuess(variable, names);
    return { name, role, type, isWritable: isWritable(variable) };
  });
  const guesses = [
    ...parameters.map(({ name, field, type }) => [name, valueGuess(field, type, names)]),
    ...entry.overrides.map((
      it,
    ) => [it.name, it.hasDefault ? "" : sizeNamed(it.name, names) ?? "1"]),
  ];
  return {
    entryPoints: entryPoints.map(({ name }) => name),
    entry: entry.name,
    sizes,
    sizeNames: names,
    buffers,
    samplers: entry.variables.filter(({ layout }) => layout.name === "sampler")
      .map(({ name }) => [name, fields[`sampler ${name}`] ?? "nearest,clamp-to-edge"]),
    values: guesses.map(([name, guess]) => [name, fields[`value ${name}`] ?? guess]),
    workgroups: gridGuess(entry, names),
    referenceWorkgroups: gridGuess(readShader(fields.wgsl ?? "")?.entryPoints[0], names),
  };
}

/** What a reference calls an output. One that overwrites an input needs a name of its own. */
export function outputName({ name, role }: BufferField): string | undefined {
  if (role === "inPlace") return `${name}_out`;
  return role === "output" || role === "zeroed" ? name : undefined;
}

/** Whether a buffer starts as an input. */
export function isInput({ role }: BufferField): boolean {
  return role === "input" || role === "inPlace";
}

/** A JavaScript reference for its author to fill in. */
export function referenceOutline({ buffers, sizeNames }: OwnShader): string {
  const outputs = buffers.filter(outputName);
  // A type may come from a link, so nothing but plain arithmetic goes from it into the code.
  const count = ({ type }: BufferField): string =>
    /\[([\w\s,*]+)\]/.exec(type)?.[1].replaceAll(",", " * ") ?? "1";
  const inputs = buffers.filter(isInput).map(({ name }) => name);
  return [
    "// Each input is a Float64Array, in row-major order.",
    `export default ({ ${inputs.join(", ")} }, { ${sizeNames.join(", ")} }) => {`,
    ...outputs.map((it) => `  const ${outputName(it)} = new Float64Array(${count(it)});`),
    "  // Compute the right answers here.",
    `  return { ${outputs.map(outputName).join(", ")} };`,
    "};\n",
  ].join("\n");
}
