import type { Shader } from "../../../wgsl/read/dispatch.ts";
import { joinWgsl } from "../../../wgsl/read/template/compose.ts";
import { preprocess } from "../../../wgsl/read/template/preprocess.ts";
import { type Feature, type Gpu, InputError, type MatrixTypes } from "../../runtime/mod.ts";
import { type Tile, tileOf } from "../tiles.ts";
import { SOURCES } from "./sources.ts";

/** The name of each of the self-test's shaders. */
export const CHECK_SHADERS: readonly string[] = Object.keys(SOURCES);

/** The workgroup sizes that they run at. */
export const BLOCK_SIZES: readonly number[] = [64, 128, 256];

/** The features without which the check shader called `name` cannot run. */
export function needsOf(name: string): readonly Feature[] {
  return SOURCES[name]?.needs ?? [];
}

function tileFor(types: MatrixTypes, blockSize: number, gpu?: Gpu): Tile {
  if (gpu) return tileOf(gpu, "this check", types, blockSize);
  return { M: 16, N: 16, K: types.startsWith("f16") ? 16 : 32 };
}

/**
 * The shader called `name`, for workgroups of `blockSize`. A check of subgroup matrices takes its
 * tile from `gpu`, and throws `UnsupportedError` if that has none; without one, it takes NVIDIA's.
 */
export function checkShader(name: string, blockSize = 256, gpu?: Gpu): Shader {
  if (!Object.hasOwn(SOURCES, name)) {
    throw new InputError(`there is no check shader "${name}"; CHECK_SHADERS lists them`);
  }
  if (!BLOCK_SIZES.includes(blockSize)) {
    throw new InputError(`blockSize must be ${BLOCK_SIZES.join(", ")}, but is ${blockSize}`);
  }
  const { code, helpers = [], defines = {}, constants, matrixTypes } = SOURCES[name];
  const tile = matrixTypes && tileFor(matrixTypes, blockSize, gpu);
  const texts = [code, ...helpers].map((text) => preprocess(text, defines));
  return { label: name, code: joinWgsl({ BLOCK_SIZE: blockSize, ...constants, ...tile }, texts) };
}
