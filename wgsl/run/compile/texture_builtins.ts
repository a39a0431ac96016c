// The built-in functions of textures, which become calls of a `BoundTexture`.

import { fail } from "../../read/syntax/error.ts";
import type { Call } from "../../read/syntax/tree.ts";
import type { Scalar } from "../../read/values/operation.ts";
import { type Leaf, type Type, vectorType } from "../../read/values/types.ts";
import { cast, type Value } from "../../read/values/value.ts";
import { CLEAN, taintOf, union } from "./code.ts";
import { NOTHING, type Writers } from "./memory_builtins.ts";
import { pointeeOf, type ValueOrPointer } from "./references.ts";

const SUPPORTED = /^texture_(?:storage_)?(1d|2d|3d|cube)(_array)?</;
const SAMPLING = /^texture(Sample(Level|Grad|BaseClampToEdge)|Gather)$/;
const STEPS = 200;

function texelLeafOf(type: Type): Leaf {
  const [word] = type.kind === "opaque" ? type.template : [];
  return /^u32|uint$/.test(word) ? "u32" : /^i32|sint$/.test(word) ? "i32" : "f32";
}

/** Writes a call of a function whose name starts with `texture`. */
export function callTextureFunction(
  writers: Writers,
  call: Call,
  args: ValueOrPointer[],
): Value {
  const { code, flow, references } = writers;
  const { name } = call.callee;
  const next = (): ValueOrPointer => args.shift() ?? fail(`${name} has too few arguments`);
  const numbers = (leaf: Leaf): readonly Scalar[] => cast(code, next(), leaf).scalars;
  const gathered = name === "textureGather" && !args[0]?.pointee ? numbers("i32") : [-1];
  const { type, root } = pointeeOf(next());
  const [, dimension, isArray] = SUPPORTED.exec(type.name) ?? fail(`${type.name} is not supported`);
  const [texture, leaf] = [`${references.view(root)}.resource`, texelLeafOf(type)];
  const u32s = (...texts: string[]): Value => ({
    type: vectorType("u32", texts.length),
    scalars: texts.map((it) => code.compute(it, CLEAN)),
  });
  const [axes, isCube] = [parseInt(dimension) || 2, dimension === "cube"];
  if (name === "textureNumLevels") return u32s("1");
  if (name === "textureNumLayers") return u32s(`${texture}.extent[2]/${isCube ? 6 : 1}`);
  if (name === "textureDimensions") {
    return u32s(...Array.from({ length: axes }, (_, axis) => `${texture}.extent[${axis}]`));
  }

  /** Calls a method with lists of numbers. It leaves a texel, and returns that texel's taint. */
  const apply = (method: string, first: string[], ...lists: (readonly Scalar[])[]): Value => {
    const access = method === "store" ? "write" : "read";
    const text = code.unit.textOf(call.args[Number(gathered[0] !== -1)]);
    const site = code.unit.site(call, { text, access, unit: "texel", variable: root as number });
    const taint = union(code.mixed(lists.flat()), access === "write" ? flow.control : CLEAN);
    const texts = lists.map((list) => `[${list.map((it) => code.text(it))}]`);
    flow.note("effect");
    code.steps += STEPS;
    code.requireKnown(union(...lists[0].map(taintOf)));
    code.emit(`_=${texture}.${method}(${[site, taint, ...first, ...texts]});`);
    if (access === "write") return NOTHING;
    const scalars = [0, 1, 2, 3].map((i) =>
      code.set(code.temporary(), `${texture}.texel[${i}]`, "_")
    );
    return { type: vectorType(leaf, 4), scalars };
  };
  const layer = (): readonly Scalar[] => isArray ? numbers("i32") : [];
  if (name === "textureLoad") {
    const place = [...numbers("i32"), ...layer()];
    return apply("load", [], place, args.length > 0 ? numbers("i32") : [0]);
  }
  if (name === "textureStore") {
    references.willWrite(root as number);
    flow.note("change");
    return apply("store", [], [...numbers("i32"), ...layer()], numbers(leaf));
  }
  if (!SAMPLING.test(name)) fail(`the function ${name} is not supported`);
  const sampler = `${references.view(pointeeOf(next()).root)}.resource`;
  const [place, layers] = [numbers("f32"), layer()];
  const detail = name === "textureSampleLevel"
    ? numbers("f32")
    : name === "textureSampleGrad"
    ? [...numbers("f32"), ...numbers("f32")]
    : [0];
  const offset = args.length > 0 ? numbers("i32") : [];
  const manner = code.unit.import({ isCube, clampsToEdge: name.endsWith("ClampToEdge") });
  return apply("sample", [sampler, manner], place, layers, detail, offset, gathered);
}
