// WebGPU's objects do not tell how they were made, so that is noted as the program makes them.

import { TEXTURE_USAGE, USAGE } from "../../../kernels/runtime/device/flags.ts";
import type { Sampler, Shader } from "../../../wgsl/read/dispatch.ts";
import { bytesTaken, define, wrap } from "./wrap.ts";

/** A uniform buffer up to this size has a copy on the host, by which calls are told apart. */
const MOST_MIRRORED_BYTES = 2 ** 20;

/** The usual alignment of uniforms. A write is taken to change the whole of each such block. */
const BLOCK_BYTES = 256;

const MAPPABLE = 0x1 | 0x2;
const INDIRECT = 0x100;
const TRANSIENT_ATTACHMENT = 0x20;

/** A part of a buffer. */
export interface BoundRange {
  buffer: GPUBuffer;
  offset: number;
  size: number;
}

/** A part of a texture. */
export interface BoundView {
  texture: GPUTexture;
  view: GPUTextureViewDescriptor;
}

export type BoundResource = BoundRange | BoundView | Sampler;

export interface GroupContents {
  /** By binding number. A resource that was not seen being made is missing. */
  resources: Map<number, BoundResource | undefined>;
  /** The bindings that take dynamic offsets, in the order in which those are given. */
  dynamic: readonly number[];
}

/** The host's copy of a uniform buffer. */
interface Mirror {
  bytes: Uint8Array;
  /** The number of the last write to each block. */
  writes: number[];
}

/** What one device has made. */
export class Resources {
  readonly shaders = new WeakMap<GPUComputePipeline, () => Shader>();
  readonly groups = new WeakMap<GPUBindGroup, GroupContents>();
  /** What the host last wrote to each uniform buffer. One that the GPU writes has none. */
  readonly mirrors = new WeakMap<GPUBuffer, Mirror>();
  /** How often the host has written to those. */
  writes = 0;
  readonly #wholes = new WeakMap<object, BoundResource>();

  /** `settled` resolves once the recorder has read what it needs of the work submitted so far. */
  constructor(device: GPUDevice, settled: () => Promise<void>) {
    this.#followBuffers(device, settled);
    this.#followTextures(device);
    this.#followPipelines(device);
    this.#followGroups(device);
  }

  /** Whether the host has written to a uniform since `writes` had this value. */
  isWrittenSince(writes: number, { buffer, offset, size }: BoundRange): boolean {
    const blocks = this.mirrors.get(buffer)?.writes.slice(...blocksOf(offset, size)) ?? [];
    return blocks.some((it) => it > writes);
  }

  /** Notes which buffers an encoder's copies write. */
  followCopies(encoder: GPUCommandEncoder): void {
    wrap(encoder, "copyBufferToBuffer", (copy, ...args) => {
      // The offsets may be left out.
      this.mirrors.delete(args.findLast((it) => typeof it === "object") as GPUBuffer);
      copy(...args);
    });
    wrap(encoder, "clearBuffer", (clear, ...args) => {
      this.mirrors.delete(args[0]);
      clear(...args);
    });
  }

  #followBuffers(device: GPUDevice, settled: () => Promise<void>): void {
    wrap(device, "createBuffer", (create, descriptor) => {
      const { usage, size } = descriptor;
      if (usage & MAPPABLE) {
        const buffer = create(descriptor);
        // A program may exit as soon as it has its results.
        wrap(
          buffer,
          "mapAsync",
          (map, ...args) => Promise.all([map(...args), settled()]).then(() => {}),
        );
        return buffer;
      }
      if (!(usage & (USAGE.STORAGE | USAGE.UNIFORM | INDIRECT))) return create(descriptor);
      const buffer = create({ ...descriptor, usage: usage | USAGE.COPY_SRC | USAGE.STORAGE });
      // TensorFlow.js sorts its pool of buffers by this.
      define(buffer, "usage", usage);
      this.#wholes.set(buffer, { buffer, offset: 0, size });
      if (usage & USAGE.UNIFORM && size <= MOST_MIRRORED_BYTES) this.#mirror(buffer, descriptor);
      return buffer;
    });
    wrap(device.queue, "writeBuffer", (write, ...args) => {
      write(...args);
      const [buffer, at, source, from, count] = args;
      const mirror = this.mirrors.get(buffer);
      if (!mirror || at > mirror.bytes.length) return;
      const bytes = bytesTaken(source, from, count);
      mirror.bytes.set(bytes.subarray(0, mirror.bytes.length - at), at);
      mirror.writes.fill(++this.writes, ...blocksOf(at, bytes.length));
    });
  }

  #mirror(buffer: GPUBuffer, { size, mappedAtCreation }: GPUBufferDescriptor): void {
    const mirror = new Uint8Array(size);
    this.mirrors.set(buffer, { bytes: mirror, writes: Array(blocksOf(0, size)[1]).fill(0) });
    if (!mappedAtCreation) return;
    const ranges: [ArrayBuffer, number][] = [];
    wrap(buffer, "getMappedRange", (get, ...args) => {
      ranges.push([get(...args), args[0] ?? 0]);
      return ranges.at(-1)![0];
    });
    wrap(buffer, "unmap", (unmap) => {
      for (const [bytes, at] of ranges.splice(0)) {
        if (bytes.byteLength > 0) mirror.set(new Uint8Array(bytes), at);
      }
      unmap();
    });
  }

  #followTextures(device: GPUDevice): void {
    wrap(device, "createTexture", (create, descriptor) => {
      const { usage } = descriptor;
      const isBindable = usage & (TEXTURE_USAGE.SAMPLED | TEXTURE_USAGE.STORAGE);
      if (!isBindable || usage & TRANSIENT_ATTACHMENT) return create(descriptor);
      const added = TEXTURE_USAGE.COPY_SRC | TEXTURE_USAGE.SAMPLED;
      const texture = create({ ...descriptor, usage: usage | added });
      define(texture, "usage", usage);
      this.#wholes.set(texture, { texture, view: {} });
      wrap(texture, "createView", (create, view = {}) => {
        const made = create(view);
        this.#wholes.set(made, { texture, view: { ...view } });
        return made;
      });
      return texture;
    });
    wrap(device, "createSampler", (create, sampler = {}) => {
      const made = create(sampler);
      this.#wholes.set(made, { sampler: { ...sampler } });
      return made;
    });
  }

  #followPipelines(device: GPUDevice): void {
    const modules = new WeakMap<GPUShaderModule, string>();
    wrap(device, "createShaderModule", (create, descriptor) => {
      const module = create(descriptor);
      modules.set(module, descriptor.code);
      return module;
    });
    const noting = ({ compute }: GPUComputePipelineDescriptor) => {
      const { module, entryPoint, constants } = compute;
      const code = modules.get(module);
      // A bool constant may be given as true or false.
      const overrides = Object.fromEntries(
        Object.entries(constants ?? {}).map(([name, value]) => [name, Number(value)]).sort(),
      );
      return (pipeline: GPUComputePipeline): GPUComputePipeline => {
        // A program may set the labels later.
        const label = (): string =>
          [...new Set([pipeline.label, module.label])].filter(Boolean).join(":");
        if (code) {
          this.shaders.set(pipeline, () => ({ label: label(), code, entryPoint, overrides }));
        }
        return pipeline;
      };
    };
    wrap(device, "createComputePipeline", (create, it) => noting(it)(create(it)));
    wrap(device, "createComputePipelineAsync", (create, it) => create(it).then(noting(it)));
  }

  #followGroups(device: GPUDevice): void {
    const dynamics = new WeakMap<GPUBindGroupLayout, number[]>();
    wrap(device, "createBindGroupLayout", (create, descriptor) => {
      const entries = [...descriptor.entries];
      const layout = create({ ...descriptor, entries });
      const dynamic = entries.filter(({ buffer }) => buffer?.hasDynamicOffset);
      dynamics.set(layout, dynamic.map(({ binding }) => binding).sort((a, b) => a - b));
      return layout;
    });
    wrap(device, "createBindGroup", (create, descriptor) => {
      const entries = [...descriptor.entries];
      const group = create({ ...descriptor, entries });
      this.groups.set(group, {
        resources: new Map(entries.map((it) => [it.binding, this.#resolve(it.resource)])),
        dynamic: dynamics.get(descriptor.layout) ?? [],
      });
      return group;
    });
  }

  #resolve(resource: GPUBindingResource): BoundResource | undefined {
    if (!("buffer" in resource)) return this.#wholes.get(resource);
    const { buffer, offset = 0, size = buffer.size - offset } = resource;
    return this.#wholes.has(buffer) ? { buffer, offset, size } : undefined;
  }
}

function blocksOf(offset: number, size: number): [start: number, end: number] {
  return [Math.floor(offset / BLOCK_BYTES), Math.ceil((offset + size) / BLOCK_BYTES)];
}

/** The width, the height, and the depth or layers of a view's first mip level. */
export function extentOf({ texture, view }: BoundView): [number, number, number] {
  const { baseMipLevel = 0, baseArrayLayer = 0, dimension, arrayLayerCount } = view;
  const scaled = (size: number): number => Math.max(1, size >> baseMipLevel);
  const layers = dimension === "2d" ? 1 : texture.depthOrArrayLayers - baseArrayLayer;
  return [
    scaled(texture.width),
    scaled(texture.height),
    texture.dimension === "3d" ? scaled(texture.depthOrArrayLayers) : arrayLayerCount ?? layers,
  ];
}
