// The built-in functions that touch memory, or other invocations.

import { fail } from "../../read/syntax/error.ts";
import type { Call } from "../../read/syntax/tree.ts";
import { record } from "../../read/values/builtins.ts";
import { binary } from "../../read/values/operators.ts";
import { operationOn } from "../../read/values/scalars.ts";
import { leafOf, opaqueType, scalarType, type Type, vectorType } from "../../read/values/types.ts";
import { cast, coerce, concretize, scalarValue, type Value } from "../../read/values/value.ts";
import { CLEAN, type Code } from "./code.ts";
import type { Flow } from "./flow.ts";
import { EXCHANGE_SLOT, LANE_SLOT, type Site } from "./program.ts";
import { type MemoryReference, ownReference, type References } from "./references.ts";

/** A value that may be a pointer. */
export interface ValueOrPointer extends Value {
  pointee?: MemoryReference;
}

/** What writes one function. */
export interface Writers {
  code: Code;
  flow: Flow;
  references: References;
}

/** The result of a function that returns nothing. */
export const NOTHING: Value = { type: opaqueType("nothing"), scalars: [] };

const BARRIERS: Readonly<Record<string, Site["orders"]>> = {
  workgroupBarrier: "workgroup",
  storageBarrier: "storage",
  textureBarrier: "handle",
};
const UPDATES: Readonly<Record<string, string>> = {
  Add: "+",
  Sub: "-",
  Max: "max",
  Min: "min",
  And: "&",
  Or: "|",
  Xor: "^",
};
const ATOMIC = /^atomic(Load|Store|Add|Sub|Max|Min|And|Or|Xor|Exchange|CompareExchangeWeak)$/;
const WITH_LANE = /^(subgroup(Broadcast|Shuffle(Xor|Up|Down)?)|quadBroadcast)$/;
const WITHOUT_LANE =
  /^(subgroup((In|Ex)clusive)?(Add|Mul)|subgroup(And|Or|Xor|Min|Max|All|Any|Ballot|Elect|BroadcastFirst)|quadSwap(X|Y|Diagonal))$/;

export function pointeeOf(operand: ValueOrPointer | undefined): MemoryReference {
  return operand?.pointee ?? fail("a pointer is needed");
}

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
  if (Object.hasOwn(BARRIERS, name)) {
    barrier(BARRIERS[name]);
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
  if (ATOMIC.test(name)) return atomic(writers, call, evaluate());
  if (WITH_LANE.test(name) || WITHOUT_LANE.test(name)) return exchange(writers, call, evaluate());
  return undefined;
}

function atomic(
  { code, flow, references }: Writers,
  call: Call,
  [pointer, ...rest]: ValueOrPointer[],
): Value {
  const action = call.callee.name.slice("atomic".length);
  const pointee = pointeeOf(pointer);
  const { type, root } = pointee;
  if (typeof root !== "number" || type.kind !== "scalar") fail("an atomic variable is needed");
  const count = action === "Load" ? 0 : action === "CompareExchangeWeak" ? 2 : 1;
  if (rest.length !== count) fail(`${call.callee.name} takes ${count + 1} arguments`);
  const [first, second] = rest.map((it) => coerce(it, type));
  if (action === "Store") {
    references.store(pointee, first, call, { isAtomic: true });
    return NOTHING;
  }
  const isStorage = code.unit.variables[root].space === "storage";
  flow.note("atomic", ...isStorage ? ["storage atomic" as const] : []);
  if (action === "Load") {
    if (isStorage) flow.note("storage atomic load");
    return references.load(pointee, call, { isAtomic: true });
  }
  const old = references.load(pointee, call, { isAtomic: true, isUpdate: true });
  const [before] = old.scalars;
  const store = (scalar: typeof before): void =>
    references.store(pointee, { type, scalars: [scalar] }, call, { isAtomic: true });
  if (second) {
    code.unit.exchangesAtomics = true;
    const exchanged = binary(code, "==", old, first);
    store(code.choose(exchanged.scalars[0], second.scalars[0], before));
    return record("__atomic_compare_exchange_result", { old_value: old, exchanged });
  }
  const [operand] = first.scalars;
  store(
    action === "Exchange"
      ? operand
      : code.apply(operationOn(type.scalar, UPDATES[action]), before, operand),
  );
  return old;
}

function exchange({ code, flow, references }: Writers, call: Call, args: ValueOrPointer[]): Value {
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
