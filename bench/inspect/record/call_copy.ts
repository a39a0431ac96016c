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

/** Writable ranges that overlap become one, so that the sanitizer sees their races. */
function joinedRanges(call: BoundCall): { name: string; range: BoundRange; users: string[] }[] {
  const joined: (ReturnType<typeof joinedRanges>[number] & { isWritten: boolean })[] = [];
  const ranges = call.variables.filter(isRange).sort((a, b) =>
    a.resource.offset - b.resource.offset
  );
  for (const { variable, resource } of ranges) {
    const [{ name }, isWritten] = [variable, isWritable(variable)];
    const other = joined.find(({ range, ...it }) =>
      isWritten && it.isWritten && range.buffer === resource.buffer &&
      range.offset + range.size > resource.offset
    );
    if (!other) {
      joined.push({ name, range: { ...resource }, users: [name], isWritten });
      continue;
    }
    const { range } = other;
    range.size = Math.max(range.size, resource.offset + resource.size - range.offset);
    other.users.push(name);
  }
  return joined;
}

/** Copies of what one call finds and leaves, made by the program's own command buffer. */
export class CallCopy {
  /** All that it copies. */
  readonly bytes: number;
  readonly #device: RawDevice;
  readonly #call: BoundCall;
  readonly #sources = new Map<string, Source>();
  readonly #written: string[];
  readonly #bindings: Record<string, Binding> = {};
  readonly #staged: { name: string; when: "before" | "after"; staging: GPUBuffer }[] = [];
  #receipt?: GPUBuffer;

  /** Throws if the call binds something that cannot be copied. */
  constructor(device: RawDevice, call: BoundCall) {
    this.#device = device;
    this.#call = call;
    for (const { name: tensor, range, users } of joinedRanges(call)) {
      this.#sources.set(tensor, rangeSource(range));
      for (const { variable: { name }, resource } of call.variables.filter(isRange)) {
        const { offset, size } = resource;
        if (users.includes(name)) {
          this.#bindings[name] = { tensor, offset: offset - range.offset, size };
        }
      }
    }
    for (const { variable: { name }, resource } of call.variables) {
      if ("sampler" in resource) this.#bindings[name] = resource;
      if (!("texture" in resource)) continue;
      const [source, binding] = textureSource(name, resource);
      this.#sources.set(name, source);
      this.#bindings[name] = binding;
    }
    this.#written = call.variables.map(({ variable }) => variable).filter(isWritable)
      .map(({ name }) => name).filter((name) => this.#sources.has(name));
    this.bytes = [...this.#sources.keys(), ...this.#written]
      .reduce((sum, name) => sum + this.#sources.get(name)!.size, 0);
  }

  /** `mark` begins with a word that is not zero. Its arrival shows that the commands ran. */
  copyBefore(encoder: GPUCommandEncoder, mark: GPUBuffer): void {
    const { grid } = this.#call;
    this.#receipt = createStaging(this.#device, 16);
    encoder.copyBufferToBuffer(mark, 0, this.#receipt, 12, 4);
    if ("buffer" in grid) {
      encoder.copyBufferToBuffer(grid.buffer, grid.offset, this.#receipt, 0, 12);
    }
    for (const name of this.#sources.keys()) this.#stage(encoder, name, "before");
  }

  copyAfter(encoder: GPUCommandEncoder): void {
    for (const name of this.#written) this.#stage(encoder, name, "after");
  }

  /** Reads the copies, once they have been submitted. */
  async read(): Promise<Pick<CallEntry, "grid" | "bindings" | "before" | "after">> {
    const buffers = [this.#receipt!, ...this.#staged.map(({ staging }) => staging)];
    const [receipt, ...copies] = await Promise.all(
      buffers.map((it) => readBack(it).finally(() => it.destroy())),
    );
    const [x, y, z, mark] = new Uint32Array(receipt.buffer);
    if (mark === 0) throw new Error("WebGPU refused the program's commands as invalid");
    const data: Pick<CallEntry, "before" | "after"> = { before: {}, after: {} };
    this.#staged.forEach(({ name, when }, index) =>
      data[when][name] = this.#sources.get(name)!.unpad?.(copies[index]) ?? copies[index]
    );
    const bindings = { ...this.#bindings };
    for (const { variable: { name, space } } of this.#call.variables) {
      if (space !== "uniform") continue;
      bindings[name] = data.before[name];
      delete data.before[name];
    }
    const grid: Grid = "buffer" in this.#call.grid ? [x, y, z] : this.#call.grid;
    return { ...data, grid, bindings };
  }

  #stage(encoder: GPUCommandEncoder, name: string, when: "before" | "after"): void {
    const source = this.#sources.get(name)!;
    const staging = createStaging(this.#device, source.size);
    source.copy(encoder, staging);
    this.#staged.push({ name, when, staging });
  }
}
