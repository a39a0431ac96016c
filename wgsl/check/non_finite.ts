import { PARTIAL_FUNCTIONS, type Site } from "../run/compile/program.ts";
import { describeScalar } from "../run/describe.ts";
import type { Check } from "./check.ts";
import type { Suspect } from "./suspects.ts";

/** Where the NaNs that reach an output are made, as by ∞ − ∞ or 0 / 0. */
export const NON_FINITE: Check = {
  needs: { taints: true },
  watch(dispatch, reporter) {
    const suspects = new Map<Site, Suspect>();
    return {
      nan(site, operands) {
        const { text } = site;
        // That is an undefined value.
        if (PARTIAL_FUNCTIONS.has(text) && operands.every(Number.isFinite)) return;
        if (!suspects.has(site)) {
          const suspicion = {
            kind: "non-finite",
            site,
            reaching: "warning",
            padded: "note",
            pinpoints: true,
          } as const;
          suspects.set(site, reporter.suspect(suspicion));
        }
        return suspects.get(site)!.taint(() => {
          const args = operands.map((it) => describeScalar("f32", it));
          const operation = /^\w/.test(text)
            ? `${text}(${args.join(", ")})`
            : args.join(` ${text} `);
          return `${dispatch.nameOf()} computes ${operation}, which is NaN`;
        });
      },
    };
  },
};
