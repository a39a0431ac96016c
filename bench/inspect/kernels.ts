import type { CallCounts, CallEntry, KernelEntry, NanEntry, Recording } from "./recording.ts";

/** One kernel of a program, gathered from all the devices and threads that ran it. */
export interface InspectedKernel extends KernelEntry, CallCounts {
  id: string;
  /** Its id without the parts that all share. */
  name: string;
  /** The number of its recorded calls. */
  recorded: number;
  /** Those calls, read one at a time. One that was cut short is left out. */
  recordedCalls(): IteratorObject<CallEntry>;
  /** The watch's report from each device on which it wrote a NaN. */
  nanReports(): IteratorObject<NanEntry>;
}

/** A recording by kernel. */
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
  const read: Recording["get"] = (key) => recording.get(key);
  const keys = Map.groupBy(recording.keys(), (key) => key.split(".").length);
  const callKeys = Map.groupBy(keys.get(3) ?? [], (key) => key.slice(0, key.lastIndexOf(".")));
  const index: RecordingIndex = { kernels: [], inFlight: 0, unknownCalls: 0, renderPasses: 0 };
  const counts: Record<string, CallCounts> = {};
  for (const entry of (keys.get(1) ?? []).map(read)) {
    if (entry?.kind !== "counts") continue;
    Object.assign(counts, entry.kernels);
    for (const it of ["inFlight", "unknownCalls", "renderPasses"] as const) index[it] += entry[it];
  }

  const seen = (keys.get(2) ?? []).flatMap((key) => {
    const entry = read(key);
    return entry?.kind === "kernel" ? { ...entry, key } : [];
  }).sort((left, right) => left.firstUse - right.firstUse);
  const byText = Map.groupBy(seen, ({ shader: { label: _, ...rest } }) => JSON.stringify(rest));
  const taken = new Map<string, number>();
  for (const uses of byText.values()) {
    const { label, entryPoint } = uses[0].shader;
    const stem = `${idPart(label)}/${idPart(entryPoint)}`;
    const rank = taken.set(stem, (taken.get(stem) ?? 0) + 1).get(stem)!;
    const name = rank > 1 ? `${stem}#${rank}` : stem;
    // A program that was killed may not have counted its last kernels.
    const all = uses.map(({ key }): CallCounts =>
      counts[key] ?? { calls: 1, workgroups: 0, unread: 0 }
    );
    const total = (count: "calls" | "workgroups" | "unread"): number =>
      all.reduce((sum, it) => sum + it[count], 0);
    const own = uses.flatMap(({ key }) => callKeys.get(key) ?? [])
      .sort(new Intl.Collator("en", { numeric: true }).compare);
    const nanKeys = own.filter((key) => key.endsWith(".nan"));
    const slots = own.filter((key) => !nanKeys.includes(key));
    index.kernels.push({
      ...uses[0],
      id: `inspect/${name}/yours`,
      name,
      calls: total("calls"),
      workgroups: total("workgroups"),
      unread: total("unread"),
      unrecorded: all.find((it) => it.unrecorded)?.unrecorded,
      unwatched: all.find((it) => it.unwatched)?.unwatched,
      recorded: slots.length,
      recordedCalls: () => slots.values().map(read).filter((it) => it?.kind === "call"),
      nanReports: () => nanKeys.values().map(read).filter((it) => it?.kind === "nan"),
    });
  }
  return index;
}
