import type { Shader } from "../../../wgsl/read/dispatch.ts";
import { type ModuleVariable, reflect } from "../../../wgsl/read/reflect.ts";
import type { KernelCounts } from "../recording.ts";
import { bindCall, type BoundCall } from "./bound_call.ts";
import { CallChooser } from "./call_chooser.ts";
import type { GridSource, SplitPass } from "./compute_pass.ts";
import type { CallWatch, NanWatch } from "./nan_watch.ts";
import type { Resources } from "./resources.ts";

/** The ways in which one bind group is used that are remembered. */
const MOST_USES = 256;

interface WatchedCall extends BoundCall {
  watch?: CallWatch;
}

/** What a recorder knows of one kernel. */
export class RecordedKernel {
  readonly counts: KernelCounts = { calls: 0, workgroups: 0, unread: 0 };
  readonly entryPoint: string;
  /** Absent if the shader cannot be read. */
  readonly variables?: readonly ModuleVariable[];
  readonly chooser: CallChooser;
  /** The bytes that the recording has in each of the chooser's slots. */
  readonly slotBytes: number[] = [];
  /** Its calls that were encoded, whether or not they have been submitted. */
  encoded = 0;
  readonly #groups: readonly number[];
  /** Making the watch's bind group would cost more than the program's whole call. */
  readonly #calls = new WeakMap<object, Map<string, WatchedCall | string>>();

  constructor(readonly index: number, { code, entryPoint }: Shader) {
    try {
      ({ name: this.entryPoint, variables: this.variables } = reflect(code).entryPoint(entryPoint));
    } catch (error) {
      this.entryPoint = entryPoint ?? "main";
      this.counts.unrecorded = `its shader cannot be read: ${(error as Error).message}`;
    }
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
    const sets = this.#groups.map((it) => pass.groups[it]);
    let key = "buffer" in grid ? `at ${grid.offset}` : `${grid}`;
    for (const set of sets) key += ` ${set && resources.groups.get(set.group)?.id}+${set?.offsets}`;
    const owner = sets[0]?.group ?? this;
    const known = this.#calls.get(owner) ?? new Map<string, WatchedCall | string>();
    let call = known.get(key);
    const isStale = typeof call === "object" && "buffer" in grid &&
      (call.grid as typeof grid).buffer !== grid.buffer;
    if (call === undefined || isStale) {
      call = bindCall(this.variables, pass, grid, resources);
      if (typeof call !== "string") {
        const { watch, misses } = nans.of(this.index, this.variables, call);
        call.watch = watch;
        this.counts.unwatched ??= misses;
      }
      if (known.size >= MOST_USES) known.clear();
      this.#calls.set(owner, known.set(key, call));
    }
    if (typeof call !== "string") return call;
    this.counts.unrecorded ??= call;
  }
}
