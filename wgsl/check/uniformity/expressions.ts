import type { Call, Declaration, Expression, Local, Module } from "../../read/syntax/tree.ts";
import { chainOf } from "../../read/syntax/walk.ts";
import {
  type Dependence,
  type FunctionSummary,
  type GraphNode,
  joined,
  nodeOn,
  type VariableNodes,
} from "./graph.ts";

/** Among which invocations things must be uniform: barriers need one, subgroup functions the other. */
export type UniformityScope = keyof typeof COLLECTIVES;

export const COLLECTIVES = {
  workgroup: /^((workgroup|storage|texture)Barrier|workgroupUniformLoad)$/,
  subgroup: /^(subgroup(?!Matrix)[A-Z]|quad(Broadcast|Swap))/,
};
const SAME_IN_SUBGROUP = /^subgroup(Add|All|And|Any|Ballot|Broadcast(First)?|Max|Min|Mul|Or|Xor)$/;

/** What an expression names or gives. A reference or a pointer has a `root`, and `node` is its address. */
interface Term {
  node: GraphNode;
  /** A variable of the function, or else what is in shared or private memory. */
  root?: { local: Local } | { contents: GraphNode };
  isWhole?: boolean;
  isPointer?: boolean;
  /** Whether it is a storage texture that may be written as it is read. */
  isMutableTexture?: boolean;
}

/** Adds the expressions of one function to its graph. `flow` is the control flow that leads to each. */
export class ExpressionAnalysis {
  /** The nodes that must be uniform, each because of a barrier or a subgroup function. */
  protected readonly demands: { node: GraphNode; call: Call }[] = [];
  /** Parameters and `let`s. */
  protected readonly values: Map<Local, Term> = new Map();
  protected variables: VariableNodes = new Map();

  constructor(
    readonly module: Module,
    readonly scope: UniformityScope,
    readonly summaryOf: (callee: Declaration) => FunctionSummary | undefined,
  ) {}

  /** The words of a type, through any aliases, such as `ptr`, `function` and `f32`. */
  protected wordsOf(type: Expression | undefined, depth = 0): string[] {
    if (type?.kind !== "name" || depth > 256) return [];
    const declaration = this.module.declarations.get(type.name);
    if (declaration?.kind === "alias") return this.wordsOf(declaration.type, depth + 1);
    return [type, ...type.template].map((it) => it.kind === "name" ? it.name : "");
  }

  protected assign({ node, root, isWhole }: Term, value: GraphNode): void {
    if (!root || !("local" in root)) return;
    const kept = isWhole ? [] : [this.variables.get(root.local)!];
    this.variables.set(root.local, nodeOn(node, value, ...kept));
  }

  protected value(expression: Expression, flow: GraphNode): GraphNode {
    return this.loaded(this.term(expression, flow)).node;
  }

  protected loaded(term: Term): Term {
    return !term.root || term.isPointer ? term : { node: this.#contents(term) };
  }

  #contents({ node, root }: Term): GraphNode {
    if (!root) return node;
    return nodeOn(node, "local" in root ? this.variables.get(root.local) ?? node : root.contents);
  }

  protected term(expression: Expression, flow: GraphNode): Term {
    switch (expression.kind) {
      case "literal":
        return { node: flow };
      case "name": {
        const { local, name, start } = expression;
        const known = local && this.values.get(local);
        if (known) return { ...known, node: nodeOn(flow, known.node) };
        if (local) return { node: flow, root: { local }, isWhole: true };
        const declaration = this.module.declarations.get(name);
        if (declaration?.kind !== "var") return { node: flow };
        const { space, type } = declaration;
        if (space.length > 0) {
          return { node: flow, root: { contents: contentsOf(space, start, name) } };
        }
        return { node: flow, isMutableTexture: this.wordsOf(type)[2] === "read_write" };
      }
      case "unary": {
        const { operator, operand } = expression;
        if (operator !== "&" && operator !== "*") return { node: this.value(operand, flow) };
        return { ...this.term(operand, flow), isPointer: operator === "&" };
      }
      case "member":
      case "index": {
        const { node, root } = this.term(expression.base, flow);
        const index = "index" in expression && this.value(expression.index, flow);
        return { root, node: index ? nodeOn(node, index) : node };
      }
      case "binary": {
        const links = chainOf(expression);
        const node = links.reduce((left, { operator, right }) => {
          const isShort = operator === "&&" || operator === "||";
          if (!isShort) return nodeOn(left, this.value(right, flow));
          // The right side may not run, so a call in it may leave a variable as it was.
          const before = this.variables;
          this.variables = new Map(before);
          const value = this.value(right, left);
          this.variables = joined([before, this.variables]);
          return value;
        }, this.value(links[0].left, flow));
        return { node };
      }
      case "call":
        return this.#call(expression, flow);
    }
  }

  #call(call: Call, flow: GraphNode): Term {
    const args = call.args.map((it) => this.loaded(this.term(it, flow)));
    const callee = this.module.declarations.get(call.callee.name);
    if (!callee) return this.#builtin(call, args, flow);
    const summary = callee.kind === "fn" && this.summaryOf(callee);
    if (!summary) return { node: { dependsOn: [flow, ...args.map(({ node }) => node)] } };

    const given = [flow, ...args.flatMap((it) => [it.node, this.#contents(it)])];
    const nodeOf = ({ inputs, source }: Dependence): GraphNode => ({
      dependsOn: [flow, ...inputs.flatMap((index) => given[index] ?? [])],
      source,
    });
    for (const it of summary.demands) {
      if (it.inputs.length > 0) this.demands.push({ call: it.call, node: nodeOf(it) });
    }
    summary.pointees.forEach((it, index) =>
      it && args[index] && this.assign(args[index], nodeOf(it))
    );
    return { node: nodeOf(summary.result) };
  }

  #builtin(call: Call, args: readonly Term[], flow: GraphNode): Term {
    const { callee: { name }, start } = call;
    const isSubgroups = this.scope === "subgroup";
    if (COLLECTIVES[this.scope].test(name)) {
      const hasUniformArgument = /^(workgroupUniformLoad|subgroupShuffle(Up|Down|Xor))$/.test(name);
      this.demands.push({ call, node: hasUniformArgument ? args.at(-1)?.node ?? flow : flow });
    }
    const varies =
      COLLECTIVES.subgroup.test(name) && !(isSubgroups && SAME_IN_SUBGROUP.test(name)) ||
      name.startsWith("atomic") ||
      name === "textureLoad" && args[0]?.isMutableTexture;
    const source = varies ? { start, text: `the result of ${name}` } : undefined;
    const node = { dependsOn: [flow, ...args.map(({ node }) => node)], source };
    return /^buffer(Array)?View$/.test(name)
      ? { node, root: args[0]?.root, isPointer: true }
      : { node };
  }
}

/** What a variable outside the function holds, which is uniform only if nothing may write it. */
export function contentsOf(
  [space, access]: readonly string[],
  start: number,
  text: string,
): GraphNode {
  const isMutable = space === "workgroup" || space === "private" || access === "read_write";
  const source = isMutable ? { start, text, isShared: space === "workgroup" } : undefined;
  return { dependsOn: [], source };
}
