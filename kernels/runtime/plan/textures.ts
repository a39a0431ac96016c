// Textures and samplers. A tensor is a buffer, so its texels are copied in and out around a pass.

import type { Dispatch, Sampler, Texture } from "../../../wgsl/read/dispatch.ts";
import { type Handle, interfaceOf } from "../../../wgsl/read/shader_interface.ts";
import { texelLayoutOf } from "../../../wgsl/read/texture_formats.ts";
import { InputError } from "../device/errors.ts";
import { TEXTURE_USAGE } from "../device/flags.ts";
import type { LayoutSlot } from "../device/pipeline_cache.ts";

const ROW_ALIGNMENT = 256;
const ACCESSES = { read: "read-only", write: "write-only", read_write: "read-write" } as const;

/** The layout of each texture and sampler that a dispatch uses. */
export function handleSlotsOf(device: GPUDevice, { shader, bindings }: Dispatch): LayoutSlot[] {
  const layoutOf = ({ name, dimension, storage }: Handle): LayoutSlot["entry"] => {
    const bound = bindings[name] ?? {};
    const isSampler = dimension === undefined;
    if (!((isSampler ? "sampler" : "format") in bound)) {
      throw new InputError(
        `${shader.label} declares ${name}, but no ${isSampler ? "sampler" : "texture"} binds it`,
      );
    }
    if (isSampler) {
      const { magFilter, minFilter, mipmapFilter } = (bound as Sampler).sampler;
      const filters = [magFilter, minFilter, mipmapFilter].includes("linear");
      return { sampler: { type: filters ? "filtering" : "non-filtering" } };
    }
    const { format } = bound as Texture;
    const { encoding } = texelLayoutOf(format);
    if (storage) {
      return { storageTexture: { viewDimension: dimension, format, access: ACCESSES[storage] } };
    }
    const filters = !format.endsWith("32float") || device.features.has("float32-filterable");
    const float = filters ? "float" : "unfilterable-float";
    const sampleType = encoding === "uint" || encoding === "sint" ? encoding : float;
    return { texture: { viewDimension: dimension, sampleType } };
  };
  return interfaceOf(shader).handles.map((handle) => ({ ...handle, entry: layoutOf(handle) }));
}

/** The textures of one set of tensors, which all of a program's dispatches share. */
export class TextureCopies {
  readonly #made = new Map<string, { texture: GPUTexture; buffer: GPUBuffer } & Texture>();
  readonly #written = new Set<string>();

  /** Makes a texture for each tensor that `uses` names. `bufferOf` finds its texels. */
  constructor(
    device: GPUDevice,
    uses: readonly [Handle, Texture][],
    bufferOf: (tensor: string) => GPUBuffer,
  ) {
    for (const [tensor, own] of Map.groupBy(uses, ([, { tensor }]) => tensor)) {
      const [[{ dimension }, bound]] = own;
      const texture = device.createTexture({
        size: [...bound.extent],
        format: bound.format,
        dimension: dimension === "1d" || dimension === "3d" ? dimension : "2d",
        usage: own.reduce(
          (usage, [{ storage }]) => usage | TEXTURE_USAGE[storage ? "STORAGE" : "SAMPLED"],
          TEXTURE_USAGE.COPY_SRC | TEXTURE_USAGE.COPY_DST,
        ),
      });
      this.#made.set(tensor, { ...bound, texture, buffer: bufferOf(tensor) });
      if (own.some(([{ storage }]) => storage?.endsWith("write"))) this.#written.add(tensor);
    }
  }

  viewOf({ tensor }: Texture, { dimension }: Handle): GPUTextureView {
    return this.#made.get(tensor)!.texture.createView({ dimension });
  }

  /** Fills every texture, so that a texel which no shader writes keeps its tensor's value. */
  copyIn(encoder: GPUCommandEncoder): void {
    for (const tensor of this.#made.keys()) {
      this.#eachCopy(tensor, (from, to, size) => encoder.copyBufferToTexture(from, to, size));
    }
  }

  copyOut(encoder: GPUCommandEncoder): void {
    for (const tensor of this.#written) {
      this.#eachCopy(tensor, (to, from, size) => encoder.copyTextureToBuffer(from, to, size));
    }
  }

  destroy(): void {
    for (const { texture } of this.#made.values()) texture.destroy();
  }

  #eachCopy(
    tensor: string,
    copy: (bytes: GPUTexelCopyBufferInfo, texels: GPUTexelCopyTextureInfo, size: number[]) => void,
  ): void {
    const { texture, buffer, format, extent } = this.#made.get(tensor)!;
    const [width, height, depth] = extent;
    const bytesPerRow = width * texelLayoutOf(format).bytes;
    if (bytesPerRow % ROW_ALIGNMENT === 0) {
      return copy({ buffer, bytesPerRow, rowsPerImage: height }, { texture }, [...extent]);
    }
    // Only a copy of a single row may have any length.
    for (let row = 0; row < height * depth; row++) {
      const origin = [0, row % height, Math.floor(row / height)];
      copy({ buffer, offset: row * bytesPerRow }, { texture, origin }, [width, 1, 1]);
    }
  }
}
