// Completes nan_watch.wgsl for one kernel's variables.

import type { ModuleVariable } from "../../../wgsl/read/reflect.ts";
import { handleOf } from "../../../wgsl/read/shader_interface.ts";
import type { TypeLayout } from "../../../wgsl/read/values/types.ts";
import { floatsOfFormat } from "../scalars.ts";
import { isWritable } from "./bound_call.ts";
import body from "./nan_watch.wgsl" with { type: "text" };

export const LANES = 256;
export const MOST_KERNELS = 4096;
export const MOST_WORKGROUPS = 1024;

/** This much of a call's outputs is watched: 64 MiB. A little less is left for keeping inputs. */
export const SAVED_WORDS = 2 ** 24;

const NO_FLOATS = "0u";

/** WGSL that tells which floats a word of a variable holds. No kernel writes padding. */
function floatsAt(layout: TypeLayout, word: string): string {
  if (layout.kind === "scalar") {
    return layout.scalar === "f32" ? "SINGLE" : layout.scalar === "f16" ? "HALVES" : NO_FLOATS;
  }
  if (layout.kind === "opaque") return floatsOfFormat(layout.template[0]) ? "SINGLE" : NO_FLOATS;
  if (layout.kind !== "struct") {
    return floatsAt(layout.element, `(${word} % ${Math.ceil(layout.stride / 4)}u)`);
  }
  const parts = layout.members.map(({ type, offset }, index, all) => {
    const [start, next] = [offset >>> 2, all[index + 1]?.offset];
    const length = next === undefined ? 2 ** 30 : Math.ceil(next / 4) - start;
    const within = `(${word} - ${start}u)`;
    return { floats: floatsAt(type, within), isWithin: `${within} < ${length}u` };
  });
  if (parts.every(({ floats }) => floats === parts[0].floats)) return parts[0].floats;
  return parts.filter(({ floats }) => floats !== NO_FLOATS)
    .map(({ floats, isWithin }) => `select(0u, ${floats}, ${isWithin})`).join(" | ");
}

/** Whether a kernel can write a NaN to a variable. */
export function takesNans(variable: ModuleVariable): boolean {
  return isWritable(variable) && floatsAt(variable.layout, "i") !== NO_FLOATS;
}

/** Declares source number `index`, with its size in words and a way to read one. */
function sourceCode(index: number, variable?: ModuleVariable): string {
  const [name, binding] = [`source${index}`, `@group(0) @binding(${index + 2})`];
  if (variable?.space !== "handle") {
    return `${binding} var<storage> ${name}: array<u32>;
      fn size${index}() -> u32 { return arrayLength(&${name}); }
      fn word${index}(i: u32) -> u32 { return ${name}[i]; }`;
  }
  const { dimension } = handleOf(variable);
  const [extent, place] = {
    "1d": [`textureDimensions(${name}), 1u, 1u`, "at.x"],
    "2d": [`textureDimensions(${name}), 1u`, "at.xy"],
    "2d-array": [`textureDimensions(${name}), textureNumLayers(${name})`, "at.xy, at.z"],
    "3d": [`textureDimensions(${name})`, "at"],
  }[dimension as "2d"];
  return `${binding} var ${name}: texture_${dimension!.replace("-", "_")}<f32>;
    fn size${index}() -> u32 { let n = vec3u(${extent}); return n.x * n.y * n.z; }
    fn word${index}(i: u32) -> u32 {
      let n = vec3u(${extent});
      let at = vec3(i % n.x, i / n.x % n.y, i / n.x / n.y);
      return word_of_texel(textureLoad(${name}, ${place}, 0));
    }`;
}

/** The watch for these variables, of which the writable come first. An indirect grid follows them. */
export function nanWatchCode(
  variables: readonly ModuleVariable[],
  { isIndirect, keepsInputs }: { isIndirect: boolean; keepsInputs: boolean },
): string {
  const sources = isIndirect ? [...variables, undefined] : variables;
  const written = variables.filter(isWritable);
  const choose = (value: (index: number) => string): string => {
    const cases = sources.map((_, index) => `case ${index}u { return ${value(index)}; }`);
    return `switch source { ${cases.join("\n")} default { return 0u; } }`;
  };
  const overWritten = (statement: (index: number) => string): string =>
    "var start = 0u;" + written.map((_, index) => `
      for (var i = first; i < min(size${index}(), SAVED_WORDS - start); i += step) {
        ${statement(index)}
      }
      start = min(start + size${index}(), SAVED_WORDS);`).join("");
  const test = (index: number): string => {
    const floats = floatsAt(written[index].layout, "i");
    if (floats === NO_FLOATS) return "break;";
    return `found |= is_new_nan(word${index}(i), start + i, ${floats});`;
  };
  return `${body}
    const LANES = ${LANES}u;
    const MOST_KERNELS = ${MOST_KERNELS}u;
    const SAVED_WORDS = ${SAVED_WORDS}u;
    const SOURCES = ${sources.length}u;
    const WRITTEN = ${written.length}u;
    const MOST_WORKGROUPS = ${MOST_WORKGROUPS}u;
    const IS_INDIRECT = ${isIndirect};
    const KEEPS_INPUTS = ${keepsInputs};
    ${sources.map((it, index) => sourceCode(index, it)).join("\n")}
    fn size_of(source: u32) -> u32 { ${choose((it) => `size${it}()`)} }
    fn word_of(source: u32, i: u32) -> u32 { ${choose((it) => `word${it}(i)`)} }
    fn save(first: u32, step: u32) { ${
    overWritten((it) => `store.words[start + i] = word${it}(i);`)
  } }
    fn scan(first: u32, step: u32) -> bool { var found = false; ${
    overWritten(test)
  } return found; }`;
}
