import type { Site } from "../run/compile/program.ts";
import type { Check, Suspicion } from "./check.ts";

const STRAY_READ: Suspicion = {
  kind: "out-of-bounds",
  keyOf: ({ line, column, text }) => `${line}:${column} read ${text}`,
  harmless: "note",
  unsure: "warning",
  pinpoints: true,
};

/** Indices out of bounds. A write is an error at once, and a read if its value matters. */
export const BOUNDS: Check = {
  watch(dispatch, reporter) {
    const writes = new Set<Site>();
    return {
      outside(site, isWrite, index, length) {
        const { line, column, text, unit = "element" } = site;
        const describe = (): string =>
          `${dispatch.nameOf()} ${isWrite ? "writes" : "reads"} ${text}[${index.join(", ")}], ` +
          `but ${text} has ${length.join("×")} ${unit}${length.join() === "1" ? "" : "s"}`;
        if (!isWrite) return reporter.suspect(site, STRAY_READ).taint(describe);
        if (writes.has(site)) return;
        writes.add(site);
        const isSkipped = unit === "texel";
        reporter.add({
          kind: "out-of-bounds",
          severity: isSkipped ? "note" : "error",
          place: site,
          key: `${line}:${column} write ${text}`,
          message: describe() + (isSkipped ? "; WGSL skips such a store to a texture" : ""),
        });
      },
    };
  },
};
