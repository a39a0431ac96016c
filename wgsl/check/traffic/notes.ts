// Notes that name what makes a kernel slow, and the cure.

import { isSequence, type Type } from "../../read/values/types.ts";
import type { Site } from "../../run/compile/program.ts";
import { NO_OFFSET } from "../../run/log.ts";
import type { SanitizerFinding } from "../check.ts";
import { Banks } from "./banks.ts";
import {
  costOf,
  type CountedDispatch,
  type CountedSite,
  type Example,
  type MergedAccess,
  sumOf,
  Tally,
  WORD_BYTES,
} from "./counts.ts";

/** The share of a kernel's cost that one kind of waste must have to be worth any note. */
const LEAST_SHARE = 0.2;
/** A place gets a note if it has this part of that waste, or is the worst. */
const LEAST_PART = 0.1;
/** An access gets a note only if it costs this many times its ideal. */
const LEAST_RATIO = 1.75;
/** Code counts as divergent when no more than this share of the lanes is active in it. */
const MOST_ACTIVE = 0.6;
/** Less than this is a launch that does next to nothing, such as one that fills in a grid. */
const LEAST_IDLE_COST = 8;

const CONSECUTIVE = "give consecutive elements to consecutive lanes";
const SPLIT_STRUCTS =
  "an array for each member, in place of an array of structs, would remove that";

/** What an access does wrong, and what to do instead. */
type Advice = [cause: string, cure: string];

/** A place where cost is wasted. */
interface Waste {
  kind: SanitizerFinding["kind"];
  /** Wastes with the same key have one cure, and get one note. */
  key: string;
  cost: number;
  site: Site;
  dispatch: number;
  message: string;
}

const rounded = (value: number): string => `${Number(value.toFixed(value < 10 ? 1 : 0))}`;

function activeOffsets({ offsets }: Example): Int32Array {
  return offsets.filter((it) => it !== NO_OFFSET);
}

/** The share of a request's lanes that have an address which no earlier lane has. */
function distinctShare(example: Example): number {
  const active = activeOffsets(example);
  return new Set(active).size / active.length;
}

/** The step from one run of neighbouring addresses to the next, if most runs agree on it. */
function strideOf(example: Example): number | undefined {
  const starts = activeOffsets(example).sort()
    .filter((offset, i, all) => i === 0 || offset > all[i - 1] + example.size);
  const steps = Array.from(starts.subarray(1), (offset, i) => offset - starts[i]);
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

/** Whether another place in the source moves the element before or after this one's. */
function hasNeighbour(access: MergedAccess, all: readonly MergedAccess[]): boolean {
  const [first] = activeOffsets(access.worst!);
  return all.some(({ site, variable, worst }) =>
    worst && variable === access.variable && site.access === access.site.access &&
    Math.abs(activeOffsets(worst)[0] - first) === worst.size
  );
}

function cureUncoalesced(access: MergedAccess, all: readonly MergedAccess[]): string {
  const { site, variable, worst } = access;
  const stride = strideOf(worst!);
  if (!stride) {
    return site.access === "update"
      ? "if the counters fit in workgroup memory, update a copy there, and add it to storage once"
      : "order the work or the data so that neighbouring lanes touch neighbouring elements";
  }
  if (elementAt(variable.type, stride)?.kind === "struct") return SPLIT_STRUCTS;
  if (stride <= 16 || stride <= 64 && hasNeighbour(access, all)) {
    return `move neighbouring elements as one vector, or ${CONSECUTIVE}`;
  }
  return `${CONSECUTIVE}: swap rows and columns, let a workgroup share each row, or go through a ` +
    "tile in workgroup memory";
}

function describeUncoalesced(access: MergedAccess, all: readonly MergedAccess[]): Advice {
  const { tally: { requests, transactions, ideal }, worst } = access;
  const stride = strideOf(worst!);
  const pattern = stride ? `with a stride of ${stride} bytes` : "at scattered places";
  const cause =
    `${pattern}, so a request takes ${rounded(transactions / requests)} sectors where ` +
    `${rounded(ideal / requests)} would do`;
  return [cause, cureUncoalesced(access, all)];
}

/** The excess passes of an access's worst request, with `padding` bytes after every `period`. */
function excessWith(access: MergedAccess, period: number, padding: number): number {
  const { site, worst, dispatch: { model } } = access;
  const [{ offsets, size }, tally] = [worst!, new Tally()];
  const moved = offsets.map((it) => it === NO_OFFSET ? it : it + padding * Math.floor(it / period));
  new Banks(model.banks, Math.max(...moved) + size, site).charge(tally, moved, 0, size);
  return tally.transactions - tally.ideal;
}

/** The shortest rows, `stride` bytes long now, that leave a request the fewest conflicts. */
function paddingOf(access: MergedAccess, stride: number): string | undefined {
  const { size, excess } = access.worst!;
  const unit = unitOf(access.variable.type);
  const step = Math.max(size, unit, WORD_BYTES);
  const [best] = Array.from({ length: 8 }, (_, i) => (i + 1) * step)
    .map((it) => ({ length: (stride + it) / unit, excess: excessWith(access, stride, it) }))
    .sort((a, b) => a.excess - b.excess);
  if (best.excess > excess / 2) return undefined;
  return `rows of ${best.length} would ${best.excess > 0 ? "reduce" : "remove"} that`;
}

/** The steps of a scan cannot be made consecutive, so this also offers gaps where they would help. */
function cureStrides(access: MergedAccess): string {
  const { variable: { type }, worst, dispatch: { model: { banks } } } = access;
  const helps = type.kind === "array" && type.stride === WORD_BYTES &&
    excessWith(access, banks * WORD_BYTES, WORD_BYTES) <= worst!.excess / 2;
  return helps ? `${CONSECUTIVE}, or keep element i at i + i / ${banks}` : CONSECUTIVE;
}

function describeConflict(access: MergedAccess): Advice {
  const { site, tally: { requests, transactions, ideal }, variable } = access;
  const example = access.worst!;
  const ways = rounded(transactions / ideal);
  if (site.access === "update" && distinctShare(example) <= 0.5) {
    return [
      `at one address from ${ways} lanes at a time, which take turns`,
      "combine their values first, as with subgroupAdd, or give them counters of their own",
    ];
  }
  const stride = strideOf(example);
  const element = elementAt(variable.type, stride);
  const isSteady = transactions - ideal >= 0.9 * example.excess * requests;
  const average = `so ${ways} lanes share one bank on average`;
  if (!stride) return [`at scattered places, ${average}`, CONSECUTIVE];
  if (!isSteady && !element) return [`with strides that vary, ${average}`, cureStrides(access)];
  const hasRows = element?.kind === "array" || site.matrices || stride >= 8 * example.size;
  const cure = element?.kind === "struct" ? SPLIT_STRUCTS : hasRows && paddingOf(access, stride);
  const sharers = `${ways} ${site.matrices ? "rows" : "lanes"}`;
  return [
    `with a stride of ${stride / WORD_BYTES} words, so ${sharers} share one bank`,
    cure || cureStrides(access),
  ];
}

function accessWaste(access: MergedAccess, all: readonly MergedAccess[]): Waste[] {
  const { site, variable, tally: { transactions, ideal }, worst, dispatch } = access;
  if (!worst || transactions < LEAST_RATIO * ideal) return [];
  const isStorage = variable.space === "storage";
  // The extra sector of a misaligned access is its neighbour's too, so the cache has it.
  if (isStorage && worst.excess === 1) return [];
  // Lanes that mostly share their addresses waste no sectors worth having: they lack reuse.
  if (isStorage && distinctShare(worst) <= 0.25) return [];
  // The second half of a wide value finds its sectors in the cache, where the first half left them.
  if (isStorage && worst.pieces === 2 && transactions <= 2 * ideal) return [];
  const [cause, cure] = isStorage ? describeUncoalesced(access, all) : describeConflict(access);
  return [{
    kind: isStorage ? "uncoalesced" : "bank-conflict",
    key: `${dispatch.index} ${variable.name} ${cure}`,
    cost: transactions - ideal,
    site,
    dispatch: dispatch.index,
    message: `${actionOf(access)} ${cause}; ${cure}`,
  }];
}

function describeIdle(line: number, active: number, dispatch: CountedDispatch): string {
  const { of, workgroupSize: size, model: { lanes } } = dispatch;
  // A lone invocation has no others to share a workgroup with.
  if (of * size > 1 && size <= MOST_ACTIVE * lanes * Math.ceil(size / lanes)) {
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
  return runs.filter((run) => sumOf(run, idleCost) >= LEAST_IDLE_COST).map((run) => {
    const worst = run.reduce((most, it) => idleCost(it) > idleCost(most) ? it : most);
    const message = describeIdle(worst.site.line, lanes * shareOf(worst), dispatch);
    return {
      kind: "divergence",
      // Places with as many lanes active are most likely steps of one algorithm.
      key: message.replace(/^line \d+/, "") + code,
      cost: sumOf(run, idleCost),
      site: worst.site,
      dispatch: dispatch.index,
      message,
    };
  });
}

/** The notes for a kernel, the costliest first. What costs little gets none. */
export function notesOn(
  dispatches: readonly CountedDispatch[],
  accesses: readonly MergedAccess[],
): SanitizerFinding[] {
  const total = sumOf(dispatches, ({ sites }) => sumOf(sites, costOf));
  const costly = accesses.flatMap((it) => accessWaste(it, accesses));
  const wastes = [...costly, ...dispatches.flatMap(idleWaste)].sort((a, b) => b.cost - a.cost);
  const causes = Array.from(Map.groupBy(wastes, ({ key }) => key).values(), (alike) => ({
    ...alike[0],
    cost: sumOf(alike, ({ cost }) => cost),
    places: alike.length,
  })).sort((a, b) => b.cost - a.cost);
  return causes.filter((cause) => {
    const ofKind = causes.filter(({ kind }) => kind === cause.kind);
    const cost = sumOf(ofKind, ({ cost }) => cost);
    return cost >= LEAST_SHARE * total && (cause === ofKind[0] || cause.cost >= LEAST_PART * cost);
  }).map(({ kind, site: { line, column }, dispatch, message, cost, places }) => ({
    kind,
    severity: "note",
    message: `${message} (${Math.round(100 * cost / total)}% of the kernel's cost` +
      `${places > 1 ? `, in ${places} places` : ""})`,
    ...{ line, column, dispatch },
  }));
}
