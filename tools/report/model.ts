// What a report is made from: runs, gathered by the card and the runtime that they ran on.

import { findingOf, KNOWN_FAULTS } from "../../bench/harness/verify/known_faults.ts";
import { type DenoBench, isDenoBench, parseDenoBench } from "../../bench/results/deno_bench.ts";
import { type IdParts, partsOf, splitPoint } from "../../bench/results/ids.ts";
import { isTimed, type Rates, ratesOf, type TimedResult } from "../../bench/results/rates.ts";
import type { Result, Results } from "../../bench/results/results.ts";
import { parseRuns } from "../../bench/results/schema.ts";
import { sameDeviceName } from "../../kernels/runtime/device/device_info.ts";

const PEER_NAMES = /^(torch|jax-js)\b/;

const RUNTIME_NAMES = /^(deno|dawn|chrome|firefox)$/;

/** The commands that have sections of their own. Any other times kernels. */
const KINDS = ["check", "selftest", "peaks", "sweep"] as const;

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
  /** Each kernel's latest result here, then those of peers on the same card. */
  entries: Entry[];
  /** The run whose roofs stand for it: the latest of those with the most of these entries. */
  roofRun?: Run;
}

export interface Run {
  /** Its file, with whatever tells it from that file's other runs. */
  name: string;
  kind: typeof KINDS[number] | "kernels";
  saved: Results;
  platform: Platform;
}

/** One variant's result on one case. If its time counts, it has rates, by its own run's roofs. */
export interface Entry extends IdParts, Rates {
  result: Result;
  run: Run;
  /** Whether another library ran it. */
  isPeer: boolean;
}

export type TimedEntry = Entry & { result: TimedResult };

export interface Report {
  platforms: Platform[];
  /** Oldest first, if all have dates; otherwise in the order of the files. */
  runs: Run[];
  denoBenches: DenoBenchFile[];
}

/** Checks that a file's document is in one of the formats that a report reads. */
export function parseSource(document: unknown, file: string): ResultsFile {
  return isDenoBench(document)
    ? { file, denoBench: parseDenoBench(document, file) }
    : { file, runs: parseRuns(document, file) };
}

function runtimeName({ command = "", device, results }: Results): string {
  const { runtime = "", runtimeVersion } = device;
  const isPeers = PEER_NAMES.test(command) ||
    results.some(({ id }) => partsOf(id).variant === command);
  if (!runtime && isPeers) return command;
  // The page saves the browser's name with its version.
  if (runtime === "browser") return runtimeVersion ?? "a browser";
  const name = runtime.replace(RUNTIME_NAMES, (it) => it[0].toUpperCase() + it.slice(1));
  return [name, runtimeVersion].filter(Boolean).join(" ");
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
  const runtime = runtimeName(saved);
  const found = known.find((it) => it.card === card && it.runtime === runtime);
  if (found) return found;
  const plain = runtime ? `${device.name} · ${runtime}` : device.name;
  const label = known.some((it) => it.label === plain) ? `${plain} (${file})` : plain;
  known.push({ device, runtime, label, card, entries: [] });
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
  return [command, created, device.name, runtimeName(saved), outcomes];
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

export function entriesOf(run: Run): Entry[] {
  return run.saved.results.map((result) => {
    const parts = partsOf(result.id);
    const isPeer = parts.variant === run.saved.command || PEER_NAMES.test(parts.variant);
    return { ...parts, ...isTimed(result) && ratesOf(result, run.saved), result, run, isPeer };
  });
}

/** A platform's `entries`. The points of a sweep are left to its heatmap. */
function latestEntries(runs: readonly Run[], platform: Platform): Entry[] {
  const all = runs.filter((run) => run.kind === "kernels" && run.platform.card === platform.card)
    .flatMap(entriesOf).filter(({ result: { id } }) => splitPoint(id).kernel === id);
  const ours = all.filter(({ run, isPeer }) => !isPeer && run.platform === platform);
  const peers = all.filter(({ isPeer }) => isPeer);
  // Peers appear beside our kernels. If the card has none, they stand under the first of them.
  const leadsPeers = peers.length === all.length && peers[0]?.run.platform === platform;
  if (ours.length === 0 && !leadsPeers) return [];
  return [...new Map([...ours, ...peers].map((entry) => [entry.result.id, entry])).values()];
}

/** Gathers the files' runs by platform. A run that comes twice, under any name, counts once. */
export function buildReport(sources: readonly ResultsFile[]): Report {
  const { platforms, runs, denoBenches }: Report = { platforms: [], runs: [], denoBenches: [] };
  const seen = new Set<string>();
  const isNew = (identity: unknown): boolean => seen.size < seen.add(JSON.stringify(identity)).size;
  for (const source of sources) {
    if ("denoBench" in source) {
      if (isNew(source.denoBench)) denoBenches.push(source);
      continue;
    }
    for (const saved of source.runs.filter((run) => isNew(identityOf(run)))) {
      runs.push({
        name: nameOf(source.file, saved, source.runs),
        kind: KINDS.find((kind) => kind === saved.command) ?? "kernels",
        saved: withKnownFaults(saved),
        platform: platformOf(saved, source.file, platforms),
      });
    }
  }
  const dateOf = ({ saved }: Run): number => Date.parse(saved.created ?? "");
  if (runs.every(dateOf)) runs.sort((left, right) => dateOf(left) - dateOf(right));
  for (const platform of platforms) {
    const onCard = platforms.filter(({ card }) => card === platform.card);
    if (!platform.runtime && onCard.some(({ device }) => device.runtime)) {
      platform.runtime = "runtime not recorded";
      platform.label += ` · ${platform.runtime}`;
    }
    platform.entries = latestEntries(runs, platform);
    const countOf = (run: Run): number => platform.entries.filter((it) => it.run === run).length;
    platform.roofRun = runs.filter((run) => run.platform === platform && run.saved.roofs)
      .sort((left, right) => countOf(left) - countOf(right)).at(-1);
  }
  return { platforms, runs, denoBenches };
}

/** The device, the runtime and the run that a number belongs to. */
export function originOf({ platform, name }: Run): string {
  return `${platform.label} · ${name}`;
}

/** The names of the runs that some entries come from. */
export function runNames(entries: readonly Entry[]): string[] {
  return [...new Set(entries.map(({ run }) => run.name))];
}

/** Whether a run has the results of other libraries alone. */
export function isPeerRun(run: Run): boolean {
  return run.saved.results.length > 0 && entriesOf(run).every(({ isPeer }) => isPeer);
}

/** The entries whose time counts. */
export function timed(entries: readonly Entry[]): TimedEntry[] {
  return entries.filter((entry): entry is TimedEntry => isTimed(entry.result));
}

/** The entry with the least time, if there is one. */
export function fastest(entries: readonly Entry[]): TimedEntry | undefined {
  return timed(entries).sort((left, right) => left.result.medianNs - right.result.medianNs)[0];
}

/** `family/operation`. */
export function operationOf({ family, operation, caseId }: Entry): string {
  return operation ? `${family}/${operation}` : caseId;
}
