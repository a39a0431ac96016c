import type { Shader } from "../../../wgsl/read/dispatch.ts";
import { type ModuleVariable, namesRead, reflect } from "../../../wgsl/read/reflect.ts";
import type { CallCounts } from "../recording.ts";
import { bindCall, type BoundCall, isWritable } from "./bound_call.ts";
import { CallChooser } from "./call_chooser.ts";
import type { GridSource, SetGroup, SplitPass } from "./compute_pass.ts";
import type { CallWatch, NanWatch } from "./nan_watch.ts";
import type { Resources } from "./resources.ts";

/** The ways in which one bind group is used that are remembered. */
const MOST_USES = 64;

interface WatchedCall extends BoundCall {
  watch?: CallWatch;
}

/** A way in which a kernel has been called. It has a reason instead if its call is not known. */
interface Use {
  grid: GridSource;
  /** By their numbers. */
  groups: readonly (SetGroup | undefined)[];
  call: WatchedCall | string;
}

function isSameList(left: readonly number[], right: readonly number[]): boolean {
  return left.length === right.length && left.every((it, index) => it === right[index]);
}

function isSameGrid(left: GridSource, right: GridSource): boolean {
  if (!("buffer" in left)) return !("buffer" in right) && isSameList(left, right);
  return "buffer" in right && left.buffer === right.buffer && left.offset === right.offset;
}

function isSameGroup(left?: SetGroup, right?: SetGroup): boolean {
  return left?.group === right?.group && (!left || isSameList(left.offsets, right!.offsets));
}

/** What a recorder knows of one kernel. */
export class RecordedKernel {
  readonly counts: CallCounts = { calls: 0, workgroups: 0, unread: 0 };
  readonly entryPoint: string;
  /** Absent if the shader cannot be read. */
  readonly variables?: readonly ModuleVariable[];
  readonly chooser: CallChooser;
  /** The bytes that the recording has in each of the chooser's slots. */
  readonly slotBytes: number[] = [];
  /** Its calls that were encoded, whether or not they have been submitted. */
  encoded = 0;
  /** Whether it may read a buffer that it can write. */
  readonly readsOutputs: boolean;
  readonly #groups: readonly number[];
  /** Making the watch's bind group would cost more than the program's whole call. */
  readonly #uses = new WeakMap<object, Use[]>();

  /** `index` counts the device's kernels, and `key` is that of its entry in the recording. */
  constructor(readonly index: number, readonly key: string, { code, entryPoint }: Shader) {
    try {
      ({ name: this.entryPoint, variables: this.variables } = reflect(code).entryPoint(entryPoint));
    } catch (error) {
      this.entryPoint = entryPoint ?? "main";
      this.counts.unrecorded = `its shader cannot be read: ${(error as Error).message}`;
    }
    const read = this.variables && namesRead(code);
    this.readsOutputs = (this.variables ?? []).some((it) => isWritable(it) && read!.has(it.name));
    this.chooser = new CallChooser(this.variables ?? []);
    this.#groups = [...new Set(this.variables?.flatMap(({ group }) => group ?? []))];
  }

  /** What a call uses, with its watch. Nothing if that is not known. */
  bind(
    pass: SplitPass,
    grid: GridSource,
    resources: Resources,
    nans: NanWatch,
  ): WatchedCall | undefined {
    if (!this.variables) return undefined;
    const owner = pass.groups[this.#groups[0]]?.group ?? this;
    const uses = this.#uses.get(owner) ?? [];
    let call = uses.find((use) =>
      isSameGrid(use.grid, grid) &&
      this.#groups.every((index) => isSameGroup(use.groups[index], pass.groups[index]))
    )?.call;
    if (call === undefined) {
      call = bindCall(this.variables, pass, grid, resources);
      if (typeof call !== "string") {
        const { watch, misses } = nans.of(this, call);
        call.watch = watch;
        this.counts.unwatched ??= misses;
      }
      uses.unshift({ grid, groups: [...pass.groups], call });
      this.#uses.set(owner, uses.slice(0, MOST_USES));
    }
    if (typeof call !== "string") return call;
    this.counts.unrecorded ??= call;
  }
}
