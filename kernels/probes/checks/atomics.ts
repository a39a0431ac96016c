import f16 from "../../runtime/plan/wgsl/f16_native.wgsl" with { type: "text" };
import { BF16, type CheckSource, type CheckSources } from "./check_source.ts";
import updates from "./wgsl/atomics/updates.wgsl" with { type: "text" };
import workgroupIntegers from "./wgsl/atomics/workgroup_integers.wgsl" with { type: "text" };

const FLOAT_KINDS = ["add", "min", "max"] as const;
type FloatKind = typeof FLOAT_KINDS[number];

/** `count` updates of a type, by one of the branches of the shader's `update`. */
function updating(WORD: string, count: number, how: string): CheckSource {
  return { code: updates, defines: { WORD, [how]: true }, constants: { UPDATES: count } };
}

/** The kinds from `first` to `last`, by compare-and-swap on a float's bits. */
function retried(bits: 32 | 64, first: FloatKind, last = first): CheckSource {
  const [from, to] = [first, last].map((kind) => FLOAT_KINDS.indexOf(kind));
  return {
    code: updates,
    defines: { WORD: `u${bits}`, FLOAT: `f${bits}` },
    constants: { UPDATES: to - from + 1, FIRST_KIND: from },
    needs: bits === 64 ? ["f64", "int64", "int64-atomics"] : [],
  };
}

function inWorkgroup(source: CheckSource): CheckSource {
  return { ...source, defines: { ...source.defines, IN_WORKGROUP: true } };
}

/** The checks of atomic updates. */
export const ATOMICS: CheckSources = {
  "atomic-f32-add": { ...updating("f32", 1, "ADD"), needs: ["f32-atomics"] },
  "atomic-f32-min": retried(32, "min"),
  "atomic-f32-max": retried(32, "max"),
  "atomic-f64-add": retried(64, "add"),
  "atomic-f64": retried(64, "add", "max"),
  "atomic-i32": updating("i32", 8, "INTEGERS"),
  "atomic-u32": updating("u32", 4, "INTEGERS"),
  "atomic-f16-pair": { ...updating("u32", 1, "PAIRS"), helpers: [f16] },
  "atomic-bf16-pair": { ...updating("u32", 1, "PAIRS"), helpers: [BF16] },
  "compare-and-swap": updating("u32", 2, "SWAP"),
  "workgroup-counter": inWorkgroup(updating("u32", 1, "ADD")),
  "workgroup-atomic-i32": { code: workgroupIntegers },
  "workgroup-atomic-f32": inWorkgroup(retried(32, "add", "min")),
  "workgroup-atomic-f64": inWorkgroup(retried(64, "add")),
};
