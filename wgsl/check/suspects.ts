// Decides which doubtful values reach an output. A taint has few bits, so this may take several
// executions: more suspects than bits take turns, and the bits are then used again to find which of
// a guilty suspect's values it was. A taint cannot go into code that did not run, so if an `if` tested
// a suspect's value, a last execution sends that `if` the other way.

import { type Site, UNKNOWN } from "../run/compile/program.ts";
import { type BegunWorkgroup, type RunningDispatch, Stop, type Watcher } from "../run/watcher.ts";
import type { DraftFinding, Findings } from "./findings.ts";

/** The taint of every suspect that has its verdict. */
const DECIDED = 16;
/** The bits above it. The last is shared by all suspects for which there is no other. */
const BITS = 25;
const bitAt = (index: number): number => 32 << Math.min(index, BITS - 1);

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

/** Where the taints of an execution went. */
export interface FinalTaints {
  reached: number;
  /** To an output, or to what may be its padding. */
  padded: number;
  /** Where a skipped workgroup might have written. */
  lost: number;
}

/** What a suspect amounts to. */
export interface Suspicion extends Pick<DraftFinding, "kind" | "key"> {
  site: Site;
  /** Its severity if one of its values reaches an output: by default, an error. */
  reaching?: DraftFinding["severity"];
  /** Its severity if none does, and if too little ran to tell. With none, nothing is reported. */
  harmless?: DraftFinding["severity"];
  unsure?: DraftFinding["severity"];
  /** Its severity if only padding may be reached: by default, as if an output were. */
  padded?: DraftFinding["severity"];
  /** Whether an `if` may rightly test it, so that the other way can only lead to an acquittal. */
  mayBeFlag?: boolean;
  /** Whether its message should describe a value that does reach an output, at a cost in time. */
  pinpoints?: boolean;
}

/** A place in one dispatch that gives doubtful values. */
export interface Suspect {
  /** Its taint in this execution, or 0 if it has had no use for one. */
  readonly bit: number;
  /** Returns the taint for one more of its values. If none are followed, it starts again to. */
  taint(describe: () => string): number;
  /** Declares it to be no fault, wherever its values go. */
  acquit(): void;
}

interface SuspectRecord {
  dispatch: number;
  suspicion: Suspicion;
  message?: string;
  verdict?: keyof typeof ENDINGS | "acquitted";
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

  of(dispatch: RunningDispatch, suspicion: Suspicion): Suspect {
    const { kind, reaching, site: { line, column, text, access } } = suspicion;
    const key = [dispatch.index, kind, reaching, line, column, access, text].join();
    const record = this.#records.get(key) ??
      { dispatch: dispatch.index, suspicion, bit: 0, count: 0 };
    this.#records.set(key, record);
    return {
      get bit(): number {
        return record.bit;
      },
      taint: (describe) => this.#taint(record, dispatch.workgroup, describe),
      acquit: () => record.verdict = "acquitted",
    };
  }

  /** Sees the `if`s on suspects' values. An invocation reverses each once, so that loops still end. */
  watch(dispatch: RunningDispatch): Watcher {
    const reversedIn = new Map<Site, BegunWorkgroup[]>();
    return {
      branch: (site, taint) => {
        this.#tested |= taint;
        if (!this.#isReversing || taint & UNKNOWN) return false;
        const workgroups = reversedIn.get(site) ?? [];
        const isFirst = workgroups[dispatch.current.index] !== dispatch.workgroup;
        workgroups[dispatch.current.index] = dispatch.workgroup;
        reversedIn.set(site, workgroups);
        return isFirst;
      },
    };
  }

  /** Gives verdicts. Returns whether another execution would tell more. */
  judge({ reached, padded, lost }: FinalTaints, steps: number, isLast: boolean): boolean {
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
    if (isOpen || isLast || steps > MOST_STEPS_TO_PINPOINT) return isOpen;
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

  judgeReversed({ reached }: FinalTaints): void {
    for (const record of this.#records.values()) {
      const { verdict, bit } = record;
      if (verdict === "harmless" && reached & bit && !this.#isShared(bit)) {
        record.verdict = "decides";
      }
    }
  }

  /** Adds a finding for each suspect that deserves one. */
  report(findings: Findings): void {
    for (const { dispatch, suspicion, message, verdict } of this.#records.values()) {
      if (!verdict || verdict === "acquitted") continue;
      const { kind, key, site: place, reaching = "error" } = suspicion;
      const severity = verdict === "reaches" || verdict === "shares" || verdict === "decides"
        ? reaching
        : suspicion[verdict];
      if (!severity) continue;
      findings.add(dispatch, {
        kind,
        severity,
        place,
        key,
        message: `${message}; ${ENDINGS[verdict]}`,
      });
    }
  }

  #isShared(bit: number): boolean {
    return this.#bitsUsed > BITS && bit === bitAt(BITS);
  }

  #taint(record: SuspectRecord, workgroup: BegunWorkgroup, describe: () => string): number {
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
