// The first sentence of an explanation: what most likely limits a kernel.

import { OPERATIONS_PER_CYCLE, SECTOR_BYTES } from "../../wgsl/check/traffic/counts.ts";
import type { Access, KernelCounts, Result, Results } from "../results/results.ts";
import { costOf, isSpeedNote } from "../results/traffic.ts";
import { counted, formatBytes, formatNumber, formatPercent, formatTime } from "../results/units.ts";

// A device's cores are reckoned from its arithmetic roof, as if they were like an H100's.
const FLOPS_PER_CYCLE = 256;
const CYCLES_PER_NS = 2;
const CYCLES_TO_START_WORKGROUP = 150;
/** The invocations that a core needs, to have work while some of them wait. */
const INVOCATIONS_PER_CORE = 256;
/** About how much faster than a copy the caches serve sectors that are requested again. */
const CACHE_FACTOR = 2;
/** About how much faster subgroup matrices are, where their roof was not measured. */
const MATRIX_FACTOR = 10;
/** A large GPU, for counts that have no time from a GPU beside them. */
const NOMINAL = { copyBytesPerSecond: 3e12, flopsPerSecond: 60e12 };

/** A kernel with this share of a roof is limited by it. */
const NEAR_ROOF = 0.6;
/** Another limit accounts for the time if it would take this share of it. */
const ACCOUNTS = 0.35;
/** Two limits whose times are within this factor are too close to tell apart. */
const CLOSE = 1.25;
/** A dispatch that is shorter than this spends much of its time starting and ending. */
const SHORT_NS = 6e3;
/** With a smaller share of its lanes active, a kernel is divergent. */
const FEW_ACTIVE = 0.6;
/** A launch of this many instructions or fewer does next to nothing. */
const FEW_INSTRUCTIONS = 100;

/** What a run knows of its device. */
export type MeasuredDevice = Pick<Results, "roofs" | "device">;

/** What a whole device does in a nanosecond. `cycles` are those of all its cores together. */
type Speeds = Record<"bytes" | "flops" | "matrixFlops" | "cycles", number>;

/** Something that takes time. */
interface Limit {
  name: string;
  /** The counts that show it, and any cure. */
  detail: string;
  /** The time that it would take by itself. */
  ns: number;
  /** Whether it may come of requests that serve few lanes each. */
  growsWithIdleLanes?: boolean;
}

function speedsOf({ roofs, device }: MeasuredDevice): Speeds {
  const own = device.software ? undefined : roofs;
  const { copyBytesPerSecond, flopsPerSecond = NOMINAL.flopsPerSecond } = own ?? NOMINAL;
  const flops = flopsPerSecond / 1e9;
  const matrixFlops = (own?.matrixFlopsPerSecond ?? MATRIX_FACTOR * flopsPerSecond) / 1e9;
  return { bytes: copyBytesPerSecond / 1e9, flops, matrixFlops, cycles: flops / FLOPS_PER_CYCLE };
}

/** Names the variable whose accesses have the most excess transactions. */
function worstVariable(accesses: readonly Access[]): string {
  const [{ variable }] = Array.from(
    Map.groupBy(accesses, (it) => it.variable),
    ([variable, own]) => {
      const { transactions, ideal } = costOf(own);
      return { variable, excess: transactions - ideal };
    },
  ).sort((a, b) => b.excess - a.excess);
  return `above all for \`${variable}\``;
}

function roofLimits({ neededBytes, flops, matrixFlops }: KernelCounts, speeds: Speeds): Limit[] {
  return [{
    name: "memory bandwidth",
    detail: `it must move ${formatBytes(neededBytes)}`,
    ns: neededBytes / speeds.bytes,
  }, {
    name: "arithmetic",
    detail: `it does ${formatNumber(flops / (neededBytes || 1))} flops for each byte`,
    ns: (flops - matrixFlops) / speeds.flops + matrixFlops / speeds.matrixFlops,
  }];
}

function storageLimit(all: readonly Access[], counts: KernelCounts, speeds: Speeds): Limit {
  const { requestedBytes, neededBytes } = counts;
  const accesses = all.filter(({ space }) => space === "storage");
  const { transactions, ideal } = costOf(accesses);
  const bytes = `it requests ${formatBytes(requestedBytes)} and needs ${formatBytes(neededBytes)}`;
  const ns = requestedBytes / (CACHE_FACTOR * speeds.bytes);
  if ((transactions - ideal) * SECTOR_BYTES > Math.abs(requestedBytes - neededBytes) / 2) {
    return { name: "uncoalesced access", detail: `${bytes}, ${worstVariable(accesses)}`, ns };
  }
  const isTiled = costOf(all, "workgroup").transactions > transactions / 4;
  const cure = isTiled
    ? "try larger tiles"
    : "keep what is read again in workgroup memory or in variables";
  return { name: "a lack of reuse", detail: `${bytes}, so ${cure}`, ns, growsWithIdleLanes: true };
}

function workgroupLimit(all: readonly Access[], speeds: Speeds): Limit {
  const accesses = all.filter(({ space }) => space === "workgroup");
  const { transactions, ideal } = costOf(accesses);
  const ns = transactions / speeds.cycles;
  if (transactions > 1.5 * ideal) {
    const detail = `it makes ${formatNumber(transactions / ideal)} times the passes through ` +
      `workgroup memory that it needs, ${worstVariable(accesses)}`;
    return { name: "bank conflicts", detail, ns };
  }
  const detail = "do more with each value that is read, as by computing several outputs at once";
  return { name: "traffic with workgroup memory", detail, ns, growsWithIdleLanes: true };
}

function instructionLimit({ instructions }: KernelCounts, speeds: Speeds): Limit {
  const ns = instructions / OPERATIONS_PER_CYCLE / speeds.cycles;
  const detail = "integer and index arithmetic take time too";
  return { name: "its instructions", detail, ns, growsWithIdleLanes: true };
}

function startLimit({ of }: KernelCounts, speeds: Speeds): Limit {
  return {
    name: "starting workgroups",
    detail: `it has ${of} that do little, so make them larger, or give each invocation more to do`,
    ns: of * CYCLES_TO_START_WORKGROUP / speeds.cycles,
  };
}

function longest(limits: readonly Limit[]): Limit {
  return limits.reduce((most, it) => it.ns > most.ns ? it : most);
}

/** The share of the device that a grid keeps busy. It is over 1 for a large grid. */
function fillOf({ grid }: KernelCounts, { cycles }: Speeds): number {
  const cores = cycles / CYCLES_PER_NS;
  return Math.min(grid.workgroups, grid.invocations / INVOCATIONS_PER_CORE) / cores;
}

/** Whether a grid leaves much of the device idle. With no GPU's roofs, a large GPU is assumed. */
export function isGridSmall(counts: KernelCounts, run: MeasuredDevice): boolean {
  return fillOf(counts, speedsOf(run)) < 0.75;
}

function describeGrid({ grid: { workgroups, invocations } }: KernelCounts): string {
  return `${counted(invocations, "invocation")} in ${counted(workgroups, "workgroup")} cannot fill`;
}

/** Whether a quarter of the requests to storage, or more, are atomics. */
function hasManyAtomics(accesses: readonly Access[]): boolean {
  const atomics = accesses.filter(({ access }) => access === "atomic");
  const { requests } = costOf(atomics, "storage");
  return requests > 0 && 4 * requests >= costOf(accesses, "storage").requests;
}

/** What may take the time that the counts do not account for. */
function describeRest(accesses: readonly Access[], { barriers }: KernelCounts): string {
  const hasAtomics = accesses.some(({ access, requests }) => access === "atomic" && requests > 0);
  const waits = [hasAtomics && "atomics", barriers > 0 && "barriers", "loads"].filter(Boolean);
  return `the rest may be waits for ${waits.join(" or ")}, or the compiler's bounds checks`;
}

/** One sentence on what most likely limits a kernel that was counted. */
export function diagnose(result: Result, run: MeasuredDevice): string | undefined {
  const { accesses = [], counts, medianNs, dispatches } = result;
  if (!counts) return undefined;
  const speeds = speedsOf(run);
  const roof = longest(roofLimits(counts, speeds));
  const estimate = longest([
    storageLimit(accesses, counts, speeds),
    workgroupLimit(accesses, speeds),
    instructionLimit(counts, speeds),
  ]);
  // A close call goes to the surer figure: the roofs are measured, and no cache hides a start.
  const start = startLimit(counts, speeds);
  const waste = isGridSmall(counts, run) || estimate.ns > CLOSE * start.ns ? estimate : start;
  const limit = waste.ns > CLOSE * roof.ns ? waste : roof;
  const kind = result.findings?.find(isSpeedNote)?.kind;
  const isDivergent = kind === "divergence" || counts.activeShare < FEW_ACTIVE;
  const described = limit.growsWithIdleLanes && isDivergent
    ? `divergence: ${formatPercent(counts.activeShare)} of its lanes are active`
    : `${limit.name}: ${limit.detail}`;
  const note = kind && `see the ${kind} note`;

  if (run.device.software || !run.roofs || !medianNs) {
    const opening = "By the counts alone, with no time from a GPU, its likeliest limit is";
    if (counts.instructions <= FEW_INSTRUCTIONS) return `${opening} the fixed cost of a dispatch.`;
    const isStarved = isGridSmall(counts, run) && limit.ns > SHORT_NS * fillOf(counts, speeds);
    const clauses = [
      described,
      isStarved ? `and ${describeGrid(counts)} a large GPU` : limit === roof && note,
      hasManyAtomics(accesses) && "its atomics in storage may wait longer than the counts show",
    ];
    return `${opening} ${clauses.filter(Boolean).join("; ")}.`;
  }
  if (roof.ns >= NEAR_ROOF * medianNs) {
    const share = formatPercent(roof.ns / medianNs);
    return `It is limited by ${roof.name}, and runs at ${share} of that roof.`;
  }
  if (medianNs < SHORT_NS * (dispatches?.length ?? 1)) {
    return `At ${formatTime(medianNs)}, it is most likely limited by the fixed cost of a dispatch.`;
  }
  if (isGridSmall(counts, run) && limit.ns < NEAR_ROOF * medianNs) {
    return `It is most likely limited by its grid: ${describeGrid(counts)} the device.`;
  }
  if (limit === waste && limit.ns >= ACCOUNTS * medianNs) {
    return `It is most likely limited by ${described}.`;
  }
  return `The counts do not account for its time, as the largest, for ${limit.name}, explains ` +
    `${formatPercent(limit.ns / medianNs)} of it; ${note ?? describeRest(accesses, counts)}.`;
}
