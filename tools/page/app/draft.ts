// The workbench's drafts, and how the browser keeps them.

import * as v from "valibot";
import { DTYPES } from "../../../kernels/runtime/tensor/dtype.ts";

/** The operation of a shader that matches no built-in one. Its author describes it in a form. */
export const OWN = "own";

/** The workbench's shader and settings. An empty setting leaves the choice to kgauge. */
export const DRAFT = v.object({
  op: v.string(),
  dtype: v.picklist(DTYPES),
  code: v.string(),
  /** For `OWN`, sizes such as `N=1000; N=33`. */
  shape: v.string(),
  workgroups: v.string(),
  perThread: v.string(),
  /** For `OWN`, what was typed in the form, by the field's name. */
  fields: v.optional(v.record(v.string(), v.string())),
  /** Whether its JavaScript reference came from a link, and so is someone else's code. */
  isForeign: v.optional(v.boolean()),
});

export type Draft = v.InferOutput<typeof DRAFT>;

const KEY = "draft.";

/** A part of the browser's storage, in which any write may be refused. */
export interface Store {
  keys(): string[];
  get(key: string): unknown;
  /** Gives whether it was stored. No value removes the key. */
  set(key: string, value?: unknown): boolean;
}

/** One tab's view of the named drafts that all tabs share. It never writes over another's. */
export class DraftStore {
  /** What the store held under each name when this tab last read or wrote it. */
  readonly #seen = new Map<string, string | undefined>();
  readonly #refused = new Map<string, Draft>();

  constructor(private readonly store: Store) {}

  get names(): string[] {
    const stored = this.store.keys().filter((key) => key.startsWith(KEY));
    return [...new Set([...stored.map((key) => key.slice(KEY.length)), ...this.#refused.keys()])];
  }

  /** Whether closing the tab would lose a draft. */
  get hasUnstored(): boolean {
    return this.#refused.size > 0;
  }

  read(name: string): Draft | undefined {
    const draft = this.#refused.get(name) ?? this.store.get(KEY + name);
    if (!v.is(DRAFT, draft)) return undefined;
    if (!this.#refused.has(name)) this.#seen.set(name, this.#stored(name));
    return draft;
  }

  /** Whether another tab has written under this name since this one looked. */
  isTaken(name: string): boolean {
    return ![undefined, this.#seen.get(name)].includes(this.#stored(name));
  }

  /** Saves a draft, and gives its name, which is a new one if `name` is taken. */
  save(name: string, draft: Draft): string {
    if (this.isTaken(name)) return this.save(this.freeName(name), draft);
    if (this.store.set(KEY + name, draft)) this.#refused.delete(name);
    else this.#refused.set(name, draft);
    this.#seen.set(name, this.#stored(name));
    return name;
  }

  /** `wanted`, with a number if that is in use. */
  freeName(wanted: string): string {
    const [stem, taken] = [wanted.replace(/ \(\d+\)$/, ""), this.names];
    let name = stem;
    for (let copy = 2; taken.includes(name); copy++) name = `${stem} (${copy})`;
    return name;
  }

  remove(name: string): void {
    if (!this.isTaken(name)) this.store.set(KEY + name);
    this.#refused.delete(name);
  }

  #stored(name: string): string | undefined {
    return JSON.stringify(this.store.get(KEY + name));
  }
}
