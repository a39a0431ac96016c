import type { Grid } from "../../../wgsl/read/dispatch.ts";
import { bytesTaken, define } from "./wrap.ts";

const NO_OFFSETS: number[] = [];

type RawPass = GPUComputePassEncoder & { setImmediates?(offset: number, data: Uint8Array): void };

/** A call's grid, or where on the GPU that lies. */
export type GridSource = Grid | { buffer: GPUBuffer; offset: number };

export interface SetGroup {
  group: GPUBindGroup;
  offsets: number[];
}

/**
 * A program's compute pass, with room between its dispatches. A dispatch's inputs may exist only in
 * the middle of a pass, where nothing can be copied, so the real pass is ended there and begun again.
 */
export class SplitPass {
  pipeline?: GPUComputePipeline;
  readonly groups: (SetGroup | undefined)[] = [];
  immediates?: Uint8Array;
  /** The pass that is open now. */
  raw: RawPass;
  /** The groups that `raw` has, but for the first, which the watch replaces. */
  #applied: (SetGroup | undefined)[] = [];

  /** Takes over `pass`. `begin` opens a further one, and `onDispatch` must call `dispatch`. */
  constructor(
    pass: GPUComputePassEncoder,
    readonly begin: () => GPUComputePassEncoder,
    onDispatch: (pass: SplitPass, grid: GridSource, method: object) => void,
  ) {
    this.raw = {} as RawPass;
    const methods = {
      setPipeline: (pipeline: GPUComputePipeline) => void (this.pipeline = pipeline),
      setBindGroup: (
        index: number,
        group: GPUBindGroup | null,
        all?: Iterable<number>,
        from = 0,
        count = Infinity,
      ): void => {
        const offsets = all ? Array.from(all).slice(from, from + count) : NO_OFFSETS;
        this.groups[index] = group ? { group, offsets } : undefined;
      },
      setImmediates: (at: number, ...source: Parameters<typeof bytesTaken>): void => {
        const [old, bytes] = [this.immediates ?? [], bytesTaken(...source)];
        // Chosen calls keep the old array.
        this.immediates = new Uint8Array(Math.max(old.length, at + bytes.length));
        this.immediates.set(old);
        this.immediates.set(bytes, at);
      },
      dispatchWorkgroups: (x: number, y = 1, z = 1): void =>
        onDispatch(this, [Math.trunc(x), Math.trunc(y), Math.trunc(z)], methods.dispatchWorkgroups),
      dispatchWorkgroupsIndirect: (buffer: GPUBuffer, offset: number): void =>
        onDispatch(this, { buffer, offset }, methods.dispatchWorkgroupsIndirect),
      end: () => this.raw.end(),
      // A debug group cannot span two passes.
      pushDebugGroup() {},
      popDebugGroup() {},
      insertDebugMarker() {},
    };
    for (const [name, method] of Object.entries(methods)) {
      if (!(name in pass)) continue;
      Reflect.set(this.raw, name, Reflect.get(pass, name).bind(pass));
      define(pass, name, method);
    }
  }

  /** Runs `copy` outside any pass. */
  interrupt(copy: () => void): void {
    this.raw.end();
    copy();
    this.raw = this.begin();
    this.#applied = [];
  }

  /** Makes the program's own call, in the state that it set. */
  dispatch(grid: GridSource): void {
    const { raw, pipeline, immediates } = this;
    if (pipeline) raw.setPipeline(pipeline);
    this.groups.forEach((set, index) => {
      if (!set || index > 0 && set === this.#applied[index]) return;
      if (set.offsets.length > 0) raw.setBindGroup(index, set.group, set.offsets);
      else raw.setBindGroup(index, set.group);
      this.#applied[index] = set;
    });
    if (immediates) raw.setImmediates!(0, immediates);
    if ("buffer" in grid) raw.dispatchWorkgroupsIndirect(grid.buffer, grid.offset);
    else raw.dispatchWorkgroups(grid[0], grid[1], grid[2]);
  }
}
