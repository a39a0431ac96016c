// The built-in functions that touch memory, or other invocations.

import { fail } from "../../read/syntax/error.ts";
import type { Call, Expression } from "../../read/syntax/tree.ts";
import { record } from "../../read/values/builtins.ts";
import type { Scalar } from "../../read/values/operation.ts";
import { binary } from "../../read/values/operators.ts";
import { operationOn } from "../../read/values/scalars.ts";
import {
  leafOf,
  opaqueType,
  scalarType,
  trailingArray,
  type Type,
  vectorType,
} from "../../read/values/types.ts";
import { cast, coerce, concretize, scalarValue, type Value } from "../../read/values/value.ts";
import { CLEAN, type Code, taintOf, union } from "./code.ts";
import type { Flow } from "./flow.ts";
import {
  ATOMIC_ORDER,
  BARRIERS,
  COMBINERS,
  EXCHANGE_SLOT,
  LANE_SLOT,
  type Site,
} from "./program.ts";
import {
  type MemoryReference,
  ownReference,
  pointeeOf,
  pointerTo,
  type References,
  type ValueOrPointer,
} from "./references.ts";

/** What writes one function. */
export interface Writers {
  code: Code;
  flow: Flow;
  references: References;
  type(expression: Expression | undefined): Type;
}

/** The result of a function that returns nothing. */
export const NOTHING: Value = { type: opaqueType("nothing"), scalars: [] };

const ATOMIC =
  /^atomic(Load|Store(Max|Min)?|Add|Sub|Max|Min|And|Or|Xor|Exchange|CompareExchangeWeak)$/;
const WITH_LANE = /^(subgroup(Broadcast|Shuffle(Xor|Up|Down)?)|quadBroadcast)$/;
const WITHOUT_LANE =
  /^(subgroup((In|Ex)clusive)?(Add|Mul)|subgroup(And|Or|Xor|Min|Max|All|Any|Ballot|Elect|BroadcastFirst)|quadSwap(X|Y|Diagonal))$/;

/** Writes a call of such a function, or returns nothing if `call` is of another. */
export function callWithMemory(
  writers: Writers,
  call: Call,
  evaluate: () => ValueOrPointer[],
): Value | undefined {
  const { code, flow, references } = writers;
  const { name } = call.callee;
  const barrier = (orders: Site["orders"]): void =>
    flow.meet(code.unit.site(call, { text: name, orders }));
  const [ordered] = Object.entries(BARRIERS).find(([, it]) => it === name) ?? [];
  if (ordered) {
    barrier(ordered as Site["orders"]);
    return NOTHING;
  }
  if (name === "workgroupUniformLoad") {
    const pointee = pointeeOf(evaluate()[0]);
    barrier("workgroup");
    const value = references.load(pointee, call);
    barrier("workgroup");
    return value;
  }
  if (name === "arrayLength") {
    return scalarValue("u32", code.compute(references.length(pointeeOf(evaluate()[0])), CLEAN));
  }
  if (name === "bufferLength") {
    return scalarValue("u32", code.compute(bytesIn(writers, pointeeOf(evaluate()[0])), CLEAN));
  }
  if (/^buffer(Array)?View$/.test(name)) return bufferView(writers, call, evaluate());
  if (ATOMIC.test(name)) return atomic(writers, call, evaluate());
  if (WITH_LANE.test(name) || WITHOUT_LANE.test(name)) return exchange(writers, call, evaluate());
  return undefined;
}

function bytesIn({ references }: Writers, { type, root }: MemoryReference): string {
  return type.name === "buffer" ? `${references.view(root)}.size` : `${type.size}`;
}

function bufferView(
  writers: Writers,
  call: Call,
  [pointer, ...rest]: ValueOrPointer[],
): Value {
  const { code, flow, references } = writers;
  const [buffer, type] = [pointeeOf(pointer), writers.type(call.callee.template[0])];
  const numbers = rest.map((it) => references.position(it));
  const [offset = fail("a view needs an offset"), stated] = numbers.map((it) => code.text(it));
  const [bytes, taint] = [bytesIn(writers, buffer), union(...numbers.map(taintOf))];
  const array = trailingArray(type);
  const least = array ? array.offset + array.stride : type.size;
  const text = code.unit.variables[buffer.root as number]?.name;
  const site = code.unit.site(call, { text, unit: "byte" });
  flow.note("effect");
  code.requireKnown(taint);
  const start = code.compute(`${offset}-(${offset}&${type.align - 1})`, CLEAN).code;
  const size = code.compute(stated ?? `${bytes}-${start}`, CLEAN).code;
  const last = `${start}<0?${start}:${start}+Math.max(${size},${least})-1`;
  const base = code.compute(
    `${start}>=0&&${size}>=${least}&&${start}+${size}<=${bytes}?${start}:` +
      `R.outside(${site},${last},${stated ? `Math.min(${bytes},${start}+${size})` : bytes},0)`,
    taint,
  );
  const length = array &&
    code.compute(`Math.max(Math.floor((${size}-${array.offset})/${array.stride}),1)`, taint);
  return pointerTo({ type, root: buffer.root, base, offset: 0, length });
}

function atomic(
  { code, flow, references }: Writers,
  call: Call,
  [pointer, ...rest]: ValueOrPointer[],
): Value {
  const { name: text } = call.callee;
  const action = text.slice("atomic".length);
  const pointee = pointeeOf(pointer);
  const { type, root } = pointee;
  const isPair = action === "StoreMax" || action === "StoreMin";
  if (typeof root !== "number" || (isPair ? type.name !== "vec2<u32>" : type.kind !== "scalar")) {
    fail("an atomic variable is needed");
  }
  const count = action === "Load" ? 0 : action === "CompareExchangeWeak" ? 2 : 1;
  if (rest.length !== count) fail(`${text} takes ${count + 1} arguments`);
  const [first, second] = rest.map((it) => coerce(it, type));
  const taint = union(...rest.flatMap(({ scalars }) => scalars.map(taintOf)));
  const store = (...scalars: Scalar[]): void => references.store(pointee, { type, scalars });
  if (action === "Store") {
    store(...first.scalars);
    references.announce(pointee, call, { text, access: "atomic store" }, taint);
    return NOTHING;
  }
  const isStorage = code.unit.variables[root].space === "storage";
  flow.note("atomic", ...isStorage ? ["storage atomic" as const] : []);
  const [operand] = first?.scalars ?? [];
  // Adding 0 is a common way to load.
  if (action === "Load" || operand === 0 && /^(Add|Sub|Or|Xor)$/.test(action)) {
    flow.record({ loads: references.announce(pointee, call, { text, access: "atomic load" }) });
    return references.load(pointee);
  }
  references.announce(pointee, call, { text, access: "update" }, taint);
  const old = references.load(pointee, undefined, true);
  if (isPair) {
    const [low, high] = action === "StoreMax" ? [old, first] : [first, old];
    const [isLess, isEqual] = ["<", "=="].map((it) => binary(code, it, low, high).scalars);
    const isBetter = code.choose(isEqual[1], isLess[0], isLess[1]);
    store(...old.scalars.map((it, i) => code.choose(isBetter, first.scalars[i], it)));
    return NOTHING;
  }
  const [before] = old.scalars;
  const result = { type, scalars: [code.tainted(before, `${ATOMIC_ORDER}`)] };
  if (second) {
    flow.note("compare-and-swap");
    const exchanged = binary(code, "==", result, first);
    store(code.choose(exchanged.scalars[0], second.scalars[0], before));
    return record("__atomic_compare_exchange_result", { old_value: result, exchanged });
  }
  store(
    action === "Exchange"
      ? code.tainted(operand, `${ATOMIC_ORDER}`)
      : code.apply(operationOn(leafOf(type), COMBINERS[action]), before, operand),
  );
  return result;
}

function exchange(
  { code, flow, references }: Writers,
  call: Call,
  args: ValueOrPointer[],
): Value {
  const { name } = call.callee;
  const [given = scalarValue("bool", 1), lane] = args;
  if (WITH_LANE.test(name) !== (lane !== undefined)) fail(`${name} has the wrong arguments`);
  const data = concretize(given);
  if (data.type.kind !== "scalar" && data.type.kind !== "vector") fail(`${name} takes numbers`);
  references.storeOwn(ownReference(data.type, EXCHANGE_SLOT), data);
  if (lane) {
    references.storeOwn(ownReference(scalarType("u32"), LANE_SLOT), cast(code, lane, "u32"));
  }
  const exchange = { leaf: leafOf(data.type), width: data.type.width };
  flow.meet(code.unit.site(call, { text: name, exchange }));
  const type: Type = name === "subgroupBallot" ? vectorType("u32", 4) : data.type;
  return references.load(ownReference(type, EXCHANGE_SLOT), call);
}
