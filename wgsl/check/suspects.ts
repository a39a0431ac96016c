// Decides which doubtful values reach an output. A taint has few bits, so this may take several
// executions: more suspects than bits take turns, and the bits are then used again to find which of
// a guilty suspect's values it was. A taint cannot go into code that did not run, so if an `if` tested
// a suspect's value, a last execution sends that `if` the other way.

import { cached } from "../read/lookup.ts";
import { BYTES, type Site, UNKNOWN } from "../run/compile/program.ts";
import type { BegunWorkgroup, DispatchRun } from "../run/dispatch_run.ts";
import type { Execution } from "../run/execution.ts";
import { Stop, type Watcher } from "../run/watcher.ts";
import type { DraftFinding, Reporter, Suspect, Suspicion } from "./check.ts";

/** The taint of every suspect that has its verdict. */
const DECIDED = 256;
/** The bits above it. The last is shared by all suspects for which there is no other. */
const BITS = 21;
const bitAt = (index: number): number => 2 * DECIDED << Math.min(index, BITS - 1);

/** The most suspects whose guilty value is searched for, and the most steps of an execution then. */
const MOST_PINPOINTED = 2;
const MOST_STEPS_TO_PINPOINT = 2 ** 25;

const ENDINGS = {
  reaches: "the value reaches an output",
  shares: "the value, or another such, reaches an output",
  decides: "with another value, an if would go the other way and change an output",
  padded: "the value reaches only the end of the last vector written, which may be padding",
  unsure: "too little of the launch ran to see whether an output depends on the value",
  harmless: "no output was seen to depend on the value",
};

/** The taints that `reached` an output, or what may be `padded`, or were `lost` to a skipped workgroup. */
function taintsAfter(execution: Execution): Record<"reached" | "padded" | "lost", number> {
  const isWhole = execution.counts.every(({ run, total }) => run === total);
  const taints = { reached: 0, padded: 0, lost: 0 };
  for (const memory of execution.memories.values()) {
    const { isScratch, padding } = memory.plan;
    taints.lost |= memory.lostTaint;
    if (isScratch) taints.lost |= isWhole ? 0 : memory.taints();
    else if (!padding) taints.reached |= memory.taints();
    else {
      taints.reached |= memory.taints((memory.written(false).at(-1)?.[1] ?? 0) - padding);
      taints.padded |= memory.taints();
    }
  }
  return taints;
}

interface SuspectRecord {
  dispatch: number;
  site: Site;
  suspicion: Suspicion;
  message?: string;
  verdict?: keyof typeof ENDINGS | "acquitted";
  /** Its taint in this execution, or 0 if it has had no use for one. */
  bit: number;
  /** Whether it has yet to be seen what the other way of an `if` on its value does. */
  needsReversal?: boolean;
  /** Its values so far in this execution. */
  count: number;
  /** A workgroup in which it gave one: one that finished, if there is any. */
  seenIn?: BegunWorkgroup;
}

/** The range of a suspect's values that holds a guilty one. Its parts get a bit each. */
interface GuiltyRange {
  record: SuspectRecord;
  start: number;
  end: number;
  /** For each part, its first value in words. */
  messages: string[];
}

/** The first value is a part of its own, since it is so often guilty. The others share the rest. */
const partSize = ({ start, end }: GuiltyRange): number => Math.ceil((end - start - 1) / (BITS - 1));

/** The suspects of all the executions of one sequence of dispatches. */
export class Suspects {
  isFollowing = false;
  readonly #records = new Map<string, SuspectRecord>();
  #bitsUsed = 0;
  /** The taints that an `if` tested in this execution. */
  #tested = 0;
  #isReversing = false;
  #ranges?: GuiltyRange[];

  /** Prepares for another execution. */
  reset(): void {
    this.isFollowing = true;
    this.#bitsUsed = this.#tested = 0;
    for (const record of this.#records.values()) {
      Object.assign(record, { bit: 0, count: 0, seenIn: undefined });
    }
  }

  /** Finds the suspects of one run of a dispatch. Sites differ between runs, but places do not. */
  in(dispatch: DispatchRun): Reporter["suspect"] {
    const known = new Map<Suspicion, Suspect[]>();
    const suspectAt = (site: Site, suspicion: Suspicion): Suspect => {
      const [{ kind, reaching }, { line, column, access, text }] = [suspicion, site];
      const key = [dispatch.index, kind, reaching, line, column, access, text].join();
      const fresh: SuspectRecord = { dispatch: dispatch.index, site, suspicion, bit: 0, count: 0 };
      const record = cached(this.#records, key, () => fresh);
      return {
        taint: (describe) => {
          const bit = this.#bitFor(record, dispatch.workgroup, describe);
          return bit && bit | BYTES;
        },
        acquitIfIn(taint) {
          if (taint & record.bit) record.verdict = "acquitted";
        },
      };
    };
    return (site, suspicion) =>
      cached(known, suspicion, () => [])[site.id] ??= suspectAt(site, suspicion);
  }

  /** Sees the `if`s on suspects' values. An invocation reverses each once, so that loops still end. */
  watch(dispatch: DispatchRun): Watcher {
    const reversedIn = new Map<Site, BegunWorkgroup[]>();
    return {
      branch: (site, taint) => {
        this.#tested |= taint;
        if (!this.#isReversing || taint & UNKNOWN) return false;
        const workgroups = cached(reversedIn, site, () => []);
        const isFirst = workgroups[dispatch.current.index] !== dispatch.workgroup;
        workgroups[dispatch.current.index] = dispatch.workgroup;
        return isFirst;
      },
    };
  }

  /** Gives verdicts. Returns whether another execution would tell more. */
  judge(execution: Execution, isLast: boolean): boolean {
    const { reached, padded, lost } = taintsAfter(execution);
    let isOpen = false;
    for (const record of this.#records.values()) {
      const { verdict, bit, seenIn, suspicion } = record;
      if (verdict || bit === 0) continue;
      if (!((reached | padded) & bit)) {
        record.verdict = lost & bit || !seenIn!.isFinished ? "unsure" : "harmless";
      } else if (!this.#isShared(bit)) {
        record.verdict = reached & bit || !suspicion.padded ? "reaches" : "padded";
      } else if (isLast) record.verdict = "shares";
      else isOpen = true;
      record.needsReversal = (this.#tested & bit) !== 0 &&
        record.verdict === (suspicion.mayBeFlag ? "reaches" : "harmless");
    }
    if (isOpen || isLast || execution.steps > MOST_STEPS_TO_PINPOINT) return isOpen;
    if (this.#ranges) this.#narrow(this.#ranges, reached);
    this.#ranges ??= [...this.#records.values()]
      .filter(({ verdict, count, suspicion }) =>
        verdict === "reaches" && count > 1 && suspicion.pinpoints
      )
      .slice(0, MOST_PINPOINTED)
      .map((record) => ({ record, start: 0, end: record.count, messages: [] }));
    return this.#ranges.length > 0;
  }

  /** Prepares for the execution that reverses `if`s, and returns whether there is need of one. */
  reverseBranches(): boolean {
    this.reset();
    this.#isReversing = true;
    return [...this.#records.values()].some(({ needsReversal }) => needsReversal);
  }

  judgeReversed(execution: Execution): void {
    const { reached } = taintsAfter(execution);
    for (const record of this.#records.values()) {
      const { verdict, bit } = record;
      if (verdict === "harmless" && reached & bit && !this.#isShared(bit)) {
        record.verdict = "decides";
      }
    }
  }

  /** A finding for each suspect that deserves one. */
  *findings(): Generator<DraftFinding & { dispatch: number }> {
    for (const { dispatch, site: place, suspicion, message, verdict } of this.#records.values()) {
      if (!verdict || verdict === "acquitted") continue;
      const { kind, keyOf, reaching = "error" } = suspicion;
      const severity = verdict === "reaches" || verdict === "shares" || verdict === "decides"
        ? reaching
        : suspicion[verdict];
      const whole = `${message}; ${ENDINGS[verdict]}`;
      if (severity) yield { kind, severity, message: whole, dispatch, place, key: keyOf?.(place) };
    }
  }

  #isShared(bit: number): boolean {
    return this.#bitsUsed > BITS && bit === bitAt(BITS);
  }

  #bitFor(record: SuspectRecord, workgroup: BegunWorkgroup, describe: () => string): number {
    if (!this.isFollowing) throw new Stop("execution");
    if (this.#isReversing) return record.needsReversal ? record.bit ||= bitAt(this.#bitsUsed++) : 0;
    const [index, range] = [record.count++, this.#ranges?.[0]];
    record.message ??= describe();
    if (!record.seenIn?.isFinished) record.seenIn = workgroup;
    if (range?.record === record && index >= range.start && index < range.end) {
      const part = Math.ceil((index - range.start) / partSize(range));
      range.messages[part] ??= describe();
      return bitAt(part);
    }
    return record.verdict ? DECIDED : record.bit ||= bitAt(this.#bitsUsed++);
  }

  #narrow(ranges: GuiltyRange[], reached: number): void {
    const range = ranges.shift()!;
    const { record, start, end, messages } = range;
    const part = messages.findIndex((_, part) => reached & bitAt(part));
    if (part < 0) return;
    record.message = messages[part];
    const from = start + 1 + (part - 1) * partSize(range);
    const to = Math.min(from + partSize(range), end);
    if (part > 0 && to - from > 1) ranges.unshift({ record, start: from, end: to, messages: [] });
  }
}
