import type { Texture } from "../read/dispatch.ts";
import { type TexelLayout, texelLayoutOf } from "../read/texture_formats.ts";
import { clamp, type FieldFormat, fieldFormat } from "../read/values/packing.ts";
import { FILTERING, FLOAT_BITS, widened } from "./compile/program.ts";
import type { MemoryView } from "./view.ts";
import type { AccessListener } from "./watcher.ts";

/** What a texture needs of its dispatch. */
interface TextureHost {
  readonly listeners: readonly (AccessListener | undefined)[];
  tellOutside(site: number, isWrite: boolean, index: number[], length: readonly number[]): number;
}

function fromSrgb(value: number): number {
  return Math.fround(value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
}

function wrap(index: number, size: number, mode?: GPUAddressMode): number {
  if (mode !== "repeat" && mode !== "mirror-repeat") return clamp(index, 0, size - 1);
  const within = (index % (2 * size) + 2 * size) % (2 * size);
  return mode === "repeat" ? within % size : Math.min(within, 2 * size - 1 - within);
}

/** The face that a direction points at, and the place on it. Filtering stays within the face. */
function onCube([x, y, z]: readonly number[]): [face: number, u: number, v: number] {
  const most = Math.max(Math.abs(x), Math.abs(y), Math.abs(z));
  const face = [x, -x, y, -y, z, -z].lastIndexOf(most);
  const [u, v] = [[-z, -y], [z, -y], [x, z], [x, -z], [x, -y], [-x, -y]][face] ?? [0, 0];
  return [Math.max(face, 0), (u / most + 1) / 2, (v / most + 1) / 2];
}

/** A texture of one level, as compiled code uses it. Its methods return the taint of `texel`. */
export class BoundTexture {
  readonly extent: readonly number[];
  /** What the last load or sample gave. */
  texel: number[] = [];
  readonly #layout: TexelLayout;
  readonly #channel: FieldFormat;
  /** The component of a texel that each channel holds. */
  readonly #components: number[];
  readonly #view: MemoryView;
  readonly #host: TextureHost;

  constructor({ format, extent }: Texture, view: MemoryView, host: TextureHost) {
    this.extent = extent;
    this.#layout = texelLayoutOf(format);
    this.#channel = fieldFormat(this.#layout.encoding, this.#layout.bits);
    this.#components = [...this.#layout.channels].map((it) => "rgba".indexOf(it));
    this.#view = view;
    this.#host = host;
  }

  load(site: number, taint: number, place: number[], [level]: number[]): number {
    if (level === 0 && this.#holds(place)) {
      this.texel = this.#read(site, place);
      // GPUs only approximate sRGB's curve.
      return taint | widened(this.#view.takeTaint()) | (this.#layout.isSrgb ? FILTERING : 0);
    }
    this.texel = [0, 0, 0, 0];
    const extent = this.extent.slice(0, place.length);
    // A level that it lacks is told as one more axis.
    const [index, length] = level === 0 ? [place, extent] : [[...place, level], [...extent, 1]];
    return taint | this.#host.tellOutside(site, false, index, length);
  }

  store(site: number, taint: number, place: number[], texel: number[]): number {
    if (!this.#holds(place)) {
      return this.#host.tellOutside(site, true, place, this.extent.slice(0, place.length));
    }
    const [layout, offset] = [this.#layout, this.#offsetOf(place)];
    const size = layout.bits / 8;
    if (layout.encoding.endsWith("norm")) taint |= FLOAT_BITS;
    this.#components.forEach((component, i) =>
      this.#view.store(offset + i * size, size, this.#channel.encode(texel[component]), taint)
    );
    this.#host.listeners[site]?.(offset, layout.bytes, 0, 0);
    return 0;
  }

  /** `detail` is a level, or two gradients. `gathered` is a component, or -1 to filter them all. */
  sample(
    site: number,
    taint: number,
    sampler: GPUSamplerDescriptor,
    { isCube, clampsToEdge }: { isCube: boolean; clampsToEdge: boolean },
    place: number[],
    [layer = 0]: number[],
    detail: number[],
    shift: number[],
    [gathered]: number[],
  ): number {
    const { extent } = this;
    const layers = isCube ? extent[2] / 6 : extent[2];
    layer = clamp(layer, 0, layers - 1);
    if (isCube) {
      const [face, ...onFace] = onCube(place);
      [place, layer] = [onFace, 6 * layer + face];
    }
    const { addressModeU, addressModeV, addressModeW, minFilter, magFilter } = sampler;
    const modes = isCube || clampsToEdge ? [] : [addressModeU, addressModeV, addressModeW];
    const isLinear = gathered >= 0 ||
      (this.#levelOf(detail, sampler) > 0 ? minFilter : magFilter) === "linear";
    const centres = place.map((it, axis) =>
      (Number.isFinite(it) ? it : 0) * extent[axis] + (shift[axis] ?? 0) - (isLinear ? 0.5 : 0)
    );
    // Bit n of a corner's number says whether it is the further texel along axis n.
    const corners = Array.from({ length: isLinear ? 2 ** place.length : 1 }, (_, corner) => {
      const at = [0, 0, layer];
      let weight = 1;
      centres.forEach((centre, axis) => {
        const [near, step] = [Math.floor(centre), corner >> axis & 1];
        at[axis] = wrap(near + step, extent[axis], modes[axis]);
        if (isLinear) weight *= step ? centre - near : 1 - (centre - near);
      });
      return { texel: this.#read(site, at), weight };
    });
    this.texel = gathered >= 0
      ? [2, 3, 1, 0].map((corner) => corners[corner].texel[gathered])
      : [0, 1, 2, 3].map((i) =>
        Math.fround(corners.reduce((sum, it) => sum + (it.weight && it.weight * it.texel[i]), 0))
      );
    return taint | FILTERING | widened(this.#view.takeTaint());
  }

  #levelOf(detail: number[], { lodMinClamp = 0, lodMaxClamp = 32 }: GPUSamplerDescriptor): number {
    const half = detail.length / 2;
    const length = (gradient: number[]): number =>
      Math.hypot(...gradient.map((it, axis) => it * this.extent[axis]));
    const level = detail.length === 1
      ? detail[0]
      : Math.log2(Math.max(length(detail.slice(0, half)), length(detail.slice(half))));
    return clamp(level, lodMinClamp, lodMaxClamp);
  }

  #holds(place: number[]): boolean {
    return place.every((it, axis) => it >= 0 && it < this.extent[axis]);
  }

  #offsetOf([x, y = 0, z = 0]: number[]): number {
    return (x + this.extent[0] * (y + this.extent[1] * z)) * this.#layout.bytes;
  }

  #read(site: number, place: number[]): number[] {
    const [layout, offset] = [this.#layout, this.#offsetOf(place)];
    const [texel, size] = [[0, 0, 0, 1], layout.bits / 8];
    this.#host.listeners[site]?.(offset, layout.bytes, 0, 0);
    this.#components.forEach((component, i) =>
      texel[component] = this.#channel.decode(this.#view.load(offset + i * size, size))
    );
    return layout.isSrgb ? texel.map((it, i) => i < 3 ? fromSrgb(it) : it) : texel;
  }
}
