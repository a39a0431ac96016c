// Compares what a GPU left in a buffer with what the CPU did, by the types that the shader wrote.

import { type Dispatch, isWindow } from "../read/dispatch.ts";
import { reflect } from "../read/reflect.ts";
import { texelLayoutOf } from "../read/texture_formats.ts";
import { f16FromBits, f32FromBits } from "../read/values/bits.ts";
import { isSequence, type TypeLayout } from "../read/values/types.ts";
import { describeScalar, pathTo } from "../run/describe.ts";

/** How a scalar is read, and how far two may lie apart by rounding: as a share, and at the least. */
interface ScalarFormat {
  size: number;
  read(view: DataView, at: number): number | bigint;
  relative?: number;
  absolute?: number;
}

// Errors add up over a kernel, and WGSL allows `sin` and `cos` one of 2⁻¹¹.
const FORMATS: Readonly<Record<string, ScalarFormat>> = {
  f64: { size: 8, read: (it, at) => it.getFloat64(at, true), relative: 2 ** -10 },
  f32: {
    size: 4,
    read: (it, at) => it.getFloat32(at, true),
    relative: 2 ** -10,
    absolute: 2 ** -120,
  },
  f16: {
    size: 2,
    read: (it, at) => f16FromBits(it.getUint16(at, true)),
    relative: 2 ** -5,
    absolute: 2 ** -14,
  },
  bf16: {
    size: 2,
    read: (it, at) => f32FromBits(it.getUint16(at, true) << 16),
    relative: 2 ** -5,
    absolute: 2 ** -120,
  },
  i32: { size: 4, read: (it, at) => it.getInt32(at, true) },
  u32: { size: 4, read: (it, at) => it.getUint32(at, true) },
  i64: { size: 8, read: (it, at) => it.getBigInt64(at, true) },
  u64: { size: 8, read: (it, at) => it.getBigUint64(at, true) },
  u16: { size: 2, read: (it, at) => it.getUint16(at, true) },
  u8: { size: 1, read: (it, at) => it.getUint8(at) },
};

const MOST_DIFFERENCES = 1000;

/** What a GPU left in one buffer. */
export interface GpuContents {
  bytes: ArrayBufferView;
  /** Where in the buffer they start. */
  offset?: number;
  /** The float type, such as `bf16`, that the shader keeps in integers, if it does. */
  packed?: string;
  /** Differences that are allowed beyond those of rounding. */
  atol?: number;
  rtol?: number;
}

/** What the CPU left in it. */
interface CpuContents {
  read(offset: number, size: number): Uint8Array;
  trusted(): [start: number, end: number][];
}

/** A scalar on which the two disagree. */
export interface ScalarDifference {
  offset: number;
  /** Such as "y[3] is 1 on the GPU, but 2 on the CPU". */
  text: string;
}

/** The format of the scalar at an offset, and its name. */
type Locator = (offset: number) => { format: ScalarFormat; name(): string } | undefined;

function leafAt(type: TypeLayout, offset: number): string {
  if (type.kind === "struct") {
    const member = type.members.findLast((it) => it.offset <= offset)!;
    return leafAt(member.type, offset - member.offset);
  }
  return isSequence(type) ? leafAt(type.element, offset % type.stride) : type.name;
}

/** One for each variable through which a buffer may be written, the latest first. */
function locatorsOf(dispatches: readonly Dispatch[], buffer: string, packed = ""): Locator[] {
  return dispatches.toReversed().flatMap(({ shader, bindings }) =>
    reflect(shader.code).entryPoint(shader.entryPoint).variables.flatMap(
      (variable): Locator | [] => {
        const { name, layout, access, space } = variable;
        const bound = bindings[name];
        if (!bound || !("tensor" in bound) || bound.tensor !== buffer) return [];
        if (!isWindow(bound)) {
          const { encoding, bits, bytes } = texelLayoutOf(bound.format);
          const whole = FORMATS[(encoding === "float" ? "f" : "u") + bits];
          const format = encoding.endsWith("norm") ? { ...whole, absolute: 1 } : whole;
          return (at) => ({ format, name: () => `texel ${Math.floor(at / bytes)} of ${name}` });
        }
        if (space !== "storage" || access !== "read_write") return [];
        return (at) => {
          const offset = at - bound.offset;
          if (offset < 0 || offset >= bound.size) return undefined;
          const leaf = leafAt(layout, offset);
          const format = leaf[0] !== "f" && /^b?f/.test(packed) ? FORMATS[packed] : FORMATS[leaf];
          return { format, name: () => name + pathTo(layout, offset) };
        };
      },
    )
  );
}

/** The first scalars of a buffer that differ by more than rounding, among those that the CPU knows. */
export function differencesIn(
  dispatches: readonly Dispatch[],
  buffer: string,
  cpu: CpuContents,
  { bytes, offset: first = 0, packed, atol = 0, rtol = 0 }: GpuContents,
): ScalarDifference[] {
  const locators = locatorsOf(dispatches, buffer, packed);
  const theirs = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const candidates: {
    offset: number;
    own: number;
    other: number;
    format: ScalarFormat;
    name(): string;
  }[] = [];
  let [squares, count] = [0, 0];
  for (const range of cpu.trusted()) {
    const [start, end] = [Math.max(range[0], first), Math.min(range[1], first + bytes.byteLength)];
    if (start >= end) continue;
    const ours = new DataView(cpu.read(start, end - start).buffer);
    for (let offset = start, found; offset < end; offset += found.format.size) {
      found = undefined;
      for (const locate of locators) found ??= locate(offset);
      if (!found || offset + found.format.size > end) break;
      const { read, relative = 0, absolute = 0 } = found.format;
      const [own, other] = [read(ours, offset - start), read(theirs, offset - first)];
      if (relative && Number.isFinite(own) && own !== 0) {
        [squares, count] = [squares + Number(own) ** 2, count + 1];
      }
      if (own === other || Object.is(own, other) || candidates.length >= 64 * MOST_DIFFERENCES) {
        continue;
      }
      const allowed = absolute + atol + (relative + rtol) * Math.abs(Number(own));
      if (
        typeof own === "number" && Math.abs(own - Number(other)) <= allowed && allowed < Infinity
      ) continue;
      candidates.push({ offset, own: Number(own), other: Number(other), ...found });
    }
  }
  // A small value is often the difference of larger ones, and carries their rounding errors.
  const typical = Math.sqrt(squares / count) || 0;
  return candidates
    .filter(({ own, other, format: { relative } }) =>
      !(relative && Math.abs(own - other) <= relative * typical)
    )
    .slice(0, MOST_DIFFERENCES)
    .map(({ offset, own, other, format, name }) => {
      const [gpu, cpu] = [other, own].map((it) =>
        describeScalar(format.relative ? "f32" : "u32", it)
      );
      return { offset, text: `${name()} is ${gpu} on the GPU, but ${cpu} on the CPU` };
    });
}
