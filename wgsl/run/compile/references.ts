import { fail, type Span } from "../../read/syntax/error.ts";
import type { Index } from "../../read/syntax/tree.ts";
import { conversion, ENCODINGS } from "../../read/values/conversions.ts";
import { isKnown, type Scalar, type Slot } from "../../read/values/operation.ts";
import {
  cellsOf,
  isFloat,
  isInteger,
  isSequence,
  type Leaf,
  leafOf,
  memberOf,
  opaqueType,
  type ScalarName,
  sizeOf,
  swizzleOf,
  type Type,
  vectorType,
} from "../../read/values/types.ts";
import { coerce, numberOf, type Value } from "../../read/values/value.ts";
import { CLEAN, type Code, taintOf, union } from "./code.ts";
import type { Flow } from "./flow.ts";
import type { Site } from "./program.ts";

/** Where a variable lives: in JavaScript variables, the invocation's own memory, or shared memory. */
type Root = readonly Slot[] | "own" | number;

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
  /** In a view of a `buffer`: the length of the array that has no fixed one. */
  length?: Slot;
}

/** A value that may be a pointer. */
export interface ValueOrPointer extends Value {
  pointee?: MemoryReference;
}

export function pointerTo(pointee: MemoryReference): ValueOrPointer {
  return { type: opaqueType("ptr"), scalars: [], pointee };
}

export function pointeeOf(operand: ValueOrPointer | undefined): MemoryReference {
  return operand?.pointee ?? fail("a pointer is needed");
}

/** About what it costs to read or write a scalar of shared memory, and to watch that. */
const ACCESS_STEPS = 16;

const OWN_LOADS: Partial<Record<Leaf, (at: string) => string>> = {
  bool: (at) => `L[${at}]|0`,
  i32: (at) => `L[${at}]|0`,
  u32: (at) => `L[${at}]>>>0`,
  i64: (at) => `B[${at}]`,
  u64: (at) => `BigInt.asUintN(64,B[${at}])`,
  "subgroup-matrix": (at) => `M[${at}]`,
};
const OWN_ARRAYS: Partial<Record<Leaf, string>> = {
  i64: "B",
  u64: "B",
  "subgroup-matrix": "M",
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
      const type = vectorType(leafOf(of.type), picks.length);
      return { ...of, type, vector: of.vector ?? of, picks };
    }
    const { type, offset, first } = memberOf(of.type, name);
    return { ...of, type, offset: of.offset + (typeof of.root === "number" ? offset : first) };
  }

  element(of: MemoryReference, index: Value, expression: Index): MemoryReference {
    const { type: sequence, root } = of;
    if (!isSequence(sequence)) fail(`${sequence.name} cannot be indexed`);
    const { element: type, count } = sequence;
    const stride = typeof root === "number" ? sequence.stride : type.width;
    const vector = sequence.kind === "vector" ? of.vector ?? of : undefined;
    const at = this.position(index);
    if (of.picks) {
      const { code: pick, taint } = this.checked(at, `${count}`, 1, expression);
      const [from, offsets] = [of.base?.code ?? "0", of.picks.map((it) => it * stride)];
      const start = `${from}<0?${from}:${pick}<0?${pick}:${from}+[${offsets}][${pick}]`;
      const base = this.#code.compute(start, union(taint, taintOf(of.base)));
      return { type, root, vector, base, offset: of.offset };
    }
    if (isKnown(at) && at >= 0 && at < (count ?? 0)) {
      return { ...of, type, vector, offset: of.offset + Number(at) * stride };
    }
    const base = this.checked(at, this.length(of), stride, expression, of.base);
    return { ...of, type, vector, base };
  }

  /** An expression for the length of an array. */
  length({ type, root, length }: MemoryReference): string {
    return `${(isSequence(type) && type.count) || (length?.code ?? `${this.view(root)}.length`)}`;
  }

  /** Where it starts. Out of bounds, that is minus the site of the index. */
  start({ base, offset }: MemoryReference): Scalar {
    if (!base) return offset;
    return this.#code.compute(`${base.code}<0?${base.code}:${base.code}+${offset}`, base.taint);
  }

  /** An index as a number. */
  position({ type, scalars }: Value): Scalar {
    if (type.kind !== "scalar" || !isInteger(type.scalar)) fail("an index must be an integer");
    const [code, [index]] = [this.#code, scalars];
    if (type.size === 8) return code.apply(conversion(type.scalar, "f64"), index);
    return taintOf(index) === CLEAN ? index : code.compute(code.text(index), code.mixed([index]));
  }

  /** `base + index × stride`, as `MemoryReference.base` holds it. */
  checked(index: Scalar, length: string, stride: number, expression: Index, base?: Slot): Slot {
    const code = this.#code;
    const site = code.unit.site(expression, { text: code.unit.textOf(expression.base) });
    const [at, from] = [code.text(index), base?.code ?? "0"];
    this.#flow.note("effect");
    code.steps += 2;
    code.requireKnown(taintOf(index));
    const inside = `${base ? `${from}>=0&&` : ""}${at}>=0&&${at}<${length}`;
    const offset = `${base ? `${from}+` : ""}${at}*${stride}`;
    const outside = `R.outside(${site},${at},${length},${from})`;
    return code.compute(`${inside}?${offset}:${outside}`, union(taintOf(index), taintOf(base)));
  }

  /**
   * Reads a value, and tells the checks of a read at `span` if there is one. Out of bounds, the read
   * of a `+=` is reported as its write alone.
   */
  load(from: MemoryReference, span?: Span, isUpdate = false): Value {
    const code = this.#code;
    const { type, root, base } = from;
    const cells = this.#cells(from);
    if (typeof root === "object") return { type, scalars: cells.map(({ offset }) => root[offset]) };
    const isShared = root !== "own";
    if (isShared && code.unit.variables[root].space !== "uniform") this.#flow.note("effect");
    if (isShared && span) this.announce(from, span, { access: "read" });
    if (base) code.emit(`if(${base.code}>=0){`);
    const scalars = cells.map(({ leaf, offset }) => {
      const at = address(base, offset);
      code.steps += isShared && code.unit.variables[root].isWritable ? ACCESS_STEPS : 2;
      if (!isShared) {
        const value = OWN_LOADS[leaf]?.(at) ?? `L[${at}]`;
        return code.set(code.temporary(), value, union(`T[${at}]`, taintOf(base)));
      }
      const view = this.view(root, sizeOf(leaf));
      const { split, join } = ENCODINGS[leaf as ScalarName];
      const words = split.map((_, i) =>
        `${view}.load(${address(base, offset + 4 * i)},${Math.min(sizeOf(leaf), 4)})`
      );
      const taint = union(`${view}.takeTaint()`, taintOf(base));
      return code.set(code.temporary(), code.expression(join, words), taint);
    });
    if (base) {
      code.emit(`}else{_=${isUpdate ? 0 : `R.readOutside(-${base.code})`};`);
      scalars.forEach((slot, i) => code.set(slot, code.text(numberOf(cells[i].leaf, 0)), "_"));
      code.emit("}");
    }
    return { type, scalars };
  }

  /** Writes a value, and tells the checks of a write at `span`. An atomic has none. */
  store(to: MemoryReference, given: Value, span?: Span): void {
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
      this.willWrite(root);
      this.#cells(to).forEach(({ leaf, offset }, i) => {
        const view = this.view(root, sizeOf(leaf));
        const scalar = value.scalars[i];
        const own = isFloat(leaf) ? code.mixed([scalar]) : taintOf(scalar);
        const taint = union(own, taintOf(base), flow.control);
        ENCODINGS[leaf as ScalarName].split.forEach((word, j) => {
          const [at, size] = [address(base, offset + 4 * j), Math.min(sizeOf(leaf), 4)];
          const bits = code.expression(word, [code.text(scalar)]);
          code.emit(`${view}.store(${at},${size},${bits},${taint},${!span});`);
          code.steps += 2 * ACCESS_STEPS;
        });
      });
    }
    if (base) code.emit(`}else R.writeOutside(-${base.code});`);
    if (root !== "own" && span) this.announce(to, span, { access: "write", vector: vector?.type });
  }

  /** Notes that the code under way writes a shared variable. */
  willWrite(variable: number): void {
    this.#code.unit.variables[variable].isWritten = true;
    this.#flow.record({ stores: variable });
  }

  /** Makes the site of an access, and calls its listener for each run of bytes. */
  announce(reference: MemoryReference, span: Span, details: Partial<Site>, taint = CLEAN): number {
    const { root, base } = reference;
    const runs: { start: number; end: number }[] = [];
    for (const { leaf, offset } of this.#cells(reference).sort((a, b) => a.offset - b.offset)) {
      const [last, end] = [runs.at(-1), offset + sizeOf(leaf)];
      if (last && last.end >= offset) last.end = end;
      else runs.push({ start: offset, end });
    }
    const layout = { align: reference.type.align, runs };
    const site = this.#code.unit.site(span, { ...details, layout, variable: root as number });
    const { unit: { instruments, variables }, stretch } = this.#code;
    if (instruments.logs && variables[root as number].space !== "uniform") {
      const start = address(base, runs[0].start);
      const entry = `G.blocks[E+${stretch.accesses.push(site) - 1}]`;
      this.#code.emit(`${entry}=${base ? `${base.code}<0?-1:` : ""}${start};`);
    }
    const taints = `${union(taint, taintOf(base))},${this.#flow.control}`;
    const calls = runs.map(({ start, end }) =>
      `W[${site}](${address(base, start)},${end - start},${taints});`
    );
    const isInside = base ? `&&${base.code}>=0` : "";
    this.#code.emit(`if(W[${site}]!==undefined${isInside}){${calls.join("")}}`);
    return site;
  }

  /** Writes to the invocation's own memory, within bounds. */
  storeOwn(to: MemoryReference, { scalars }: Value, control = CLEAN): void {
    const code = this.#code;
    this.#cells(to).forEach(({ leaf, offset }, i) => {
      const at = address(to.base, offset);
      const taint = union(taintOf(scalars[i]), taintOf(to.base), control);
      code.steps++;
      code.emit(`${OWN_ARRAYS[leaf] ?? "L"}[${at}]=${code.text(scalars[i])};`);
      if (code.unit.instruments.taints) code.emit(`T[${at}]=${taint};`);
    });
  }

  /** Zeroes a variable in the invocation's own memory. */
  clear({ offset, type }: MemoryReference): void {
    const taint = this.#code.unit.instruments.taints ? "T[_]=" : "";
    const matrices = holdsMatrices(type) ? "M[_]=" : "";
    this.#code.steps += type.width;
    this.#code.emit(`for(_=${offset};_<${offset + type.width};_++)L[_]=${matrices}${taint}0;`);
  }

  #cells({ type, root, offset, picks }: MemoryReference): { leaf: Leaf; offset: number }[] {
    return cellsOf(type).map(({ leaf, offset: bytes }, i) => {
      const scalars = picks?.[i] ?? i;
      const inBytes = picks ? scalars * type.size / type.width : bytes;
      return { leaf, offset: offset + (typeof root === "number" ? inBytes : scalars) };
    });
  }

  /** The name of a shared variable, of which `grain` bytes will be accessed alone. */
  view(root: Root, grain = 4): string {
    if (typeof root !== "number") fail("a variable in shared memory is needed");
    const variable = this.#code.unit.variables[root];
    variable.grain = Math.min(variable.grain, grain);
    this.#code.shared.add(root);
    return `m${root}`;
  }
}

function holdsMatrices(type: Type): boolean {
  if (type.kind === "struct") return type.members.some((it) => holdsMatrices(it.type));
  return isSequence(type) ? holdsMatrices(type.element) : "shape" in type;
}

/** A place in the invocation's own memory. */
export function ownReference(type: Type, offset: number): MemoryReference {
  return { type, root: "own", offset };
}

function address(base: Slot | undefined, offset: number): string {
  return !base ? `${offset}` : offset === 0 ? base.code : `${base.code}+${offset}`;
}
