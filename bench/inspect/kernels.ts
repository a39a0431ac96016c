import type { CallEntry, KernelCounts, KernelEntry, Recording } from "./recording.ts";

/** One kernel of a program, gathered from all the devices and threads that ran it. */
export interface InspectedKernel extends KernelEntry, KernelCounts {
  id: string;
  /** The keys of its recorded calls. */
  callKeys: string[];
  /** The keys of the watch's reports on it. */
  nanKeys: string[];
}

/** What a recording holds, but for the calls' data. */
export interface RecordingIndex {
  /** In the order of first use. */
  kernels: InspectedKernel[];
  inFlight: number;
  unknownCalls: number;
  renderPasses: number;
}

/** Text that is safe as one part of an id. */
function idPart(text: string): string {
  return text.trim().replace(/[^\p{L}\p{N}_.:+]+/gu, "-").slice(0, 80) || "unlabelled";
}

/** Lists a recording's kernels, and gives each an id that does not depend on its text. */
export function indexOf(recording: Recording): RecordingIndex {
  const keys = Map.groupBy(recording.keys(), (key) => key.split(".").length);
  const callKeys = Map.groupBy(keys.get(3) ?? [], (key) => key.slice(0, key.lastIndexOf(".")));
  const index: RecordingIndex = { kernels: [], inFlight: 0, unknownCalls: 0, renderPasses: 0 };
  const counts: Record<string, KernelCounts> = {};
  for (const entry of (keys.get(1) ?? []).map((key) => recording.get(key))) {
    if (entry?.kind !== "counts") continue;
    Object.assign(counts, entry.kernels);
    for (const it of ["inFlight", "unknownCalls", "renderPasses"] as const) index[it] += entry[it];
  }

  const seen = (keys.get(2) ?? []).flatMap((key) => {
    const entry = recording.get(key);
    return entry?.kind === "kernel" ? { ...entry, key } : [];
  }).sort((left, right) => left.firstUse - right.firstUse);
  const byText = Map.groupBy(seen, ({ shader: { label: _, ...rest } }) => JSON.stringify(rest));
  const taken = new Map<string, number>();
  for (const uses of byText.values()) {
    const { label, entryPoint } = uses[0].shader;
    const name = `${idPart(label)}/${idPart(entryPoint)}`;
    const rank = taken.set(name, (taken.get(name) ?? 0) + 1).get(name)!;
    // A program that was killed may not have counted its last kernels.
    const all = uses.map(({ key }): KernelCounts =>
      counts[key] ?? { calls: 1, workgroups: 0, unread: 0 }
    );
    const total = (count: "calls" | "workgroups" | "unread"): number =>
      all.reduce((sum, it) => sum + it[count], 0);
    const own = uses.flatMap(({ key }) => callKeys.get(key) ?? [])
      .sort(new Intl.Collator("en", { numeric: true }).compare);
    index.kernels.push({
      ...uses[0],
      id: `inspect/${name}${rank > 1 ? `#${rank}` : ""}/yours`,
      calls: total("calls"),
      workgroups: total("workgroups"),
      unread: total("unread"),
      unrecorded: all.find((it) => it.unrecorded)?.unrecorded,
      unwatched: all.find((it) => it.unwatched)?.unwatched,
      callKeys: own.filter((key) => !key.endsWith(".nan")),
      nanKeys: own.filter((key) => key.endsWith(".nan")),
    });
  }
  return index;
}

/** A kernel's name in findings: its id without the parts that all share. */
export function nameOf({ id }: Pick<InspectedKernel, "id">): string {
  return id.split("/").slice(1, -1).join("/");
}

/** A kernel's recorded calls, one at a time. One that was cut short is left out. */
export function* recordedCalls(
  { callKeys }: InspectedKernel,
  recording: Recording,
): Generator<CallEntry> {
  for (const key of callKeys) {
    const entry = recording.get(key);
    if (entry?.kind === "call") yield entry;
  }
}
