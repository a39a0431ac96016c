// The graph of what depends on what, which the uniformity analysis builds for each function.

import type { Call, Local } from "../../read/syntax/tree.ts";

/** A variable, a parameter or a call whose value may differ between invocations. */
interface VaryingSource {
  /** Its offset in the shader. */
  start: number;
  text: string;
  /** Whether it is a variable in workgroup memory. */
  isShared?: boolean;
}

/** A value, or a point in the control flow. It is uniform if all that it depends on are. */
export interface GraphNode {
  readonly dependsOn: GraphNode[];
  /** Set if it is not uniform, whatever it depends on. */
  readonly source?: VaryingSource;
}

/** What a node comes down to. A function's inputs are its control flow, then each argument and its pointee. */
export interface Dependence {
  inputs: number[];
  source?: VaryingSource;
}

/** A function's graph, cut down to what its callers need. */
export interface FunctionSummary {
  /** The calls in it that must be uniform. */
  demands: (Dependence & { call: Call })[];
  result: Dependence;
  /** For each parameter that points at a variable of the caller, what it holds afterwards. */
  pointees: (Dependence | undefined)[];
}

/** The latest value of each variable. */
export type VariableNodes = Map<Local, GraphNode>;

/** The variables where control cannot arrive, as after a `return`. */
export const UNREACHED: VariableNodes = new Map();

export function nodeOn(...dependsOn: GraphNode[]): GraphNode {
  return { dependsOn };
}

/** The variables where several ways meet. */
export function joined(ways: readonly VariableNodes[]): VariableNodes {
  const [first = UNREACHED, ...rest] = ways.filter((it) => it !== UNREACHED);
  if (rest.length === 0) return first;
  return new Map(Array.from(first, ([local, node]) => {
    const all = [node, ...rest.map((it) => it.get(local) ?? node)];
    return [local, all.every((it) => it === node) ? node : { dependsOn: all }];
  }));
}

/** The inputs that a node depends on, and its nearest source. It skips and adds to `seen`. */
export function dependenceOf(
  start: GraphNode,
  inputs: readonly GraphNode[],
  seen: Set<GraphNode> = new Set(),
): Dependence {
  const reached = new Set(seen.has(start) ? [] : [start]);
  for (const node of reached) {
    seen.add(node);
    for (const next of node.dependsOn) if (!seen.has(next)) reached.add(next);
  }
  return {
    inputs: inputs.flatMap((it, index) => reached.has(it) ? index : []),
    source: reached.values().find(({ source }) => source)?.source,
  };
}
