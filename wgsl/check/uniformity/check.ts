import { placesIn } from "../../read/syntax/error.ts";
import type { Module } from "../../read/syntax/tree.ts";
import { type Site, UNKNOWN } from "../../run/compile/program.ts";
import { describeIndex } from "../../run/describe.ts";
import type { DispatchRun } from "../../run/dispatch_run.ts";
import type { Invocation } from "../../run/invocation.ts";
import type { Check, DraftFinding } from "../check.ts";
import { uniformityFailures } from "./analysis.ts";

const analysed = new WeakMap<Module, DraftFinding[]>();

/** What Chrome refuses to compile, whatever the inputs. Deno's compiler lets most of it through. */
function staticFindings(module: Module): DraftFinding[] {
  const placeOf = placesIn(module.code);
  const scopes = module.filteredRules.has("subgroup_uniformity")
    ? ["workgroup"] as const
    : ["workgroup", "subgroup"] as const;
  return scopes.flatMap((scope) =>
    uniformityFailures(module, scope).map(({ call, source }): DraftFinding => {
      const { text, start, isShared } = source!;
      const cause =
        `Chrome refuses this ${call.callee.name}, since it depends on ${text} at line ` +
        `${placeOf(start).line}, which may differ within a ${scope}`;
      const [severity, cure] = scope === "subgroup"
        ? ["warning", "; if that is meant, add diagnostic(off, subgroup_uniformity);"] as const
        : ["error", isShared ? "; read it with workgroupUniformLoad" : ""] as const;
      return { kind: "non-uniform", severity, place: placeOf(call.start), message: cause + cure };
    })
  );
}

/** Why those that `arrived` at a barrier or a function of subgroup matrices cannot carry it out. */
function faultOf(
  dispatch: DispatchRun,
  site: Site,
  arrived: readonly Invocation[],
  group: readonly Invocation[],
): string | undefined {
  const { program: { sites, workgroupSize }, workgroup, grid } = dispatch;
  const [first] = arrived;
  if (arrived.length === group.length) {
    const differs = ({ operands, operandTaint }: Invocation): boolean =>
      !(operandTaint & UNKNOWN) && operands.some((it, i) => !Object.is(it, first.operands[i]));
    const other = site.matrices && arrived.find(differs);
    return other &&
      `${dispatch.nameOf(other.index)} gives this ${site.text} other arguments than ` +
        `invocation ${describeIndex(first.index, workgroupSize)} of the same subgroup does`;
  }
  const absent = group.find((it) => !arrived.includes(it))!;
  const instead = absent.state === "done"
    ? "ends without reaching it"
    : absent.site === site.id
    ? "reaches it only in another iteration or call"
    : `waits at line ${sites[absent.site].line} instead`;
  return `${arrived.length} of the ${group.length} invocations of ` +
    `${site.matrices ? "a subgroup of " : ""}workgroup ${describeIndex(workgroup.index, grid)} ` +
    `reach this ${site.text}; invocation ${describeIndex(absent.index, workgroupSize)} ${instead}`;
}

/** Barriers that some invocations miss in this run, or that WGSL's analysis says they might. */
export const UNIFORMITY: Check = {
  watch(dispatch, reporter) {
    const reported = new Set<Site>();
    return {
      meet(place, arrived, group) {
        const message = !place.exchange && !reported.has(place) &&
          faultOf(dispatch, place, arrived, group);
        if (!message) return;
        reported.add(place);
        reporter.add({ kind: "non-uniform", severity: "error", place, message });
      },
      // What the run showed at the same place comes first, since it names an invocation.
      end() {
        const { module } = dispatch.shader.scope;
        if (!analysed.has(module)) analysed.set(module, staticFindings(module));
        for (const finding of analysed.get(module)!) reporter.add(finding);
      },
    };
  },
};
