import type { DenoBench } from "../../bench/results/deno_bench.ts";
import { type IdParts, partsOf, splitPoint } from "../../bench/results/ids.ts";
import { isTimed, type Rates, ratesOf, type TimedResult } from "../../bench/results/rates.ts";
import type { Result, Results } from "../../bench/results/results.ts";
import { findingOf, KNOWN_FAULTS } from "../../bench/harness/verify/known_faults.ts";
import { sameDeviceName } from "../../kernels/runtime/device/device_info.ts";

const PEER_NAMES = /^(torch|jax-js)\b/;

const RUNTIME_NAMES = new Map([
  ["deno", "Deno"],
  ["dawn", "Dawn"],
  ["chrome", "Chrome"],
  ["firefox", "Firefox"],
]);

export type ResultsFile = { file: string; runs: readonly Results[] } | DenoBenchFile;

/** The output of `deno bench --json`. */
export interface DenoBenchFile {
  file: string;
  denoBench: DenoBench;
}

/** A device under one version of one runtime. */
export interface Platform {
  /** As its first run gives it. */
  device: Results["device"];
  /** With its version. For a peer's own file, that library. */
  runtime: string;
  /** The device and the runtime, told apart from every other platform's. */
  label: string;
  /** What two platforms share if they are known to be one card. */
  card: string;
}

export interface Run {
  /** Its file, with whatever tells it from that file's other runs. */
  name: string;
  saved: Results;
  platform: Platform;
}

/** One variant's result on one case. */
export interface Entry extends IdParts {
  result: Result;
  run: Run;
  /** Whether another library ran it. */
  isPeer: boolean;
}

/** An entry with a verified time, and the rates that follow from its own run's roofs. */
export interface TimedEntry extends Entry, Rates {
  result: TimedResult;
}

export interface Report {
  platforms: Platform[];
  /** Oldest first, if all have dates; otherwise in the order of the files. */
  runs: Run[];
  denoBenches: DenoBenchFile[];
}

function runtimeOf({ command = "", device, results }: Results): string {
  const { runtime, runtimeVersion } = device;
  const isPeers = PEER_NAMES.test(command) ||
    results.some(({ id }) => partsOf(id).variant === command);
  if (!runtime && isPeers) return command;
  // The page saves the browser's name with its version.
  if (runtime === "browser") return runtimeVersion ?? "a browser";
  return [runtime && (RUNTIME_NAMES.get(runtime) ?? runtime), runtimeVersion]
    .filter(Boolean).join(" ");
}

/** Finds the platform among those known, or adds it. */
function platformOf(saved: Results, file: string, known: Platform[]): Platform {
  const { device } = saved;
  // Browsers give many cards one name, so what the page saved in two files may be two devices.
  const named = known.find((it) =>
    it.device.runtime !== "browser" && sameDeviceName(it.device.name, device.name)
  );
  const card = device.runtime === "browser"
    ? JSON.stringify([device.name, file])
    : named?.card ?? JSON.stringify([device.name]);
  const runtime = runtimeOf(saved);
  const found = known.find((it) => it.card === card && it.runtime === runtime);
  if (found) return found;
  const plain = runtime ? `${device.name} · ${runtime}` : device.name;
  const label = known.some((it) => it.label === plain) ? `${plain} (${file})` : plain;
  known.push({ device, runtime, label, card });
  return known.at(-1)!;
}

function nameOf(file: string, run: Results, all: readonly Results[]): string {
  const tags = [({ command }: Results) => command, ({ device }: Results) => device.runtime]
    .filter((tag) => all.some((other) => tag(other) !== tag(run)));
  const tagsOf = (it: Results): string => tags.map((tag) => tag(it)).join(", ");
  const twins = all.filter((other) => tagsOf(other) === tagsOf(run));
  const parts = [tagsOf(run), twins.length > 1 && `run ${twins.indexOf(run) + 1}`].filter(Boolean);
  return parts.length > 0 ? `${file} (${parts.join(", ")})` : file;
}

/** The same for a run and for its saved copy, whose fields may come in another order. */
function identityOf(saved: Results): unknown {
  const { command, created, device, results } = saved;
  const outcomes = results.map(({ id, status, medianNs }) => [id, status, medianNs]);
  return [command, created, device.name, runtimeOf(saved), outcomes];
}

/** How the one known fault showed in self-tests that were saved before kgauge named such faults. */
const OLD_REMAINDER =
  /^remainder: with a = -77, b = 5, [^;]* got 4, wanted -2 \(\d+ wrong in all\)$/;

function withKnownFaults(run: Results): Results {
  if (run.command !== "selftest" || run.device.runtime) return run;
  const findings = [findingOf(KNOWN_FAULTS["signed-remainder"], "naga")!];
  const results = run.results.map((it) =>
    OLD_REMAINDER.test(it.reason ?? "") ? { findings, ...it } : it
  );
  return { ...run, results };
}

/** Gathers the files' runs by platform. A run that comes twice, under any name, counts once. */
export function buildReport(sources: readonly ResultsFile[]): Report {
  const report: Report = { platforms: [], runs: [], denoBenches: [] };
  const seen = new Set<string>();
  const isNew = (identity: unknown): boolean => seen.size < seen.add(JSON.stringify(identity)).size;
  for (const source of sources) {
    if ("denoBench" in source) {
      if (isNew(source.denoBench)) report.denoBenches.push(source);
      continue;
    }
    for (const saved of source.runs.filter((run) => isNew(identityOf(run)))) {
      const platform = platformOf(saved, source.file, report.platforms);
      report.runs.push({
        name: nameOf(source.file, saved, source.runs),
        saved: withKnownFaults(saved),
        platform,
      });
    }
  }
  for (const platform of report.platforms.filter(({ runtime }) => !runtime)) {
    const othersHaveOne = report.platforms.some(({ card, device }) =>
      card === platform.card && device.runtime
    );
    if (!othersHaveOne) continue;
    platform.runtime = "runtime not recorded";
    platform.label += ` · ${platform.runtime}`;
  }
  const dateOf = ({ saved }: Run): number => Date.parse(saved.created ?? "");
  if (report.runs.every(dateOf)) report.runs.sort((left, right) => dateOf(left) - dateOf(right));
  return report;
}

/** What a run's results are. Any command but these four times kernels. */
export function kindOf({ saved }: Run): "check" | "selftest" | "peaks" | "sweep" | "kernels" {
  const kinds = ["check", "selftest", "peaks", "sweep"] as const;
  return kinds.find((kind) => kind === saved.command) ?? "kernels";
}

/** The runs of one kind. */
export function runsOf({ runs }: Report, kind: ReturnType<typeof kindOf>): Run[] {
  return runs.filter((run) => kindOf(run) === kind);
}

/** The device, the runtime and the run that a number belongs to. */
export function originOf({ platform, name }: Run): string {
  return `${platform.label} · ${name}`;
}

function entriesOf(run: Run): Entry[] {
  return run.saved.results.map((result) => {
    const parts = partsOf(result.id);
    const isPeer = parts.variant === run.saved.command || PEER_NAMES.test(parts.variant);
    return { ...parts, result, run, isPeer };
  });
}

/** Whether a run has the results of other libraries alone. */
export function isPeerRun(run: Run): boolean {
  return run.saved.results.length > 0 && entriesOf(run).every(({ isPeer }) => isPeer);
}

/**
 * Each kernel's latest result on a platform, then those of peers on the same card. The points of
 * a sweep are left to its heatmap.
 */
export function currentEntries(report: Report, platform: Platform): Entry[] {
  const all = runsOf(report, "kernels").filter((run) => run.platform.card === platform.card)
    .flatMap(entriesOf).filter(({ result: { id } }) => splitPoint(id).kernel === id);
  const own = all.filter(({ run }) => run.platform === platform);
  const ours = own.filter(({ isPeer }) => !isPeer);
  // Peers alone appear beside our kernels, if their card has any.
  if (ours.length === 0 && all.some(({ isPeer }) => !isPeer)) return [];
  const peers = all.filter(({ isPeer }) => isPeer);
  // Where the card has peers alone, they stand together under the first of them.
  if (ours.length === 0 && peers[0]?.run.platform !== platform) return [];
  return [...new Map([...ours, ...peers].map((entry) => [entry.result.id, entry])).values()];
}

/** The run whose roofs stand for a platform: the latest of those with the most current kernels. */
export function roofRun(report: Report, platform: Platform): Run | undefined {
  const entries = Map.groupBy(currentEntries(report, platform), ({ run }) => run);
  const countOf = (run: Run): number => entries.get(run)?.length ?? 0;
  return report.runs.filter((run) => run.platform === platform && run.saved.roofs)
    .sort((left, right) => countOf(left) - countOf(right)).at(-1);
}

/** The entries whose time counts. */
export function timed(entries: readonly Entry[]): TimedEntry[] {
  return entries.flatMap((entry) => {
    const { result, run } = entry;
    return isTimed(result) ? { ...entry, ...ratesOf(result, run.saved), result } : [];
  });
}

/** The entry with the least time, if there is one. */
export function fastest(entries: readonly TimedEntry[]): TimedEntry | undefined {
  return entries.toSorted((left, right) => left.result.medianNs - right.result.medianNs)[0];
}

/** `family/operation`. */
export function operationOf({ family, operation, caseId }: Entry): string {
  return operation ? `${family}/${operation}` : caseId;
}
