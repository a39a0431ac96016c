// Textures take their extent and format from a tensor, and samplers their settings from `--bind`.

import {
  type Gpu,
  InputError,
  type LayoutInit,
  numel,
  sizeOf,
  UnsupportedError,
} from "../../../kernels/runtime/mod.ts";
import type { Texture } from "../../../wgsl/read/dispatch.ts";
import { texelLayoutOf } from "../../../wgsl/read/texture_formats.ts";
import type { ShaderResource } from "./entry.ts";
import { bytesIn } from "./layouts.ts";

/** The encoding of a sampled texture, by its type of sample and then its tensor's dtype. */
const ENCODINGS: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  f32: { f32: "float", f16: "float", u8: "unorm", i8: "snorm" },
  u32: { u32: "uint", u8: "uint" },
  i32: { i32: "sint", i8: "sint" },
};

const FILTERS = ["nearest", "linear"] as const;
const ADDRESS_MODES = ["clamp-to-edge", "repeat", "mirror-repeat"] as const;

/** Reads a sampler's settings, such as `linear,repeat`. */
export function samplerOf(name: string, text = "nearest"): GPUSamplerDescriptor {
  const words = text.split(",").map((word) => word.trim());
  const filter = FILTERS.find((word) => words.includes(word));
  const mode = ADDRESS_MODES.find((word) => words.includes(word));
  if ([filter, mode].filter(Boolean).length !== words.length) {
    throw new InputError(
      `--bind ${name}=${text}: a sampler takes a filter (${FILTERS.join(", ")}), an address mode ` +
        `(${ADDRESS_MODES.join(", ")}), or one of each joined by a comma`,
    );
  }
  const modes = { addressModeU: mode, addressModeV: mode, addressModeW: mode };
  return { magFilter: filter, minFilter: filter, ...modes };
}

/** The bytes of a texture that is working memory, from its sizes in a tensor's order. */
export function scratchTexels(
  { name, contents, texture }: ShaderResource,
  sizes: number[],
): LayoutInit {
  if (!texture!.storage || contents.kind !== "opaque") {
    throw new InputError(`${name} is working memory, so a storage texture must write it first`);
  }
  const texelBytes = texelLayoutOf(contents.template[0]).bytes;
  return { dtype: "u8", shape: [...sizes.map(Math.ceil), texelBytes] };
}

/** The texture that a tensor is to a variable. Its last size may count the channels. */
export function textureOf(
  gpu: Gpu,
  { name, contents, texture }: ShaderResource,
  tensor: LayoutInit,
): Omit<Texture, "tensor"> {
  const { dimension, storage } = texture!;
  const { dtype, shape } = tensor;
  const [argument] = contents.kind === "opaque" ? contents.template : [];
  const rank = { "1d": 1, "2d": 2 }[dimension as string] ?? 3;
  const sizes = shape.slice(0, rank);
  const channels = ({ 1: "r", 2: "rg", 4: "rgba" } as Record<number, string>)[shape[rank] ?? 1];
  const encoding = ENCODINGS[argument]?.[dtype];
  const format = storage
    ? argument
    : channels && encoding && channels + 8 * sizeOf(dtype) + encoding;
  if (
    !format || sizes.length < rank || numel(sizes) * texelLayoutOf(format).bytes !== bytesIn(tensor)
  ) {
    const axes = ["LAYERS", "HEIGHT", "WIDTH"].slice(-rank).join(",");
    const texel = storage
      ? `whose CHANNELS fill ${texelLayoutOf(argument).bytes} bytes`
      : `of ${Object.keys(ENCODINGS[argument]).join(" or ")}, with 1, 2 or 4 CHANNELS`;
    throw new InputError(
      `${name} is a ${contents.name}, so it needs a tensor [${axes},CHANNELS] ${texel}, ` +
        `not ${dtype}[${shape}]`,
    );
  }
  const [width, height = 1, depth = 1] = sizes.toReversed();
  const { limits } = gpu.device;
  const kind = dimension === "1d" ? "1D" : dimension === "3d" ? "3D" : "2D";
  const most = limits[`maxTextureDimension${kind}`]!;
  const mostDepth = kind === "3D" ? most : limits.maxTextureArrayLayers!;
  if (Math.max(width, height) > most || depth > mostDepth) {
    throw new UnsupportedError(
      `${name} would be ${width}×${height}×${depth} texels, past this device's limits`,
    );
  }
  return { format: format as GPUTextureFormat, extent: [width, height, depth] };
}
