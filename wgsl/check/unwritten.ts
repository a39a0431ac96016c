import { pathTo } from "../run/describe.ts";
import type { Check } from "./check.ts";

/** Reads of scratch memory that nothing has written, which holds whatever was left in it. */
export const UNWRITTEN: Check = {
  watch: (dispatch, reporter) => ({
    access(site, view) {
      const { memory: { plan: { isScratch, grain } }, variable: { name, type } } = view;
      if (!isScratch || site.access === "write" || site.access === "atomic store") return undefined;
      let isReported = false;
      return (start, size) => {
        for (let offset = start; offset < start + size && !isReported; offset += grain) {
          if (!view.isUnwritten(offset)) continue;
          isReported = true;
          const path = name + pathTo(type, offset);
          const message = `${dispatch.nameOf()} reads ${path}, which nothing has written`;
          reporter.add({ kind: "unwritten-read", severity: "warning", place: site, message });
        }
      };
    },
  }),
};
