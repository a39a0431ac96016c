import type { Resource } from "./kernel.ts";

/** Texels in a row: 256 bytes, which is what copies between buffers and textures need. */
const ROW = 64;

/** What a range leaves out at each end of its buffer. */
const MARGIN_BYTES = 256;

/** What one dispatch of a check has at hand. */
export interface Surroundings {
  /** The device. */
  device: GPUDevice;
  /** The number of lanes. */
  lanes: number;
  /** The operands' buffer. */
  operands: GPUBufferBinding;
  /** The cells' buffer. */
  cells: GPUBufferBinding;
  /** Takes what is allocated. */
  owner: DisposableStack;
}

/** A resource, ready for one dispatch. */
export interface Bound {
  /** What goes in the bind group. */
  resource: GPUBindingResource;
  /** Records what must precede the dispatch. */
  before?(encoder: GPUCommandEncoder): void;
  /** Records what must follow it. */
  after?(encoder: GPUCommandEncoder): void;
}

interface Kind {
  layout: Omit<GPUBindGroupLayoutEntry, "binding" | "visibility">;
  bind(surroundings: Surroundings): Bound;
}

function createImage(
  { device, lanes, owner }: Surroundings,
  usage: number,
): { texture: GPUTexture; size: number[] } {
  const size = [ROW, lanes / ROW];
  const texture = device.createTexture({ format: "r32float", size, usage });
  owner.defer(() => texture.destroy());
  return { texture, size };
}

/** How each kind of resource is declared and bound. */
export const RESOURCES: Readonly<Record<Resource, Kind>> = {
  "cells": { layout: { buffer: { type: "storage" } }, bind: ({ cells }) => ({ resource: cells }) },
  "range": {
    layout: { buffer: { type: "read-only-storage" } },
    bind: ({ operands: { buffer, size } }) => ({
      resource: { buffer, offset: MARGIN_BYTES, size: size! - 2 * MARGIN_BYTES },
    }),
  },
  "texture": {
    layout: { texture: { sampleType: "unfilterable-float" } },
    bind(surroundings): Bound {
      const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
      const { texture, size } = createImage(surroundings, usage);
      const source = { buffer: surroundings.operands.buffer, bytesPerRow: 4 * ROW };
      return {
        resource: texture.createView(),
        before: (encoder) => encoder.copyBufferToTexture(source, { texture }, size),
      };
    },
  },
  "storage-texture": {
    layout: { storageTexture: { access: "write-only", format: "r32float" } },
    bind(surroundings): Bound {
      const usage = GPUTextureUsage.STORAGE_BINDING | GPUTextureUsage.COPY_SRC;
      const { texture, size } = createImage(surroundings, usage);
      const destination = { buffer: surroundings.cells.buffer, bytesPerRow: 4 * ROW };
      return {
        resource: texture.createView(),
        after: (encoder) => encoder.copyTextureToBuffer({ texture }, destination, size),
      };
    },
  },
};
