import type { CallEntry, RecordingSink } from "../recording.ts";
import { type BoundCall, isRange, type UsedVariable } from "./bound_call.ts";
import { CallCopy } from "./call_copy.ts";
import { callerOf } from "./caller.ts";
import type { SplitPass } from "./compute_pass.ts";
import type { RawDevice } from "./raw_device.ts";
import type { RecordedKernel } from "./recorded_kernel.ts";
import type { BoundRange, Resources } from "./resources.ts";

/** The most that is copied: of one call, on the GPU at once, and for a device's whole recording. */
const MOST_BYTES = { call: 2 ** 30, pending: 2 ** 31, kept: 2 ** 32 };

const POSTPONED = "the copies on the GPU had reached 2 GiB, and the call was not made again";

/** A call that is being copied. */
export interface ChosenCall extends Pick<CallEntry, "call" | "caller"> {
  kernel: RecordedKernel;
  copy: CallCopy;
  immediates?: Uint8Array;
  /** Those that it seemed to have. */
  traits: number[];
  /** The host's writes to uniforms before it was encoded. */
  writes: number;
}

/** Copies the calls that each kernel's chooser wants, within one device's limits on memory. */
export class CallCopier {
  readonly #bytes = { pending: 0, kept: 0 };

  constructor(
    readonly raw: RawDevice,
    readonly resources: Resources,
    readonly sink: RecordingSink,
  ) {}

  /** What the host last wrote to a uniform. */
  readonly #mirrored = ({ resource }: UsedVariable): Uint8Array | undefined => {
    const { buffer, offset } = resource as BoundRange;
    return this.resources.mirrors.get(buffer)?.bytes.subarray(offset);
  };

  /** Arranges for a call to be copied, if it may be one of those that are checked. */
  choose(
    kernel: RecordedKernel,
    bound: BoundCall,
    { immediates }: SplitPass,
    method: object,
  ): ChosenCall | undefined {
    const { chooser, counts, encoded: call } = kernel;
    const traits = chooser.traitsOf(bound, this.#mirrored, immediates);
    if (!chooser.wants(traits, call)) return undefined;
    let copy: CallCopy;
    try {
      copy = new CallCopy(this.raw, bound);
      if (copy.bytes > MOST_BYTES.call) throw new Error("a call's inputs and outputs pass 1 GiB");
    } catch (error) {
      chooser.copy(traits, 0);
      return void (counts.unrecorded = (error as Error).message);
    }
    if (this.#bytes.pending + copy.bytes > MOST_BYTES.pending) {
      return void (counts.unrecorded ??= POSTPONED);
    }
    if (counts.unrecorded === POSTPONED) delete counts.unrecorded;
    this.#bytes.pending += copy.bytes;
    chooser.copy(traits, copy.bytes);
    // Calls like it are now declined, so the kernel must not pass if this one is never submitted.
    counts.unread++;
    const { writes } = this.resources;
    return { kernel, copy, immediates, traits, writes, call, caller: callerOf(method) };
  }

  /** Reads a submitted call's copies, and saves them in a slot if they prove to be wanted. */
  async keep(
    { kernel, copy, immediates, traits, writes, call, caller }: ChosenCall,
  ): Promise<void> {
    const { chooser, counts, slotBytes } = kernel;
    // Even if this write changed nothing, a later call's may.
    chooser.isUnforeseeable ||= copy.call.variables.filter(isRange).some(({ variable, resource }) =>
      variable.space === "uniform" && this.resources.isWrittenSince(writes, resource)
    );
    try {
      const { grid, bindings, ...data } = await copy.read();
      const uniformOf = ({ variable }: UsedVariable): Uint8Array =>
        bindings[variable.name] as Uint8Array;
      const found = chooser.traitsOf({ ...copy.call, grid }, uniformOf, immediates);
      const slot = chooser.slotFor(found, traits, copy.bytes);
      if (slot === undefined) return;
      const kept = this.#bytes.kept + copy.bytes - (slotBytes[slot] ?? 0);
      if (kept > MOST_BYTES.kept) throw new Error("the recording has reached 4 GiB");
      [this.#bytes.kept, slotBytes[slot]] = [kept, copy.bytes];
      const immediate = kernel.variables!.find(({ space }) => space === "immediate");
      const own = immediate && { [immediate.name]: immediates ?? new Uint8Array() };
      const entry = { call, caller, ...data, grid, bindings: { ...bindings, ...own } };
      this.sink.set(`${kernel.key}.${slot}`, { kind: "call", ...entry });
    } catch (error) {
      counts.unrecorded = (error as Error).message;
    } finally {
      counts.unread--;
      this.#bytes.pending -= copy.bytes;
    }
  }
}
