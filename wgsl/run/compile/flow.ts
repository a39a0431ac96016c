import { fail } from "../../read/syntax/error.ts";
import type { Slot } from "../../read/values/operation.ts";
import { CLEAN, type Code, union } from "./code.ts";
import { PAUSE, UNKNOWN } from "./program.ts";

/** What a stretch of code may do. */
export type Trait =
  /** Anything that could raise a finding, or that outlasts the function. */
  | "effect"
  /** A call or an atomic that may change memory. */
  | "change"
  /** A barrier or a subgroup function. */
  | "collective"
  | "atomic"
  | "storage atomic"
  | "compare-and-swap"
  | "yield";

/** A construct that is under way. */
interface Construct {
  kind: "function" | "loop" | "iteration" | "switch" | "branch";
  label: string;
  /** The taint of the conditions that lead here. */
  control: string;
}

/** Something that a statement does, with the count of the frames around it. */
interface Effect {
  depth: number;
  assigns?: Slot;
  /** A shared variable. */
  stores?: number;
  /** The site of an atomic load. */
  loads?: number;
  /** The frame that it leaves. */
  jumpsTo?: number;
}

/** How often a loop is checked for a repeated state, as a mask of its count. */
const COMPARE_MASK = 255;
/** About what it costs to stop an invocation and resume it. */
const MEETING_STEPS = 48;

/**
 * Writes control flow, and carries the taint of a condition to what it decides.
 *
 * A suspect value is followed only where it surely has a say, so that no false error comes
 * of it. An unknown value is followed wherever it may have one; where that is too far to follow,
 * the workgroup is abandoned.
 */
export class Flow {
  readonly #code: Code;
  readonly #frames: Construct[];
  readonly #effects: Effect[] = [];
  /** When each trait was last noted. */
  readonly #noted = new Map<Trait, number>();
  readonly #atEnd: (() => void)[] = [];
  #time = 0;

  constructor(code: Code) {
    this.#code = code;
    const control = code.unit.instruments.taints ? "control" : CLEAN;
    this.#frames = [{ kind: "function", label: "", control }];
  }

  get control(): string {
    return this.#frames.at(-1)!.control;
  }

  /** The first free entry of the invocation's path: the loops and calls that it is in. */
  get pathEnd(): string {
    return `depth+${2 * this.#frames.filter(({ kind }) => kind === "loop").length}`;
  }

  note(...traits: Trait[]): void {
    for (const trait of traits) this.#noted.set(trait, ++this.#time);
  }

  /** Returns a test of whether a trait has been noted since this call. */
  watch(): (trait: Trait) => boolean {
    const start = this.#time;
    return (trait) => (this.#noted.get(trait) ?? 0) > start;
  }

  record(effect: Omit<Effect, "depth">): void {
    this.#effects.push({ ...effect, depth: this.#frames.length });
  }

  /** The sites of the atomic loads so far. */
  get atomicLoads(): number[] {
    return [...new Set(this.#effects.flatMap(({ loads }) => loads ?? []))];
  }

  /** Ends the function, and returns its traits. */
  finish(): Trait[] {
    this.#code.split();
    for (const complete of this.#atEnd) complete();
    return [...this.#noted.keys()];
  }

  /** Waits at a barrier or a subgroup function. */
  meet(site: number): void {
    this.note("effect", "change", "collective", "yield");
    this.#code.steps += MEETING_STEPS;
    this.#code.emit(`P[${this.pathEnd}]=${site};I.depth=${this.pathEnd}+1;yield ${site};`);
    this.#code.split();
  }

  jump(kind: "break" | "continue" | "return"): void {
    const targets = { break: ["loop", "switch"], continue: ["iteration"], return: ["function"] };
    const jumpsTo = this.#frames.findLastIndex((frame) => targets[kind].includes(frame.kind));
    if (jumpsTo < 0) fail(`this ${kind} is in no loop`);
    this.record({ jumpsTo });
    this.#code.emit(kind === "return" ? "return;" : `break ${this.#frames[jumpsTo].label};`);
    this.#code.split();
  }

  /** Writes an `if` or a `switch` whose condition has the taint `taint`. */
  branch(kind: "branch" | "switch", taint: string, write: () => void): void {
    const code = this.#code;
    const [first, has, level] = [this.#effects.length, this.watch(), this.#frames.length];
    code.block(() => {
      const own = taint === CLEAN ? CLEAN : code.variable().code;
      if (own !== CLEAN) code.emit(`${own}=${taint};`);
      const before = code.reserve();
      this.#within(kind, own, write);
      code.split();
      if (own === CLEAN) return;

      const effects = this.#effects.slice(first);
      const doubt = effects.findIndex((it) => it.jumpsTo !== undefined && it.depth > level + 1);
      const sure = (doubt < 0 ? effects : effects.slice(0, doubt)).filter((it) =>
        it.depth === level + 1
      );
      const leaves = ({ jumpsTo = level }: Effect): boolean => jumpsTo < level;
      for (const effect of effects.filter(leaves)) {
        const carried = sure.includes(effect) ? own : `${own}&${UNKNOWN}`;
        for (const it of this.#frames.slice(effect.jumpsTo)) before(`${it.control}|=${carried};`);
      }
      const abandon = (): void => before(`if(${own}&${UNKNOWN})R.abandon();`);
      if (has("effect")) abandon();
      else if (effects.some(leaves)) {
        if (this.#frames.some((it) => it.kind === "loop" || it.kind === "switch")) abandon();
        else this.#atEnd.push(() => has("effect") && abandon());
      }
      this.#spread(`${own}&${UNKNOWN}`, effects.filter(({ assigns }) => assigns));
      this.#spread(own, sure);
    });
  }

  loop(site: number, writeBody: () => void, writeContinuing: () => void): void {
    const code = this.#code;
    const [first, has, { pathEnd }] = [this.#effects.length, this.watch(), this];
    code.block(() => {
      const [{ code: count }, { code: snapshot }] = [code.variable(), code.variable()];
      code.emit(`${count}=0;${snapshot}=undefined;`);
      let control = CLEAN;
      this.#within("loop", CLEAN, () => {
        control = this.control;
        code.beginLoop();
        const atTop = code.reserve();
        code.block(() => {
          this.#within("iteration", CLEAN, writeBody);
          const continues = ({ jumpsTo }: Effect): boolean => jumpsTo === this.#frames.length;
          if (this.#effects.slice(first).some(continues)) code.split();
          writeContinuing();
        });
        const state = this.#assigned(this.#effects.slice(first)).map((it) => it.code);
        // An invocation that spins on an atomic must let the others go on.
        const pause = has("atomic") ? `yield ${PAUSE};` : "";
        code.emit(`R.steps+=2;if(--I.countdown<0)R.checkpoint(${site});`);
        code.emit(`if((++${count}&${COMPARE_MASK})===0){`);
        code.emit(`${snapshot}=R.compareState(${site},${snapshot},${count},[${state}]);${pause}}}`);
        this.note("effect", ...pause ? ["yield" as const] : []);
        if (has("yield")) atTop(`P[${pathEnd}]=${site};P[${pathEnd}+1]=${count};`);
      });
      code.endLoop();
      const depth = this.#frames.length + 2;
      const sure = this.#effects.slice(first).filter((it) => it.assigns && it.depth <= depth);
      this.#spread(control, sure);
    });
    // A loop around a compare-and-swap retries, and waits for nobody.
    const effects = has("compare-and-swap") ? [] : this.#effects.slice(first);
    const lastExit = effects.findLastIndex(({ jumpsTo }) => jumpsTo! <= this.#frames.length);
    for (const { loads } of effects.slice(0, lastExit + 1)) {
      if (loads) code.unit.sites[loads].polls = true;
    }
    code.unit.sites[site].awaits = {
      collectives: has("collective"),
      atomics: has("atomic"),
      otherWorkgroups: has("storage atomic"),
    };
  }

  #within(kind: Construct["kind"], taint: string, write: () => void): void {
    const code = this.#code;
    const control = this.control === CLEAN ? CLEAN : code.variable().code;
    if (control !== CLEAN) code.emit(`${control}=${union(this.control, taint)};`);
    const label = `to${this.#frames.length}`;
    this.#frames.push({ kind, label, control });
    code.emit(`${label}:{`);
    // The `continuing` of a loop sees the variables of its body.
    if (kind === "iteration") write();
    else code.block(write);
    code.emit("}");
    this.#frames.pop();
  }

  #assigned(effects: readonly Effect[]): Slot[] {
    return [...new Set(effects.flatMap(({ assigns }) => assigns ?? []))]
      .filter((slot) => this.#code.isLive(slot));
  }

  /** Taints what `effects` would have changed, whether or not they happened. */
  #spread(taint: string, effects: readonly Effect[]): void {
    if (taint === CLEAN) return;
    const lines = [
      ...this.#assigned(effects).map((slot) => `${slot.taint}|=${taint};`),
      ...new Set(
        effects.flatMap(({ stores }) =>
          stores === undefined ? [] : `m${stores}.memory.controlTaint|=${taint};`
        ),
      ),
    ];
    if (lines.length > 0) this.#code.emit(`if(${taint}){${lines.join("")}}`);
  }
}
