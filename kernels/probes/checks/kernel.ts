import type { Constants, Feature } from "../../runtime/mod.ts";
import main from "./wgsl/main.wgsl" with { type: "text" };
import subgroupMain from "./wgsl/subgroup_main.wgsl" with { type: "text" };

/**
 * What a check has at binding 2: storage that all lanes share, a part of the operands' buffer, a
 * texture that holds the operands, or a texture that is copied to the cells.
 */
export type Resource = "cells" | "range" | "texture" | "storage-texture";

/** The pieces of one check's shader. They declare `Operands`, `Results` and `check`. */
export interface Kernel {
  /** The WGSL, with an entry point. */
  snippets: readonly string[];
  /** Its constants, besides `BLOCK_SIZE`. */
  constants?: Constants;
  /** The features without which it cannot run. */
  needs: readonly Feature[];
  /** Its third binding. */
  resource?: Resource;
}

/** A kernel with the plain entry point. */
export function kernel(snippets: readonly string[], details: Partial<Kernel> = {}): Kernel {
  return { needs: [], ...details, snippets: [...snippets, main] };
}

/** A kernel whose `check` also gets the subgroup's size. */
export function subgroupKernel(snippets: readonly string[], details: Partial<Kernel> = {}): Kernel {
  const needs: Feature[] = ["subgroups", ...details.needs ?? []];
  return { ...details, needs, snippets: [...snippets, subgroupMain] };
}

/** Declares the type that generic snippets work on. */
export function word(type: string): string {
  return `${type.includes("f16") ? "enable f16;\n" : ""}alias Word = ${type};\n`;
}
