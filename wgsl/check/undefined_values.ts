import { PARTIAL_FUNCTIONS, type Site } from "../run/compile/program.ts";
import { describeScalar } from "../run/describe.ts";
import type { Check, Suspicion } from "./check.ts";

const UNDEFINED: Suspicion = { kind: "undefined-value", padded: "note", pinpoints: true };
const NAN: Suspicion = { kind: "non-finite", reaching: "warning", padded: "note", pinpoints: true };

function isUndefined({ text }: Site, operands: number[]): boolean {
  return PARTIAL_FUNCTIONS.has(text) && operands.every(Number.isFinite);
}

function describeOperation({ text }: Site, operands: number[]): string {
  const args = operands.map((it) => describeScalar("f32", it));
  return /^\w/.test(text) ? `${text}(${args.join(", ")})` : args.join(` ${text} `);
}

/**
 * Values that WGSL leaves open: what a built-in gives outside its domain, and what an inactive lane
 * holds. Computing one and throwing it away is common and right, so that is not even a note.
 */
export const UNDEFINED_VALUES: Check = {
  watch: (dispatch, reporter) => ({
    nan(site, operands) {
      if (!isUndefined(site, operands)) return;
      return reporter.suspect(site, UNDEFINED).taint(() =>
        `${dispatch.nameOf()} computes ${describeOperation(site, operands)}, ` +
        "which WGSL leaves undefined"
      );
    },
    inactiveLane: (site, lane) =>
      reporter.suspect(site, UNDEFINED).taint(() =>
        `${dispatch.nameOf()} reads lane ${lane} with ${site.text}, but no such lane is active`
      ),
  }),
};

/** Where the other NaNs that reach an output are made, as by ∞ − ∞ or 0 / 0. */
export const NON_FINITE: Check = {
  needs: { taints: true },
  watch: (dispatch, reporter) => ({
    nan(site, operands) {
      if (isUndefined(site, operands)) return;
      return reporter.suspect(site, NAN).taint(() =>
        `${dispatch.nameOf()} computes ${describeOperation(site, operands)}, which is NaN`
      );
    },
  }),
};
