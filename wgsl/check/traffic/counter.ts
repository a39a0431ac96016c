// Counts one dispatch: prices its requests, and scales up from a sample.

import { cached } from "../../read/lookup.ts";
import { componentSize } from "../../read/values/types.ts";
import type { Site } from "../../run/compile/program.ts";
import { countOf } from "../../run/describe.ts";
import type { BegunWorkgroup, DispatchRun } from "../../run/dispatch_run.ts";
import type { Invocation } from "../../run/invocation.ts";
import { edgesOf } from "../../run/sampling.ts";
import type { MemoryView } from "../../run/view.ts";
import type { AccessListener, Watcher } from "../../run/watcher.ts";
import { Banks } from "./banks.ts";
import {
  type CountedDispatch,
  type CountedSite,
  type MemoryModel,
  sumOf,
  Tally,
} from "./counts.ts";
import { Sectors } from "./sectors.ts";

/** The most bytes that a lane moves in one instruction. */
const WIDEST = 16;

/** The bytes that a lane moves in one instruction, and where they lie in the value. */
interface Piece {
  shift: number;
  size: number;
}

/** How an access is priced. */
interface Meter extends Pick<CountedSite, "variable" | "worst"> {
  memory: Sectors | Banks;
  pieces: readonly Piece[];
}

/** A value is moved in pieces that are no wider than its alignment. */
function piecesOf({ align, runs }: NonNullable<Site["layout"]>): Piece[] {
  const width = Math.min(align, WIDEST);
  return runs.flatMap(({ start, end }) =>
    Array.from({ length: Math.ceil((end - start) / width) }, (_, i) => ({
      shift: start - runs[0].start + i * width,
      size: Math.min(width, end - start - i * width),
    }))
  );
}

/** Watches one run of one dispatch. */
export class Counter implements Watcher {
  readonly #dispatch: DispatchRun;
  readonly #model: MemoryModel;
  /** By site. */
  readonly #meters: Meter[] = [];
  /** By site, for the workgroup under way. */
  #tallies: Tally[];
  /** The edges of a grid are in every sample, and are not typical, so they are summed apart. */
  readonly #sums: Record<"edges" | "others", { workgroups: number; tallies: Tally[] }>;
  readonly #edges: Set<number>;
  /** By variable and kind of access. */
  readonly #memories = new Map<string, Sectors | Banks>();
  #workgroup?: BegunWorkgroup;

  constructor(dispatch: DispatchRun, banks: number) {
    this.#dispatch = dispatch;
    this.#model = { lanes: dispatch.subgroupSize, banks };
    this.#tallies = this.#newTallies();
    this.#sums = {
      edges: { workgroups: 0, tallies: this.#newTallies() },
      others: { workgroups: 0, tallies: this.#newTallies() },
    };
    this.#edges = edgesOf(dispatch.grid);
  }

  access(site: Site, view: MemoryView): AccessListener | undefined {
    const { variable } = view;
    if (variable.space === "uniform") return undefined;
    if (variable.space === "handle") return this.#texelListener(site, view);
    const { id, layout } = site;
    if (!layout) return this.#matrixListener(site, view);
    this.#meters[id] = { memory: this.#memoryOf(site, view), pieces: piecesOf(layout), variable };
    return undefined;
  }

  meet(site: Site, arrived: readonly Invocation[]): void {
    if (!site.access) this.#count(site.id, arrived.length);
    // No lane can join a request that was made before a barrier.
    if (site.orders) this.#dispatch.log?.takeRequests(this.#charge);
  }

  begin(): void {
    this.end();
    this.#workgroup = this.#dispatch.workgroup;
  }

  end(): void {
    const [workgroup, { log, program }] = [this.#workgroup, this.#dispatch];
    if (workgroup?.isFinished) {
      log?.takeRequests(this.#charge);
      log?.forEachStretch(this.#count);
      for (const { id, stretch } of program.sites) {
        const { requests, lanes } = this.#tallies[id];
        for (const it of stretch?.accesses ?? []) {
          Object.assign(this.#tallies[it], { requests, lanes });
        }
      }
      const sum = this.#sums[this.#edges.has(workgroup.index) ? "edges" : "others"];
      sum.workgroups++;
      this.#tallies.forEach((tally, id) => sum.tallies[id].add(tally));
    }
    this.#tallies = this.#newTallies();
  }

  /** Its counts, unless no workgroup could be counted to its end. */
  counted(): CountedDispatch | undefined {
    const { index, shader, program: { sites, variables, workgroupSize }, grid, log } =
      this.#dispatch;
    const { edges, others } = this.#sums;
    const [of, workgroups] = [countOf(grid), edges.workgroups + others.workgroups];
    if (workgroups === 0 && of > 0 || log?.hasOverflowed) return undefined;
    const typical = others.workgroups > 0 ? others : edges;
    const scale = (of - workgroups) / Math.max(typical.workgroups, 1);
    // Workgroups that did not run may touch the same bytes, or others, but no more than there are.
    const neededOf = (it: Sectors | Banks): number =>
      it instanceof Banks ? 0 : Math.min(it.distinctBytes() * of / (workgroups || 1), it.size);
    return {
      ...{ index, code: shader.scope.module.code, model: this.#model, workgroups, of },
      workgroupSize: countOf(workgroupSize),
      workgroupBytes: sumOf(variables, ({ space, type }) => space === "workgroup" ? type.size : 0),
      neededBytes: sumOf([...this.#memories.values()], neededOf),
      sites: sites.map((site, id) => ({
        site,
        tally: new Tally().add(edges.tallies[id]).add(others.tallies[id])
          .add(typical.tallies[id], scale),
        variable: this.#meters[id]?.variable,
        worst: this.#meters[id]?.worst,
      })),
    };
  }

  #newTallies(): Tally[] {
    return this.#dispatch.program.sites.map(() => new Tally());
  }

  #memoryOf(site: Site, { variable: { name, space }, size }: MemoryView): Sectors | Banks {
    const isRead = site.access === "read" || site.access === "atomic load";
    const key = `${name} ${space === "workgroup" ? site.access : isRead}`;
    const make = (): Sectors | Banks =>
      space === "workgroup" ? new Banks(this.#model.banks, size, site) : new Sectors(size);
    return cached(this.#memories, key, make);
  }

  /** A GPU lays a texture out in its own way, so only the bytes that are needed can be counted. */
  #texelListener(site: Site, view: MemoryView): AccessListener {
    const [memory, unused, offsets] = [this.#memoryOf(site, view), new Tally(), new Int32Array(1)];
    return (offset, size) => memory.charge(unused, offsets, offset, size);
  }

  /** A subgroup matrix is heard row by row. Each row stands for a lane. */
  #matrixListener(site: Site, view: MemoryView): AccessListener {
    const { shapes: [shape], isColumnMajor } = site.matrices!;
    const { rows, columns } = shape;
    const offsets = new Int32Array(isColumnMajor ? columns : rows);
    const end = (isColumnMajor ? rows : columns) * componentSize(shape);
    const { variable } = view;
    const pieces = variable.space === "storage"
      ? [{ shift: 0, size: end }]
      : piecesOf({ align: WIDEST, runs: [{ start: 0, end }] });
    this.#meters[site.id] = { memory: this.#memoryOf(site, view), pieces, variable };
    let heard = 0;
    return (offset) => {
      offsets[heard++ % offsets.length] = offset;
      if (heard % offsets.length > 0) return;
      this.#count(site.id, this.#model.lanes);
      this.#charge(site.id, offsets);
    };
  }

  readonly #count = (site: number, lanes: number): void => {
    const tally = this.#tallies[site];
    tally.requests++;
    tally.lanes += lanes;
  };

  readonly #charge = (site: number, offsets: Int32Array): void => {
    const tally = this.#tallies[site];
    const meter = this.#meters[site];
    const before = tally.transactions - tally.ideal;
    for (const { shift, size } of meter.pieces) meter.memory.charge(tally, offsets, shift, size);
    const excess = tally.transactions - tally.ideal - before;
    if (excess > (meter.worst?.excess ?? 0)) {
      const [{ size }] = meter.pieces;
      meter.worst = { offsets: offsets.slice(), size, pieces: meter.pieces.length, excess };
    }
  };
}
