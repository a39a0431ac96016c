// The first sentence of an explanation: what most likely limits a kernel.

import { OPERATIONS_PER_CYCLE, SECTOR_BYTES } from "../../wgsl/check/traffic/counts.ts";
import type { Access, KernelCounts, Result, Results, Roofs } from "../results/results.ts";
import { costOf } from "../results/traffic.ts";
import { formatBytes, formatNumber, formatPercent, formatTime } from "../results/units.ts";

/** A core of 128 lanes does this many flops in the cycle that one pass through its banks takes. */
const FLOPS_PER_CYCLE = 256;
const CYCLES_PER_SECOND = 2e9;
/** The invocations that a core needs, to have work while some of them wait. */
const INVOCATIONS_PER_CORE = 256;

/** The proportions of a large GPU, for counts that have no time from a GPU beside them. */
const NOMINAL = { copyBytesPerSecond: 3e12, flopsPerSecond: 60e12 };
/** About how much faster subgroup matrices are, where their roof was not measured. */
const MATRIX_FACTOR = 10;

/** About how much faster than a copy the caches serve sectors that are requested again. */
const CACHE_FACTOR = 2;

/** A kernel with this share of a roof is limited by it. */
const NEAR_ROOF = 0.6;
/** What explains less than this share of the time does not account for it. */
const ACCOUNTS = 0.35;
/** A dispatch that is shorter than this spends much of its time starting and ending. */
const SHORT_NS = 6e3;

/** What a run knows of its device. */
export type MeasuredDevice = Pick<Results, "roofs" | "device">;

/** Something that takes time. */
interface Limit {
  /** The time that it would take by itself. */
  ns: number;
  /** What it is, and the counts that show it. */
  text: string;
}

/** Names the variable whose accesses have the most of something. */
function worstVariable(accesses: readonly Access[], amount: (access: Access) => number): string {
  const sumOf = (some: readonly Access[]): number => some.reduce((sum, it) => sum + amount(it), 0);
  const [[{ variable }]] = [...Map.groupBy(accesses, ({ variable }) => variable).values()]
    .sort((a, b) => sumOf(b) - sumOf(a));
  return `above all for \`${variable}\``;
}

const excessOf = ({ transactions, ideal }: Access): number => transactions - ideal;

function storageLimit(all: readonly Access[], counts: KernelCounts, rate: number): Limit[] {
  const { requestedBytes, neededBytes } = counts;
  if (requestedBytes <= 1.5 * neededBytes) return [];
  const accesses = all.filter(({ space }) => space === "storage");
  const { transactions, ideal } = costOf(accesses);
  const bytes = `it requests ${formatBytes(requestedBytes)} and needs ${formatBytes(neededBytes)}`;
  const text = (transactions - ideal) * SECTOR_BYTES >= (requestedBytes - neededBytes) / 2
    ? `uncoalesced access to storage: ${bytes}, ${worstVariable(accesses, excessOf)}`
    : `a lack of reuse: ${bytes}, so keep what is read again in workgroup memory or in variables`;
  return [{ ns: requestedBytes / (CACHE_FACTOR * rate), text }];
}

function workgroupLimit(all: readonly Access[], cyclesPerNs: number): Limit[] {
  const accesses = all.filter(({ space }) => space === "workgroup");
  const { transactions, ideal } = costOf(accesses);
  if (transactions === 0) return [];
  const text = transactions >= 1.5 * ideal
    ? `bank conflicts: it makes ${formatNumber(transactions / ideal)} times the passes through ` +
      `workgroup memory that it needs, ${worstVariable(accesses, excessOf)}`
    : `traffic with workgroup memory, ${worstVariable(accesses, (it) => it.transactions)}, so do ` +
      "more with each value that is read, as by computing several outputs in an invocation";
  return [{ ns: transactions / cyclesPerNs, text }];
}

function instructionLimit({ instructions, activeShare }: KernelCounts, cyclesPerNs: number): Limit {
  const text = activeShare < 0.6
    ? `divergence: only ${formatPercent(activeShare)} of its lanes are active on average`
    : "the number of its instructions, index arithmetic and comparisons included";
  return { ns: instructions / OPERATIONS_PER_CYCLE / cyclesPerNs, text };
}

function gpuRoofs({ roofs, device }: MeasuredDevice): Roofs | undefined {
  return device.software ? undefined : roofs;
}

/** Whether a grid leaves much of the device idle. With no GPU's roofs, a large GPU is assumed. */
export function isGridSmall(
  { grid }: KernelCounts,
  run: MeasuredDevice,
): boolean {
  const { flopsPerSecond = NOMINAL.flopsPerSecond } = gpuRoofs(run) ?? {};
  const cores = flopsPerSecond / FLOPS_PER_CYCLE / CYCLES_PER_SECOND;
  return grid.workgroups < 0.75 * cores || grid.invocations < 0.75 * INVOCATIONS_PER_CORE * cores;
}

/** One sentence on what most likely limits a kernel that was counted. */
export function diagnose(
  { accesses = [], counts, medianNs, dispatches }: Result,
  run: MeasuredDevice,
): string | undefined {
  if (!counts) return undefined;
  const roofs = gpuRoofs(run);
  const { copyBytesPerSecond, flopsPerSecond = NOMINAL.flopsPerSecond } = roofs ?? NOMINAL;
  const { matrixFlopsPerSecond = MATRIX_FACTOR * flopsPerSecond } = roofs ?? {};
  const { neededBytes, flops, matrixFlops, grid } = counts;
  const [bytesPerNs, cyclesPerNs] = [
    copyBytesPerSecond / 1e9,
    flopsPerSecond / FLOPS_PER_CYCLE / 1e9,
  ];
  const memory = {
    ns: neededBytes / bytesPerNs,
    text: `memory bandwidth: it must move ${formatBytes(neededBytes)}`,
  };
  const arithmetic = {
    ns: 1e9 * ((flops - matrixFlops) / flopsPerSecond + matrixFlops / matrixFlopsPerSecond),
    text: `arithmetic: it does ${formatNumber(flops / (neededBytes || 1))} flops for each byte`,
  };
  const longest = (limits: Limit[]): Limit => limits.reduce((a, b) => b.ns > a.ns ? b : a);
  const roof = longest([memory, arithmetic]);
  const waste = longest([
    ...storageLimit(accesses, counts, bytesPerNs),
    ...workgroupLimit(accesses, cyclesPerNs),
    instructionLimit(counts, cyclesPerNs),
  ]);
  const limit = waste.ns > 1.25 * roof.ns ? waste : roof;
  if (!roofs || !medianNs) {
    return `By the counts alone, with no time from a GPU, its likeliest limit is ${limit.text}.`;
  }
  if (roof.ns >= NEAR_ROOF * medianNs) {
    const name = roof === memory ? "memory bandwidth" : "arithmetic";
    return `It is limited by ${name}, and runs at ${
      formatPercent(roof.ns / medianNs)
    } of that roof.`;
  }
  if (medianNs < SHORT_NS * (dispatches?.length ?? 1)) {
    return `At ${formatTime(medianNs)}, it is most likely limited by the fixed cost of a dispatch.`;
  }
  if (isGridSmall(counts, run) && limit.ns < medianNs * NEAR_ROOF) {
    return `It is most likely limited by its grid: ${grid.invocations} invocations in ` +
      `${grid.workgroups} ${grid.workgroups === 1 ? "workgroup" : "workgroups"} are too few to ` +
      "fill the device.";
  }
  if (limit.ns >= ACCOUNTS * medianNs) return `It is most likely limited by ${limit.text}.`;
  const hasAtomics = accesses.some(({ access, requests }) => access === "atomic" && requests > 0);
  const suspects = [hasAtomics && "atomics", counts.barriers > 0 && "barriers", "loads"];
  return `The counts account for only ${formatPercent(limit.ns / medianNs)} of its time; the ` +
    `rest may go on waiting for ${suspects.filter(Boolean).join(" or ")}, or on what the ` +
    "compiler adds, such as bounds checks.";
}
