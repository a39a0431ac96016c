import type { ScalarName, TypeLayout } from "../../wgsl/read/values/types.ts";

/** The type of the scalar that begins at a byte of a variable. Padding has none. */
export function scalarAt(layout: TypeLayout, offset: number): ScalarName | undefined {
  switch (layout.kind) {
    case "scalar":
      return offset === 0 ? layout.scalar : undefined;
    case "opaque":
      return undefined;
    case "struct": {
      const member = layout.members.findLast((it) => it.offset <= offset)!;
      return scalarAt(member.type, offset - member.offset);
    }
    default:
      return offset >= (layout.count ?? Infinity) * layout.stride
        ? undefined
        : scalarAt(layout.element, offset % layout.stride);
  }
}

/** Which words of a variable hold floats: from `start`, a pattern that repeats every `period`. */
export interface FloatPattern {
  start: number;
  period: number;
  /** A bit for each word of the period. */
  singles: number;
  halves: number;
}

/** The pattern of a variable's array, or of the start of its struct. None if it has no floats. */
export function floatPatternOf(layout: TypeLayout): FloatPattern | undefined {
  let [element, start] = [layout, 0];
  const last = layout.kind === "struct" ? layout.members.at(-1)! : undefined;
  if (last?.type.kind === "array") [element, start] = [last.type, Math.ceil(last.offset / 4)];
  let bytes = element.size;
  while (element.kind === "array") [bytes, element] = [element.stride, element.element];
  const period = Math.ceil(bytes / 4);
  const maskOf = (scalar: ScalarName): number =>
    Array.from({ length: Math.min(period, 32) }, (_, word) => scalarAt(element, 4 * word))
      .reduce((mask, found, word) => found === scalar ? mask + 2 ** word : mask, 0);
  const [singles, halves] = [maskOf("f32"), maskOf("f16")];
  return singles + halves > 0 ? { start, period, singles, halves } : undefined;
}

/** Whether a variable's bytes hold a NaN. The watch on the GPU makes the same test. */
export function holdsNan(layout: TypeLayout, bytes: Uint8Array): boolean {
  const pattern = floatPatternOf(layout);
  if (!pattern) return false;
  const { start, period, singles, halves } = pattern;
  return new Uint32Array(bytes.slice().buffer).subarray(start).some((word, index) => {
    const bit = index % period < 32 ? 1 << index % period : 0;
    return (singles & bit) !== 0 && (word & 0x7fffffff) > 0x7f800000 ||
      (halves & bit) !== 0 && Math.max(word & 0x7fff, word >>> 16 & 0x7fff) > 0x7c00;
  });
}
