// Notes that name what makes a kernel slow, and the cure.

import { isSequence, type Type } from "../../read/values/types.ts";
import type { Site } from "../../run/compile/program.ts";
import type { SanitizerFinding } from "../findings.ts";
import { lanesPerPass } from "./banks.ts";
import type { CountedDispatch, CountedSite, Example } from "./counter.ts";
import { WORD_BYTES } from "./counts.ts";
import { NO_OFFSET } from "./replay.ts";
import { costOf, type MergedAccess, sumOf } from "./totals.ts";

/** The share of a kernel's cost that one kind of waste must have to be worth any note. */
const LEAST_SHARE = 0.2;
/** A place gets a note if it has this part of that waste, or is the worst. */
const LEAST_PART = 0.1;
/** Caches absorb the extra sector of a misaligned access, so less than this is not reported. */
const LEAST_RATIO = 1.75;
/** Code counts as divergent when no more than this share of the lanes is active in it. */
const MOST_ACTIVE = 0.6;

/** A place where cost is wasted. */
interface Waste {
  kind: SanitizerFinding["kind"];
  /** Wastes with the same key have one cause, and get one note. */
  key: string;
  cost: number;
  site: Site;
  dispatch: number;
  describe(): string;
}

const rounded = (value: number): string => `${Number(value.toFixed(value < 10 ? 1 : 0))}`;

/** The bytes from each active lane's address to the next one's. */
function stepsOf({ offsets }: Example): number[] {
  const active = Array.from(offsets).filter((it) => it !== NO_OFFSET);
  return active.slice(1).map((offset, i) => Math.abs(offset - active[i]));
}

/** The step between neighbouring lanes, if most of those that skip anything agree on it. */
function strideOf(example: Example): number | undefined {
  const steps = stepsOf(example).filter((step) => step > example.size);
  return Array.from(Map.groupBy(steps, (step) => step).values())
    .find(({ length }) => length > steps.length / 2)?.[0];
}

/** The array in a type whose elements lie `stride` bytes apart. */
function elementAt(type: Type, stride: number | undefined): Type | undefined {
  if (type.kind === "struct") {
    return type.members.map((it) => elementAt(it.type, stride)).find(Boolean);
  }
  if (!isSequence(type)) return undefined;
  return type.stride === stride ? type.element : elementAt(type.element, stride);
}

/** The bytes of the scalars or vectors that an array is made of. */
function unitOf(type: Type): number {
  return type.kind === "array" ? unitOf(type.element) : type.size;
}

function actionOf({ site: { line, access }, variable }: MergedAccess): string {
  const verb = access === "update" ? "updates" : /read|load/.test(access!) ? "reads" : "writes";
  return `line ${line} ${verb} \`${variable.name}\``;
}

function describeUncoalesced(access: MergedAccess): string {
  const { tally: { requests, transactions, ideal }, variable, worst } = access;
  const stride = strideOf(worst!);
  const pattern = stride ? `with a stride of ${stride} bytes between lanes` : "at scattered places";
  const cure = elementAt(variable.type, stride)?.kind === "struct"
    ? "an array for each member, in place of an array of structs, would remove that"
    : stride && stride <= 16
    ? "move the neighbouring elements as one vector, or give consecutive ones to consecutive lanes"
    : stride
    ? "give consecutive elements to consecutive lanes: swap the roles of x and y, let a " +
      "workgroup share each row, or go through a tile in workgroup memory"
    : "order the work or the data so that neighbouring lanes touch neighbouring elements";
  return `${actionOf(access)} ${pattern}, so a request takes ${rounded(transactions / requests)} ` +
    `sectors where ${rounded(ideal / requests)} would do; ${cure}`;
}

function describeConflict(access: MergedAccess): string {
  const { site, tally: { transactions, ideal }, variable, dispatch: { model } } = access;
  const example = access.worst!;
  const ways = rounded(transactions / ideal);
  const active = example.offsets.filter((it) => it !== NO_OFFSET);
  if (site.access === "update" && new Set(active).size <= active.length / 2) {
    return `${actionOf(access)} at one address from ${ways} lanes at a time, which take turns; ` +
      "combine their values first, as with subgroupAdd, or give them counters of their own";
  }
  const stride = strideOf(example);
  if (!stride) {
    return `${actionOf(access)} at scattered places, so ${ways} lanes share one bank; ` +
      "let neighbouring lanes touch neighbouring words";
  }
  const [unit, element] = [unitOf(variable.type), elementAt(variable.type, stride)];
  const padding = Math.ceil(Math.max(example.size, WORD_BYTES) / unit);
  const isRow = element?.kind === "array" || site.matrices ||
    stride >= example.size * lanesPerPass(model.banks, example.size) / 4;
  const rows = `rows of ${stride / unit + padding} would remove that`;
  const cure = element?.kind === "struct"
    ? "an array for each member, in place of an array of structs, would remove that"
    : isRow && (site.matrices || active.length === model.lanes)
    ? rows
    : "give consecutive elements to consecutive lanes";
  return `${actionOf(access)} with a stride of ${stride / WORD_BYTES} words, so ${ways} ` +
    `${site.matrices ? "rows" : "lanes"} share one bank; ${cure}`;
}

function accessWaste(access: MergedAccess): Waste[] {
  const { site, variable, tally: { transactions, ideal }, worst, dispatch } = access;
  if (!worst || transactions < LEAST_RATIO * ideal) return [];
  const isStorage = variable.space === "storage";
  // Lanes that mostly share their addresses waste no sectors worth having: they lack reuse.
  const steps = stepsOf(worst);
  if (isStorage && steps.filter((step) => step === 0).length >= 0.75 * steps.length) return [];
  return [{
    kind: isStorage ? "uncoalesced" : "bank-conflict",
    key: `${dispatch.index} ${variable.name} ${site.access} ${strideOf(worst)}`,
    cost: transactions - ideal,
    site,
    dispatch: dispatch.index,
    describe: () => (isStorage ? describeUncoalesced : describeConflict)(access),
  }];
}

function describeIdle(line: number, active: number, dispatch: CountedDispatch): string {
  const { workgroupSize: size, model: { lanes } } = dispatch;
  if (size <= MOST_ACTIVE * lanes * Math.ceil(size / lanes)) {
    return `a workgroup of ${size} leaves ${lanes - size % lanes} of a subgroup's ${lanes} lanes ` +
      `idle; make the workgroup's size a multiple of ${lanes}`;
  }
  const cure = active < 2
    ? "share that work among the lanes, as a tree reduction or subgroupAdd does"
    : "give neighbouring invocations the same branches, and loops of the same length";
  return `line ${line} runs with ${rounded(active)} of ${lanes} lanes active on average, while ` +
    `the others wait; ${cure}`;
}

/** Each run of consecutive sites in which many lanes are idle. */
function idleWaste(dispatch: CountedDispatch): Waste[] {
  const { sites, model: { lanes }, code } = dispatch;
  const shareOf = ({ tally }: CountedSite): number => tally.lanes / tally.requests / lanes;
  // A request's sectors shrink with its lanes, so only the cycle that issues it is wasted.
  const idleCost = (it: CountedSite): number =>
    (1 - shareOf(it)) * (it.site.stretch ? costOf(it) : it.tally.requests);
  const runs: CountedSite[][] = [[]];
  for (const it of sites.filter((it) => costOf(it) > 0)) {
    if (shareOf(it) <= MOST_ACTIVE) runs.at(-1)!.push(it);
    else runs.push([]);
  }
  return runs.filter(({ length }) => length > 0).map((run) => {
    const worst = run.reduce((most, it) => idleCost(it) > idleCost(most) ? it : most);
    const message = describeIdle(worst.site.line, lanes * shareOf(worst), dispatch);
    return {
      kind: "divergence",
      key: message + code,
      cost: sumOf(run, idleCost),
      site: worst.site,
      dispatch: dispatch.index,
      describe: () => message,
    };
  });
}

/** The notes for a kernel, the costliest first. What costs little gets none. */
export function notesOn(
  dispatches: readonly CountedDispatch[],
  accesses: readonly MergedAccess[],
): SanitizerFinding[] {
  const total = sumOf(dispatches, ({ sites }) => sumOf(sites, costOf));
  const wastes = [...accesses.flatMap(accessWaste), ...dispatches.flatMap(idleWaste)]
    .sort((a, b) => b.cost - a.cost);
  const causes = Array.from(Map.groupBy(wastes, ({ key }) => key).values(), (alike) => ({
    ...alike[0],
    cost: sumOf(alike, ({ cost }) => cost),
    places: alike.length,
  })).sort((a, b) => b.cost - a.cost);
  return causes.filter((cause) => {
    const ofKind = causes.filter(({ kind }) => kind === cause.kind);
    const cost = sumOf(ofKind, ({ cost }) => cost);
    return cost >= LEAST_SHARE * total && (cause === ofKind[0] || cause.cost >= LEAST_PART * cost);
  }).map(({ kind, site: { line, column }, dispatch, describe, cost, places }) => ({
    kind,
    severity: "note",
    message: `${describe()} (${Math.round(100 * cost / total)}% of the kernel's cost` +
      `${places > 1 ? `, in ${places} places` : ""})`,
    ...{ line, column, dispatch },
  }));
}
