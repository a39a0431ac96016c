import { fail, type Span } from "../../read/syntax/error.ts";
import type { Index } from "../../read/syntax/tree.ts";
import { conversion, ENCODINGS } from "../../read/values/conversions.ts";
import { isKnown, type Scalar, type Slot } from "../../read/values/operation.ts";
import {
  cellsOf,
  isInteger,
  isSequence,
  type Leaf,
  leafOf,
  memberOf,
  type ScalarName,
  swizzleOf,
  type Type,
  vectorType,
} from "../../read/values/types.ts";
import { coerce, numberOf, type Value } from "../../read/values/value.ts";
import { CLEAN, type Code, taintOf, union } from "./code.ts";
import type { Flow } from "./flow.ts";
import { UNKNOWN } from "./program.ts";

/** Where a variable lives: in JavaScript variables, the invocation's own memory, or shared memory. */
export type Root = readonly Slot[] | "own" | number;

/** A variable, or a part of one. Offsets count bytes in shared memory, and scalars elsewhere. */
export interface MemoryReference {
  type: Type;
  root: Root;
  /** The part of the offset that is computed. Out of bounds it is minus the site of the index. */
  base?: Slot;
  offset: number;
  /** The vector that this is a part of. */
  vector?: MemoryReference;
  /** The components that a swizzle picks from `vector`. */
  picks?: readonly number[];
}

/** How memory is accessed. Out of bounds, the read of a `+=` is reported as its write alone. */
export interface Manner {
  isAtomic?: boolean;
  isUpdate?: boolean;
}

const OWN_LOADS: Partial<Record<Leaf, (at: string) => string>> = {
  bool: (at) => `L[${at}]|0`,
  i32: (at) => `L[${at}]|0`,
  u32: (at) => `L[${at}]>>>0`,
  i64: (at) => `B[${at}]`,
  u64: (at) => `BigInt.asUintN(64,B[${at}])`,
};

/** Writes the code that finds, reads and writes variables. */
export class References {
  readonly #code: Code;
  readonly #flow: Flow;

  constructor(code: Code, flow: Flow) {
    this.#code = code;
    this.#flow = flow;
  }

  member(of: MemoryReference, name: string): MemoryReference {
    if (of.type.kind === "vector") {
      const picks = swizzleOf(of.type, name).map((pick) => of.picks?.[pick] ?? pick);
      return {
        ...of,
        type: vectorType(leafOf(of.type), picks.length),
        vector: of.vector ?? of,
        picks,
      };
    }
    const { type, offset, first } = memberOf(of.type, name);
    return { ...of, type, offset: of.offset + (typeof of.root === "number" ? offset : first) };
  }

  element(of: MemoryReference, index: Value, expression: Index): MemoryReference {
    const { type: sequence, root } = of;
    if (!isSequence(sequence)) fail(`${sequence.name} cannot be indexed`);
    const { element: type, count } = sequence;
    const stride = typeof root === "number" ? sequence.stride : type.width;
    const vector = sequence.kind === "vector" ? of : undefined;
    const at = this.position(index);
    if (isKnown(at) && at >= 0 && at < (count ?? 0)) {
      return { ...of, type, vector, offset: of.offset + Number(at) * stride };
    }
    const length = count === undefined ? this.length(of) : `${count}`;
    return { ...of, type, vector, base: this.checked(at, length, stride, expression, of.base) };
  }

  /** An expression for the length of an array that has no fixed one. */
  length({ root }: MemoryReference): string {
    return `${this.#view(root)}.length`;
  }

  /** An index as a number. */
  position({ type, scalars }: Value): Scalar {
    if (type.kind !== "scalar" || !isInteger(type.scalar)) fail("an index must be an integer");
    return type.size === 4
      ? scalars[0]
      : this.#code.apply(conversion(type.scalar, "f64"), scalars[0]);
  }

  /** `base + index × stride`, as `MemoryReference.base` holds it. */
  checked(index: Scalar, length: string, stride: number, expression: Index, base?: Slot): Slot {
    const code = this.#code;
    const site = code.unit.site(expression, { text: code.unit.textOf(expression.base) });
    const [at, from] = [code.text(index), base?.code ?? "0"];
    this.#flow.note("effect");
    if (taintOf(index) !== CLEAN) code.emit(`if(${taintOf(index)}&${UNKNOWN})R.abandon();`);
    const inside = `${base ? `${from}>=0&&` : ""}${at}>=0&&${at}<${length}`;
    return code.compute(
      `${inside}?${
        base ? `${from}+` : ""
      }${at}*${stride}:R.outside(${site},${at},${length},${from})`,
      union(taintOf(index), taintOf(base)),
    );
  }

  load(from: MemoryReference, span: Span, manner: Manner = {}): Value {
    const code = this.#code;
    const { type, root, base } = from;
    const cells = this.#cells(from);
    if (typeof root === "object") return { type, scalars: cells.map(({ offset }) => root[offset]) };
    const site = typeof root === "number" ? this.#site(span, "read", manner) : 0;
    if (typeof root === "number" && code.unit.variables[root].space !== "uniform") {
      this.#flow.note("effect");
    }
    if (base) code.emit(`if(${base.code}>=0){`);
    const scalars = cells.map(({ leaf, offset }) => {
      const at = address(base, offset);
      if (root === "own") {
        const value = OWN_LOADS[leaf]?.(at) ?? `L[${at}]`;
        return code.set(code.temporary(), value, union(`T[${at}]`, taintOf(base)));
      }
      const view = this.#view(root);
      const { split, join } = ENCODINGS[leaf as ScalarName];
      const load = leaf === "f16" ? "loadHalf" : "load";
      const words = split.map((_, i) =>
        `${view}.${load}(${address(base, offset + 4 * i)},${site})`
      );
      const taint = union(`${view}.takeTaint()`, taintOf(base));
      return code.set(code.temporary(), code.expression(join, words), taint);
    });
    if (base) {
      code.emit(`}else{_=${manner.isUpdate ? 0 : `R.readOutside(-${base.code})`};`);
      scalars.forEach((slot, i) => code.set(slot, code.text(numberOf(cells[i].leaf, 0)), "_"));
      code.emit("}");
    }
    return { type, scalars };
  }

  /** Writes a value that the shader assigns. */
  store(to: MemoryReference, given: Value, span: Span, manner: Manner = {}): void {
    const [code, flow] = [this.#code, this.#flow];
    const { root, base, vector } = to;
    const value = coerce(given, to.type);
    if (typeof root === "object") {
      // In `v = v.yx` the first assignment must not spoil the second.
      const sources = value.scalars.map((it, _, { length }) =>
        length === 1 || isKnown(it) ? it : code.copy(code.temporary(), it)
      );
      this.#cells(to).forEach(({ offset }, i) => {
        flow.record({ assigns: code.copy(root[offset], sources[i], flow.control) });
      });
      return;
    }
    flow.note("effect", "change");
    if (base) code.emit(`if(${base.code}>=0){`);
    if (root === "own") this.storeOwn(to, value, flow.control);
    else {
      const view = this.#view(root);
      const site = this.#site(span, vector ? "component write" : "write", manner);
      code.unit.variables[root].isWritten = true;
      flow.record({ stores: root });
      if (vector) code.emit("_=R.changes;");
      this.#cells(to).forEach(({ leaf, offset }, i) => {
        const taint = union(taintOf(value.scalars[i]), taintOf(base), flow.control);
        ENCODINGS[leaf as ScalarName].split.forEach((word, j) => {
          const bits = code.expression(word, [code.text(value.scalars[i])]);
          const store = leaf === "f16" ? "storeHalf" : "store";
          code.emit(`${view}.${store}(${address(base, offset + 4 * j)},${bits},${taint},${site});`);
        });
      });
      if (vector) {
        const start = address(vector.base, vector.offset);
        code.emit(`${view}.claim(${start},${vector.type.size},_===R.changes,${site});`);
      }
    }
    if (base) code.emit(`}else R.writeOutside(-${base.code});`);
  }

  /** Writes to the invocation's own memory, within bounds. */
  storeOwn(to: MemoryReference, { scalars }: Value, control = CLEAN): void {
    const code = this.#code;
    this.#cells(to).forEach(({ leaf, offset }, i) => {
      const at = address(to.base, offset);
      const taint = union(taintOf(scalars[i]), taintOf(to.base), control);
      code.emit(`${leaf === "i64" || leaf === "u64" ? "B" : "L"}[${at}]=${code.text(scalars[i])};`);
      if (code.unit.instruments.taints) code.emit(`T[${at}]=${taint};`);
    });
  }

  /** Zeroes a variable in the invocation's own memory. */
  clear({ offset, type: { width } }: MemoryReference): void {
    const taint = this.#code.unit.instruments.taints ? "T[_]=" : "";
    this.#code.emit(`for(_=${offset};_<${offset + width};_++)L[_]=${taint}0;`);
  }

  #cells({ type, root, offset, picks }: MemoryReference): { leaf: Leaf; offset: number }[] {
    return cellsOf(type).map(({ leaf, offset: bytes }, i) => {
      const scalars = picks?.[i] ?? i;
      const inBytes = picks ? scalars * type.size / type.width : bytes;
      return { leaf, offset: offset + (typeof root === "number" ? inBytes : scalars) };
    });
  }

  /** An atomic access has its site negated. */
  #site(span: Span, access: "read" | "write" | "component write", manner: Manner): number {
    return this.#code.unit.site(span, { access }) * (manner.isAtomic ? -1 : 1);
  }

  #view(root: Root): string {
    if (typeof root !== "number") fail("only a buffer can hold an array of no fixed length");
    this.#code.shared.add(root);
    return `m${root}`;
  }
}

/** A place in the invocation's own memory. */
export function ownReference(type: Type, offset: number): MemoryReference {
  return { type, root: "own", offset };
}

function address(base: Slot | undefined, offset: number): string {
  return !base ? `${offset}` : offset === 0 ? base.code : `${base.code}+${offset}`;
}
