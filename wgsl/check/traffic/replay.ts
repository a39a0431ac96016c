// The executor runs one invocation at a time, and a GPU runs a subgroup's lanes together. This file
// plays the invocations' logs back as a GPU would. The sites of a function are numbered in the order
// of its code, so the lanes at the lowest site go next, and the others wait where these will join them.

import type { Site } from "../../run/compile/program.ts";
import { ENDED, RETURNED } from "../../run/log.ts";

/** The offset of a lane that takes no part in a request. */
export const NO_OFFSET = -1;

/** Hears that `lanes` lanes executed a stretch or an access. An access has an offset for each lane. */
export type RequestListener = (site: number, lanes: number, offsets?: Int32Array) => void;

/** Turns the logs of invocations into the requests of subgroups. */
export class Replay {
  readonly #sites: readonly Site[];
  readonly #listener: RequestListener;
  /** For each lane, its position in the log. */
  readonly #positions: Int32Array;
  /** Those of the lanes that are being played together. */
  readonly #starts: Int32Array;
  readonly #offsets: Int32Array;
  /** For each depth of calls, the lanes that are active there. */
  readonly #active: Int32Array[];
  #log: Int32Array = new Int32Array();

  constructor(sites: readonly Site[], lanes: number, listener: RequestListener) {
    this.#sites = sites;
    this.#listener = listener;
    this.#positions = new Int32Array(lanes);
    this.#starts = new Int32Array(lanes);
    this.#offsets = new Int32Array(lanes);
    this.#active = [Int32Array.from({ length: lanes }, (_, lane) => lane)];
  }

  /** Plays the log of a workgroup with `size` invocations. */
  workgroup(log: Int32Array, size: number): void {
    const positions = this.#positions;
    this.#log = log;
    for (let first = 0; first < size; first += positions.length) {
      for (let lane = 0; lane < positions.length; lane++) positions[lane] = first + lane;
      this.#play(0, Math.min(positions.length, size - first));
    }
  }

  /** Plays the `count` lanes that are active at a depth of calls, until they return from it. */
  #play(depth: number, count: number): void {
    const log = this.#log;
    const positions = this.#positions;
    const lanes = this.#active[depth];
    const active = this.#active[depth + 1] ??= new Int32Array(lanes.length);
    while (true) {
      let site = ENDED;
      let waiting = ENDED;
      let taken = 0;
      for (let i = 0; i < count; i++) {
        const lane = lanes[i];
        while (log[positions[lane]] < 0) positions[lane] = -log[positions[lane]];
        const next = log[positions[lane]];
        if (next < site) {
          waiting = site;
          site = next;
          taken = 0;
        }
        if (next === site) active[taken++] = lane;
        else if (next < waiting) waiting = next;
      }
      if (site === ENDED) return;
      if (site === RETURNED) {
        for (let i = 0; i < taken; i++) positions[active[i]]++;
        // A log that begins at a barrier may begin within a call.
        if (depth > 0) return;
      } else if (this.#together(active, taken, waiting)) this.#play(depth + 1, taken);
    }
  }

  /**
   * Plays lanes that are at one site, until they part or reach those that are `waiting`. Returns
   * whether they stopped to make a call.
   */
  #together(active: Int32Array, count: number, waiting: number): boolean {
    const log = this.#log;
    const positions = this.#positions;
    const offsets = this.#offsets;
    const starts = this.#starts;
    for (let i = 0; i < count; i++) starts[i] = positions[active[i]];
    const first = starts[0];
    if (count < offsets.length) offsets.fill(NO_OFFSET);
    let site = log[first];
    let ahead = 0;
    let calls = false;
    for (let areTogether = true; areTogether;) {
      const stretch = this.#sites[site].stretch!;
      this.#listener(site, count);
      ahead++;
      for (let k = 0; k < stretch.accesses.length; k++, ahead++) {
        for (let i = 0; i < count; i++) offsets[active[i]] = log[starts[i] + ahead];
        this.#listener(stretch.accesses[k], count, offsets);
      }
      calls = stretch.calls === true;
      site = log[first + ahead];
      areTogether = !calls && site > 0 && site < waiting && site < RETURNED;
      let difference = 0;
      for (let i = 1; areTogether && i < count; i++) difference |= log[starts[i] + ahead] ^ site;
      areTogether &&= difference === 0;
    }
    for (let i = 0; i < count; i++) positions[active[i]] += ahead;
    return calls;
  }
}
