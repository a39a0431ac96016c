import { PARTIAL_FUNCTIONS, type Site } from "../run/compile/program.ts";
import { describeScalar } from "../run/describe.ts";
import type { Check } from "./check.ts";
import type { Suspect } from "./suspects.ts";

/**
 * Values that WGSL leaves open: what a built-in gives outside its domain, and what an inactive lane
 * holds. Computing one and throwing it away is common and right, so that is not even a note.
 */
export const UNDEFINED_VALUES: Check = {
  watch(dispatch, reporter) {
    const suspects = new Map<Site, Suspect>();
    const taint = (site: Site, describe: () => string): number => {
      if (!suspects.has(site)) {
        const kind = "undefined-value";
        suspects.set(site, reporter.suspect({ kind, site, padded: "note", pinpoints: true }));
      }
      return suspects.get(site)!.taint(() => `${dispatch.nameOf()} ${describe()}`);
    };
    return {
      nan(site, operands) {
        if (!PARTIAL_FUNCTIONS.has(site.text) || !operands.every(Number.isFinite)) return;
        return taint(site, () => {
          const args = operands.map((it) => describeScalar("f32", it)).join(", ");
          return `computes ${site.text}(${args}), which WGSL leaves undefined`;
        });
      },
      inactiveLane: (site, lane) =>
        taint(site, () => `reads lane ${lane} with ${site.text}, but no such lane is active`),
    };
  },
};
