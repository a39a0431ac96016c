import type { Site } from "../run/compile/program.ts";
import type { Check } from "./check.ts";
import type { Suspect } from "./suspects.ts";

function describeAccess(
  { text, unit = "element" }: Site,
  index: number[],
  length: readonly number[],
): string {
  const count = `${length.join("×")} ${unit}${length.length === 1 && length[0] === 1 ? "" : "s"}`;
  return `${text}[${index.join(", ")}], but ${text} has ${count}`;
}

/** Indices out of bounds. A write is an error at once, and a read if its value matters. */
export const BOUNDS: Check = {
  watch(dispatch, reporter) {
    const writes = new Set<Site>();
    const reads = new Map<Site, Suspect>();
    const kind = "out-of-bounds";
    const keyOf = ({ line, column, text }: Site, verb: string): string =>
      `${line}:${column} ${verb} ${text}`;
    return {
      outside(site, isWrite, index, length) {
        const describe = (): string =>
          `${dispatch.nameOf()} ${isWrite ? "writes" : "reads"} ${
            describeAccess(site, index, length)
          }`;
        if (!isWrite) {
          if (!reads.has(site)) {
            const severities = { harmless: "note", unsure: "warning" } as const;
            const key = keyOf(site, "read");
            reads.set(site, reporter.suspect({ kind, site, key, pinpoints: true, ...severities }));
          }
          return reads.get(site)!.taint(describe);
        }
        if (writes.has(site)) return;
        writes.add(site);
        const isSkipped = site.unit === "texel";
        reporter.add({
          kind,
          severity: isSkipped ? "note" : "error",
          place: site,
          key: keyOf(site, "write"),
          message: describe() + (isSkipped ? "; WGSL skips such a store to a texture" : ""),
        });
      },
    };
  },
};
