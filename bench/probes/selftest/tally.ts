import type {
  CheckLayout,
  FieldValue,
  LaneFields,
} from "../../../kernels/probes/checks/records.ts";
import { F32, ulp } from "../../../references/probes/floats.ts";
import { admits, type Want } from "../../../references/probes/want.ts";
import { leafOf } from "../../../wgsl/read/values/types.ts";
import type { Result } from "../../results/results.ts";
import type { CheckBatch, Expected } from "./check_spec.ts";

const MOST_FAULTS_SHOWN = 4;

/** Operands and results that hold bit patterns are shown in hexadecimal. */
function show(value: FieldValue | readonly FieldValue[], asBits = false): string {
  if (typeof value === "object") return `[${value.map((it) => show(it, asBits)).join(", ")}]`;
  if (asBits && value > 255) return `0x${value.toString(16)}`;
  return Object.is(value, -0) ? "-0" : String(value);
}

function showWant(want: Want, asBits: boolean): string {
  if (typeof want !== "object") return show(want, asBits);
  if ("text" in want) return want.text;
  return want.low === want.high ? show(want.low) : `${show(want.low)} to ${show(want.high)}`;
}

/** Judges batches, and keeps a count and the first example of each result that is wrong. */
export class CheckTally {
  /** The lanes judged so far. */
  lanes = 0;
  /** The worst errors, where the answers say what is exact. */
  error?: Result["error"];
  /** The operands that gave the worst error in ULP. */
  worstOperands?: LaneFields;
  readonly #faults = new Map<string, { count: number; example: string }>();
  readonly #unsigned: ReadonlySet<string>;
  readonly #kinds?: readonly string[];

  /** `kinds` names the entries of lists and cells. */
  constructor({ operands, results, cell }: CheckLayout, kinds?: readonly string[]) {
    const unsigned = [operands, results, cell].flatMap((struct) => struct?.members ?? [])
      .filter(({ type }) => leafOf(type)[0] === "u");
    this.#unsigned = new Set(unsigned.map(({ name }) => name));
    this.#kinds = kinds;
  }

  /** What was wrong, if anything. */
  get reason(): string | undefined {
    const faults = [...this.#faults]
      .map(([name, { count, example }]) => `${name}: ${example} (${count} wrong in all)`);
    const others = [...this.#faults.keys()].slice(MOST_FAULTS_SHOWN);
    if (others.length > 0) faults.splice(MOST_FAULTS_SHOWN, Infinity, `also ${others.join(", ")}`);
    return faults.join("; ") || undefined;
  }

  /** Judges every result of every lane, and every cell. */
  add(batch: CheckBatch, expected: Expected): void {
    const { operands, firstLane } = batch;
    const iteration = `of iteration ${batch.iteration + 1}`;
    batch.results.forEach((results, lane) => {
      const wants = expected.lane(lane);
      const worstBefore = this.error?.maxUlp;
      const where = (): string => {
        const given = Object.entries(operands[lane])
          .map(([name, value]) => `${name} = ${show(value, this.#unsigned.has(name))}`);
        return `${given.join(", ")} in lane ${firstLane + lane} ${iteration}`;
      };
      for (const name in results) {
        const got = results[name];
        const want = wants[name];
        if (typeof got !== "object") this.#judge(name, undefined, got, want as Want, where);
        else {
          for (let i = 0; i < got.length; i++) {
            this.#judge(name, i, got[i], Array.isArray(want) ? want[i] : want, where);
          }
        }
      }
      if (this.error?.maxUlp !== worstBefore) this.worstOperands = operands[lane];
    });
    batch.cells.forEach((got, index) =>
      this.#judge("cells", index, got, expected.cells![index], () => `the batch ${iteration}`)
    );
    this.lanes += operands.length;
  }

  #judge(
    name: string,
    index: number | undefined,
    got: FieldValue,
    want: Want,
    where: () => string,
  ): void {
    if (typeof want === "object" && "exact" in want && want.exact !== undefined) {
      this.#measure(Number(got), want.exact);
    }
    if (admits(want, got)) return;
    const kind = index === undefined ? undefined : this.#kinds?.[index % this.#kinds.length];
    const key = kind ? `${name} (${kind})` : name;
    const fault = this.#faults.get(key);
    if (fault) return void fault.count++;
    const asBits = this.#unsigned.has(name);
    const entry = index === undefined ? "" : ` at index ${index}`;
    const [found, wanted] = [show(got, asBits), showWant(want, asBits)];
    const example = `with ${where()}, got ${found}${entry}, wanted ${wanted}`;
    this.#faults.set(key, { count: 1, example });
  }

  #measure(got: number, exact: number): void {
    const error = Math.abs(got - exact);
    if (!Number.isFinite(error)) return;
    this.error ??= { maxAbs: 0, maxUlp: 0 };
    this.error.maxAbs = Math.max(this.error.maxAbs, error);
    // Any error at an answer of 0 is boundless in ULP.
    if (exact !== 0) this.error.maxUlp = Math.max(this.error.maxUlp, error / ulp(F32, exact));
  }
}
