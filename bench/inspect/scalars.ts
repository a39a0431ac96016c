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

/** The floats of a texture's format. Other formats cannot hold a NaN. */
export function floatsOfFormat(format: string): "f32" | "f16" | undefined {
  return format.endsWith("32float") ? "f32" : format.endsWith("16float") ? "f16" : undefined;
}

/** Whether some bytes hold a NaN. The watch on the GPU makes the same test. */
export function holdsNan(
  bytes: Uint8Array,
  typeAt: (offset: number) => ScalarName | undefined,
): boolean {
  return new Uint32Array(bytes.slice().buffer).some((word, index) =>
    (word & 0x7fffffff) > 0x7f800000 && typeAt(4 * index) === "f32" ||
    (word & 0x7fff) > 0x7c00 && typeAt(4 * index) === "f16" ||
    (word >>> 16 & 0x7fff) > 0x7c00 && typeAt(4 * index + 2) === "f16"
  );
}
