import { parseWithinLimits } from "./limits.ts";
import type { Assignment, Call, Expression } from "./syntax/tree.ts";

/**
 * The names at a shader's top level whose values it may read. A variable that is not among them is
 * only stored to, or has its length taken. Taking an address counts as a read.
 */
export function namesRead(code: string): Set<string> {
  const read = new Set<string>();
  // A stack, since a long sum is a deep tree.
  const pending: unknown[] = Array.from(
    parseWithinLimits(code).declarations.values(),
    (it) => it.body,
  );
  const addIndices = (place?: Expression): void => {
    for (; place && place.kind !== "name"; place = "base" in place ? place.base : undefined) {
      if (place.kind === "index") pending.push(place.index);
      else if (place.kind !== "member") pending.push(place);
    }
  };
  while (pending.length > 0) {
    const node = pending.pop() as Assignment | Call | Expression | undefined;
    if (typeof node !== "object" || node === null) continue;
    if (node.kind === "name" && !node.local) read.add(node.name);
    else if (node.kind === "assign" && !node.operator) {
      addIndices(node.target);
      pending.push(node.value);
    } else if (node.kind !== "call" || node.callee.name !== "arrayLength") {
      for (const part of Object.values(node)) pending.push(part);
    }
  }
  return read;
}
