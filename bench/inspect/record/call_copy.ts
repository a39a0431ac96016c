import type { Binding, Grid } from "../../../wgsl/read/dispatch.ts";
import { texelLayoutOf } from "../../../wgsl/read/texture_formats.ts";
import type { CallEntry } from "../recording.ts";
import { type BoundCall, isRange, isWritable } from "./bound_call.ts";
import { createStaging, type RawDevice, readBack } from "./raw_device.ts";
import { type BoundRange, type BoundView, extentOf } from "./resources.ts";

const ROW_ALIGNMENT = 256;

/** A range or a texture, and how to copy it out. */
interface Source {
  size: number;
  copy(encoder: GPUCommandEncoder, staging: GPUBuffer): void;
  /** Removes the padding that the copy needed. */
  unpad?(bytes: Uint8Array): Uint8Array;
}

function rangeSource({ buffer, offset, size }: BoundRange): Source {
  return { size, copy: (encoder, to) => encoder.copyBufferToBuffer(buffer, offset, to, 0, size) };
}

function textureSource(tensor: string, { texture, view }: BoundView): [Source, Binding] {
  const { baseMipLevel: mipLevel = 0, baseArrayLayer = 0, format = texture.format } = view;
  if ((view.mipLevelCount ?? texture.mipLevelCount - mipLevel) > 1 || texture.sampleCount > 1) {
    throw new RangeError(`${tensor} has several mip levels or samples`);
  }
  const [width, height, depth] = extentOf({ texture, view });
  const row = width * texelLayoutOf(format).bytes;
  const bytesPerRow = Math.ceil(row / ROW_ALIGNMENT) * ROW_ALIGNMENT;
  const source: Source = {
    size: bytesPerRow * height * depth,
    copy: (encoder, buffer) =>
      encoder.copyTextureToBuffer(
        { texture, mipLevel, origin: [0, 0, baseArrayLayer] },
        { buffer, bytesPerRow, rowsPerImage: height },
        [width, height, depth],
      ),
    unpad(padded): Uint8Array {
      const bytes = new Uint8Array(Math.ceil(row * height * depth / 4) * 4);
      for (let at = 0; at < height * depth; at++) {
        bytes.set(padded.subarray(at * bytesPerRow, at * bytesPerRow + row), at * row);
      }
      return bytes;
    },
  };
  return [source, { tensor, format, extent: [width, height, depth] }];
}

/** What a call's variables are bound to, by name, and their bindings in terms of those names. */
function sourcesOf({ variables }: BoundCall): [Map<string, Source>, Record<string, Binding>] {
  const sources = new Map<string, Source>();
  const bindings: Record<string, Binding> = {};
  const written = new Map<string, BoundRange>();
  const ranges = variables.filter(isRange).sort((a, b) => a.resource.offset - b.resource.offset);
  for (const { variable, resource } of ranges) {
    const { buffer, offset, size } = resource;
    // Writable ranges that overlap become one, so that the sanitizer sees their races.
    const overlapped = isWritable(variable) &&
      [...written].find(([, it]) => it.buffer === buffer && it.offset + it.size > offset);
    const [tensor, range] = overlapped || [variable.name, { ...resource }];
    range.size = Math.max(range.size, offset + size - range.offset);
    if (isWritable(variable)) written.set(tensor, range);
    sources.set(tensor, rangeSource(range));
    bindings[variable.name] = { tensor, offset: offset - range.offset, size };
  }
  for (const { variable: { name }, resource } of variables) {
    if ("sampler" in resource) bindings[name] = resource;
    if (!("texture" in resource)) continue;
    const [source, binding] = textureSource(name, resource);
    sources.set(name, source);
    bindings[name] = binding;
  }
  return [sources, bindings];
}

/** Copies of what one call finds and leaves, made by the program's own command buffer. */
export class CallCopy {
  /** All that it copies. */
  readonly bytes: number;
  readonly #bindings: Record<string, Binding>;
  readonly #parts: (Source & { name: string; when: "before" | "after"; staging?: GPUBuffer })[];
  /** Gets an indirect grid, and then a word that is not zero if the commands ran. */
  #header?: GPUBuffer;

  /** Throws if the call binds something that cannot be copied. */
  constructor(readonly device: RawDevice, readonly call: BoundCall) {
    const [sources, bindings] = sourcesOf(call);
    const found = Array.from(sources, ([name, it]) => ({ ...it, name, when: "before" as const }));
    const outputs = found.filter(({ name }) =>
      call.variables.some(({ variable }) => variable.name === name && isWritable(variable))
    );
    this.#bindings = bindings;
    this.#parts = [...found, ...outputs.map((it) => ({ ...it, when: "after" as const }))];
    this.bytes = this.#parts.reduce((sum, { size }) => sum + size, 0);
  }

  /** `mark` begins with a word that is not zero. */
  copyBefore(encoder: GPUCommandEncoder, mark: GPUBuffer): void {
    const { grid } = this.call;
    const header = this.#header = createStaging(this.device, 16);
    encoder.copyBufferToBuffer(mark, 0, header, 12, 4);
    if ("buffer" in grid) encoder.copyBufferToBuffer(grid.buffer, grid.offset, header, 0, 12);
    this.copyParts(encoder, "before");
  }

  copyParts(encoder: GPUCommandEncoder, when: "before" | "after"): void {
    for (const part of this.#parts.filter((it) => it.when === when)) {
      part.copy(encoder, part.staging = createStaging(this.device, part.size));
    }
  }

  /** Reads the copies, once they have been submitted. */
  async read(): Promise<Pick<CallEntry, "grid" | "bindings" | "before" | "after">> {
    const buffers = [this.#header!, ...this.#parts.map(({ staging }) => staging!)];
    const [header, ...copies] = await Promise.all(
      buffers.map((it) => readBack(it).finally(() => it.destroy())),
    );
    const [x, y, z, mark] = new Uint32Array(header.buffer);
    if (mark === 0) throw new Error("WebGPU refused the program's commands as invalid");
    const data: Pick<CallEntry, "before" | "after"> = { before: {}, after: {} };
    this.#parts.forEach(({ name, when, unpad }, at) =>
      data[when][name] = unpad?.(copies[at]) ?? copies[at]
    );
    const bindings = { ...this.#bindings };
    for (const { variable: { name, space } } of this.call.variables) {
      if (space !== "uniform") continue;
      bindings[name] = data.before[name];
      delete data.before[name];
    }
    const grid: Grid = "buffer" in this.call.grid ? [x, y, z] : this.call.grid;
    return { ...data, grid, bindings };
  }
}
