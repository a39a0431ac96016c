import type { Call } from "../../read/syntax/tree.ts";

/** A variable, a parameter or a call whose value may differ between invocations. */
export interface VaryingSource {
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

/** A node that must be uniform, because of a call of a barrier or a subgroup function. */
export interface UniformityDemand {
  node: GraphNode;
  call: Call;
}

export function nodeOn(...dependsOn: GraphNode[]): GraphNode {
  return { dependsOn };
}

/** All that a node depends on, nearest first. What is in `seen` is left out, and it is added to. */
export function reachedFrom(start: GraphNode, seen: Set<GraphNode> = new Set()): GraphNode[] {
  const reached = seen.has(start) ? [] : [start];
  seen.add(start);
  for (const node of reached) {
    for (const next of node.dependsOn) {
      if (!seen.has(next)) reached.push(next);
      seen.add(next);
    }
  }
  return reached;
}
