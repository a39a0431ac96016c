// WGSL's uniformity analysis, as its specification gives it. Each function becomes a graph of what
// depends on what. The graph is then cut down to the edges between the function's inputs and its
// results and demands, and each call copies those into its caller's graph.

import { builtinOf } from "../../read/reflect.ts";
import type {
  Declaration,
  Expression,
  Field,
  Loop,
  Module,
  Statement,
} from "../../read/syntax/tree.ts";
import { blocksOf } from "../../read/syntax/walk.ts";
import {
  COLLECTIVES,
  contentsOf,
  ExpressionAnalysis,
  type UniformityScope,
} from "./expressions.ts";
import {
  dependenceOf,
  type FunctionSummary,
  type GraphNode,
  joined,
  nodeOn,
  UNREACHED,
  type VariableNodes,
} from "./graph.ts";

const UNIFORM_INPUT = /^(workgroup_(id|index)|num_workgroups|subgroup_size|num_subgroups)$/;

/** Each method for statements takes the control flow at their start, and gives that at their end. */
class FunctionAnalysis extends ExpressionAnalysis {
  readonly #inputs: GraphNode[] = [nodeOn()];
  readonly #result = nodeOn();
  /** Those that have not yet arrived, each with the variables that it takes along. */
  readonly #jumps: { kind: Statement["kind"]; variables: VariableNodes }[] = [];

  summary({ attributes, fields, body }: Declaration): FunctionSummary {
    const isEntry = ["compute", "vertex", "fragment"].some((it) => attributes.has(it));
    for (const field of fields) this.#declareParameter(field, isEntry);
    const inputs = this.#inputs;
    this.#block(body, inputs[0]);
    const atEnd = joined([this.variables, ...this.#arrive("return", 0)]);
    // Each cause is blamed once, on the first call that it spoils.
    const seen = new Set<GraphNode>();
    const demands = this.demands
      .map(({ node, call }) => ({ call, ...dependenceOf(node, inputs, seen) }));
    const pointees = fields.map(({ local }) => atEnd.get(local))
      .map((it) => it && dependenceOf(it, inputs));
    return { demands, pointees, result: dependenceOf(this.#result, inputs) };
  }

  #declareParameter(field: Field, isEntry: boolean): void {
    const { local, start } = field;
    const [node, contents] = [nodeOn(), nodeOn()];
    this.#inputs.push(node, contents);
    const [family, space, ...rest] = this.wordsOf(field.type);
    if (isEntry) {
      const source = this.#isUniformInput(field) ? undefined : { start, text: local.name };
      this.values.set(local, { node: { dependsOn: [], source } });
    } else if (family !== "ptr") {
      this.values.set(local, { node, isMutableTexture: rest[0] === "read_write" });
    } else if (space === "function") {
      this.variables.set(local, contents);
      this.values.set(local, { node, root: { local }, isWhole: true, isPointer: true });
    } else {
      const root = { contents: contentsOf([space, rest[1]], start, `*${local.name}`) };
      this.values.set(local, { node, root, isPointer: true });
    }
  }

  /** Whether an entry point's parameter is uniform. A struct is so only if all its members are. */
  #isUniformInput(field: Field): boolean {
    const builtin = builtinOf(field);
    if (builtin) {
      return UNIFORM_INPUT.test(builtin) || builtin === "subgroup_id" && this.scope === "subgroup";
    }
    const members = this.module.declarations.get(this.wordsOf(field.type)[0])?.fields;
    return members?.every((it) => builtinOf(it) && this.#isUniformInput(it)) ?? false;
  }

  /** Ends the jumps of one kind, from the one at index `first` on. */
  #arrive(kind: Statement["kind"], first: number): VariableNodes[] {
    const jumps = this.#jumps.splice(first);
    for (const jump of jumps) if (jump.kind !== kind) this.#jumps.push(jump);
    return jumps.filter((it) => it.kind === kind).map((it) => it.variables);
  }

  /** What follows a statement that never goes on is not analysed. */
  #block(statements: readonly Statement[], flow: GraphNode): GraphNode {
    for (const it of statements) if (this.variables !== UNREACHED) flow = this.#statement(it, flow);
    return flow;
  }

  #statement(statement: Statement, flow: GraphNode): GraphNode {
    const { kind } = statement;
    if (kind === "block") return this.#block(statement.body, flow);
    if (kind === "loop") return this.#loop(statement, flow);
    if (kind === "if") return this.#choice(statement, statement.condition, flow);
    if (kind === "switch") return this.#choice(statement, statement.selector, flow);
    if (kind === "var") {
      const { local, value } = statement;
      const node = value ? this.value(value, flow) : flow;
      this.variables.set(local, node);
    } else if (kind === "let" || kind === "const") {
      this.values.set(statement.local, this.loaded(this.term(statement.value!, flow)));
    } else if (kind === "assign") {
      const target = statement.target && this.term(statement.target, flow);
      const earlier = target && statement.operator ? [this.loaded(target).node] : [];
      const value = this.value(statement.value, flow);
      if (target) this.assign(target, nodeOn(value, ...earlier));
    } else if (kind !== "discard") {
      const value = kind === "return" && statement.value;
      if (value) this.#result.dependsOn.push(this.value(value, flow));
      this.#jumps.push({ kind, variables: this.variables });
      this.variables = UNREACHED;
    }
    return flow;
  }

  #choice(statement: Statement, test: Expression, flow: GraphNode): GraphNode {
    const [condition, before, first] = [this.value(test, flow), this.variables, this.#jumps.length];
    const ends = blocksOf(statement).map((block) => {
      this.variables = new Map(before);
      return { flow: this.#block(block, condition), variables: this.variables };
    });
    const broken = statement.kind === "switch" ? this.#arrive("break", first) : [];
    this.variables = joined([...ends.map((it) => it.variables), ...broken]);
    // Invocations meet again only after a statement that they can leave in no other way.
    return this.#jumps.length === first ? flow : { dependsOn: ends.map((it) => it.flow) };
  }

  #loop({ body, continuing }: Loop, flow: GraphNode): GraphNode {
    const [start, first] = [nodeOn(flow), this.#jumps.length];
    const atStart = Array.from(this.variables, ([local, it]) => [local, nodeOn(it)] as const);
    this.variables = new Map(atStart);
    const afterBody = this.#block(body, start);
    this.variables = joined([this.variables, ...this.#arrive("continue", first)]);
    const goesOn = this.variables !== UNREACHED;
    if (goesOn) start.dependsOn.push(this.#block(continuing, afterBody));
    for (const [local, node] of atStart) node.dependsOn.push(this.variables.get(local) ?? node);
    this.variables = joined(this.#arrive("break", first));
    if (this.#jumps.length === first) return flow;
    return goesOn ? start : afterBody;
  }
}

/** The calls, in any function of a shader, that have a `source` of difference within `scope`. */
export function uniformityFailures(
  module: Module,
  scope: UniformityScope,
): FunctionSummary["demands"] {
  const functions = [...module.declarations.values()].filter(({ kind }) => kind === "fn");
  if (!functions.some(({ uses }) => uses.values().some((it) => COLLECTIVES[scope].test(it)))) {
    return [];
  }
  const summaries = new Map<Declaration, FunctionSummary | undefined>();
  const failures: FunctionSummary["demands"] = [];
  // There is none for a function that calls itself.
  const summaryOf = (declaration: Declaration): FunctionSummary | undefined => {
    if (summaries.has(declaration)) return summaries.get(declaration);
    summaries.set(declaration, undefined);
    const summary = new FunctionAnalysis(module, scope, summaryOf).summary(declaration);
    summaries.set(declaration, summary);
    for (const demand of summary.demands) if (demand.source) failures.push(demand);
    return summary;
  };
  functions.forEach(summaryOf);
  return failures;
}
