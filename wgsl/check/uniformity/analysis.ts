// WGSL's uniformity analysis, as its specification gives it. Each function becomes a graph of what
// depends on what. The graph is then cut down to the edges between the function's inputs and its
// results and demands, and each call copies those into its caller's graph.

import { builtinOf } from "../../read/reflect.ts";
import type {
  Call,
  Declaration,
  Expression,
  Field,
  Local,
  Loop,
  Module,
  Statement,
} from "../../read/syntax/tree.ts";
import {
  type GraphNode,
  nodeOn,
  reachedFrom,
  type UniformityDemand,
  type VaryingSource,
} from "./graph.ts";

/** Among which invocations things must be uniform: barriers need one, subgroup functions the other. */
export type UniformityScope = "workgroup" | "subgroup";

/** A call that must be uniform, and why it may not be. */
export interface UniformityFailure {
  call: Call;
  source: VaryingSource;
}

const BARRIER = /^((workgroup|storage|texture)Barrier|workgroupUniformLoad)$/;
const SUBGROUP_FUNCTION = /^(subgroup(?!Matrix)[A-Z]|quad(Broadcast|Swap))/;
const SAME_IN_SUBGROUP = /^subgroup(Add|All|And|Any|Ballot|Broadcast(First)?|Max|Min|Mul|Or|Xor)$/;
const UNIFORM_INPUT = /^(workgroup_(id|index)|num_workgroups|subgroup_size|num_subgroups)$/;

/** What an expression names or gives. A reference or a pointer has a `root`, and `node` is its address. */
interface Operand {
  node: GraphNode;
  /** A variable of the function, or else what is in shared or private memory. */
  root?: { local: Local } | { contents: GraphNode };
  isWhole?: boolean;
  isPointer?: boolean;
  /** Whether it is a storage texture that may be written as it is read. */
  isMutableTexture?: boolean;
}

/** The latest value of each variable. */
type Bindings = Map<Local, GraphNode>;

/** How a statement may end: the bindings with which it goes on or jumps, and whether it returns. */
interface Exits {
  /** The control flow at its end. */
  flow: GraphNode;
  next?: Bindings;
  breaks: Bindings[];
  continues: Bindings[];
  returns: boolean;
}

/** What depends on a function's inputs. Those are its control flow, then each argument and what that points at. */
interface FunctionSummary {
  demands: { call: Call; inputs: number[] }[];
  result: Dependence;
  /** For each parameter that points at a variable of the caller, what it holds afterwards. */
  pointees: (Dependence | undefined)[];
}

interface Dependence {
  inputs: number[];
  source?: VaryingSource;
}

function joined(all: readonly (Bindings | undefined)[]): Bindings | undefined {
  const [first, ...rest] = all.filter((it) => it !== undefined);
  if (rest.length === 0) return first;
  const bindings: Bindings = new Map();
  for (const [local, node] of first) {
    const others = rest.map((it) => it.get(local) ?? node);
    bindings.set(
      local,
      others.every((it) => it === node) ? node : { dependsOn: [node, ...others] },
    );
  }
  return bindings;
}

class ModuleAnalysis {
  readonly module: Module;
  readonly scope: UniformityScope;
  readonly failures: UniformityFailure[] = [];
  readonly #summaries = new Map<Declaration, FunctionSummary | undefined>();

  constructor(module: Module, scope: UniformityScope) {
    this.module = module;
    this.scope = scope;
  }

  /** There is none for a function that calls itself. */
  summaryOf(declaration: Declaration): FunctionSummary | undefined {
    if (!this.#summaries.has(declaration)) {
      this.#summaries.set(declaration, undefined);
      this.#summaries.set(declaration, new FunctionAnalysis(this, declaration).summary());
    }
    return this.#summaries.get(declaration);
  }

  /** The words of a type, through any aliases, such as `ptr`, `function` and `f32`. */
  wordsOf(type: Expression | undefined, depth = 0): string[] {
    if (type?.kind !== "name" || depth > 256) return [];
    const declaration = this.module.declarations.get(type.name);
    if (declaration?.kind === "alias") return this.wordsOf(declaration.type, depth + 1);
    return [type, ...type.template].map((it) => it.kind === "name" ? it.name : "");
  }

  /** Whether an entry point's parameter is uniform. A struct is so only if all its members are. */
  isUniformInput(field: Field): boolean {
    const builtin = builtinOf(field);
    if (builtin) {
      return UNIFORM_INPUT.test(builtin) || builtin === "subgroup_id" && this.scope === "subgroup";
    }
    const members = this.module.declarations.get(this.wordsOf(field.type)[0])?.fields;
    return members?.every((it) => builtinOf(it) && this.isUniformInput(it)) ?? false;
  }
}

class FunctionAnalysis {
  readonly #analysis: ModuleAnalysis;
  readonly #declaration: Declaration;
  readonly #inputs: GraphNode[] = [nodeOn()];
  readonly #demands: UniformityDemand[] = [];
  readonly #result = nodeOn();
  readonly #pointees: ({ local: Local; atEnd: GraphNode } | undefined)[] = [];
  /** Parameters and `let`s. */
  readonly #values = new Map<Local, Operand>();
  #bindings: Bindings = new Map();

  constructor(analysis: ModuleAnalysis, declaration: Declaration) {
    this.#analysis = analysis;
    this.#declaration = declaration;
  }

  summary(): FunctionSummary {
    const { fields, body } = this.#declaration;
    fields.forEach((field, index) => this.#declareParameter(field, index));
    if (this.#block(body, this.#inputs[0]).next) this.#leave();
    const dependenceOf = (start: GraphNode, seen?: Set<GraphNode>): Dependence => {
      const reached = reachedFrom(start, seen);
      const inputs = reached.map((it) => this.#inputs.indexOf(it)).filter((it) => it >= 0);
      return { inputs, source: reached.find(({ source }) => source)?.source };
    };
    // Each cause is blamed once, on the first call that it spoils.
    const seen = new Set<GraphNode>();
    const demands = this.#demands.map(({ node, call }) => ({ call, ...dependenceOf(node, seen) }));
    for (const { call, source } of demands) {
      if (source) this.#analysis.failures.push({ call, source });
    }
    return {
      demands: demands.filter(({ inputs }) => inputs.length > 0),
      result: dependenceOf(this.#result),
      pointees: this.#pointees.map((it) => it && dependenceOf(it.atEnd)),
    };
  }

  #declareParameter(field: Field, index: number): void {
    const { local, start } = field;
    const [node, contents] = [nodeOn(), nodeOn()];
    this.#inputs.push(node, contents);
    const [family, space, ...rest] = this.#analysis.wordsOf(field.type);
    const { attributes } = this.#declaration;
    if (["compute", "vertex", "fragment"].some((it) => attributes.has(it))) {
      const source = this.#analysis.isUniformInput(field) ? undefined : { start, text: local.name };
      this.#values.set(local, { node: { dependsOn: [], source } });
    } else if (family !== "ptr") {
      this.#values.set(local, { node, isMutableTexture: rest[0] === "read_write" });
    } else if (space === "function") {
      this.#bindings.set(local, contents);
      this.#pointees[index] = { local, atEnd: nodeOn() };
      this.#values.set(local, { node, root: { local }, isWhole: true, isPointer: true });
    } else {
      const root = { contents: contentsOf([space, rest[1]], start, `*${local.name}`) };
      this.#values.set(local, { node, root, isPointer: true });
    }
  }

  #leave(): void {
    for (const pointee of this.#pointees) {
      pointee?.atEnd.dependsOn.push(this.#bindings.get(pointee.local)!);
    }
  }

  /** What follows a statement that never goes on is not analysed. */
  #block(statements: readonly Statement[], flow: GraphNode): Exits {
    const all: Exits = { flow, next: this.#bindings, breaks: [], continues: [], returns: false };
    for (const statement of statements) {
      const exits = this.#statement(statement, all.flow);
      if (!exits) continue;
      all.flow = exits.flow;
      all.next = exits.next;
      all.breaks.push(...exits.breaks);
      all.continues.push(...exits.continues);
      all.returns ||= exits.returns;
      if (!exits.next) break;
      this.#bindings = exits.next;
    }
    return all;
  }

  /** Gives nothing for a statement that simply goes on. */
  #statement(statement: Statement, flow: GraphNode): Exits | undefined {
    const none = { flow, breaks: [], continues: [], returns: false };
    switch (statement.kind) {
      case "block":
        return this.#block(statement.body, flow);
      case "if":
        return this.#choice(statement.condition, [statement.accept, statement.reject], flow, false);
      case "switch":
        return this.#choice(
          statement.selector,
          statement.clauses.map(({ body }) => body),
          flow,
          true,
        );
      case "loop":
        return this.#loop(statement, flow);
      case "break":
        return { ...none, breaks: [this.#bindings] };
      case "continue":
        return { ...none, continues: [this.#bindings] };
      case "return":
        if (statement.value) this.#result.dependsOn.push(this.#value(statement.value, flow));
        this.#leave();
        return { ...none, returns: true };
      case "var":
        this.#bindings.set(
          statement.local,
          statement.value ? this.#value(statement.value, flow) : flow,
        );
        break;
      case "let":
      case "const":
        this.#values.set(statement.local, this.#loaded(this.#operand(statement.value!, flow)));
        break;
      case "assign": {
        const target = statement.target && this.#operand(statement.target, flow);
        const earlier = target && statement.operator ? [this.#loaded(target).node] : [];
        const value = this.#value(statement.value, flow);
        if (target) this.#assign(target, nodeOn(value, ...earlier));
      }
    }
  }

  #assign({ node, root, isWhole }: Operand, value: GraphNode): void {
    if (!root || !("local" in root)) return;
    const kept = isWhole ? [] : [this.#bindings.get(root.local)!];
    this.#bindings.set(root.local, nodeOn(node, value, ...kept));
  }

  #choice(test: Expression, blocks: Statement[][], flow: GraphNode, isSwitch: boolean): Exits {
    const [condition, before] = [this.#value(test, flow), this.#bindings];
    const ends = blocks.map((block) => {
      this.#bindings = new Map(before);
      return this.#block(block, condition);
    });
    const broken = ends.flatMap((it) => it.breaks);
    const breaks = isSwitch ? [] : broken;
    const continues = ends.flatMap((it) => it.continues);
    const returns = ends.some((it) => it.returns);
    const next = joined([...ends.map((it) => it.next), ...isSwitch ? broken : []]);
    // Invocations meet again only after a statement that they can leave in no other way.
    const meetsAgain = !returns && breaks.length + continues.length === 0;
    const atEnd = meetsAgain ? flow : { dependsOn: ends.map((it) => it.flow) };
    return { flow: atEnd, next, breaks, continues, returns };
  }

  #loop({ body, continuing }: Loop, flow: GraphNode): Exits {
    const start = nodeOn(flow);
    const atStart: Bindings = new Map(
      Array.from(this.#bindings, ([local, it]) => [local, nodeOn(it)]),
    );
    this.#bindings = new Map(atStart);
    const { flow: afterBody, next, breaks, continues, returns } = this.#block(body, start);
    const goingOn = joined([next, ...continues]);
    if (goingOn) {
      this.#bindings = goingOn;
      const end = this.#block(continuing, afterBody);
      start.dependsOn.push(end.flow);
      breaks.push(...end.breaks);
      if (end.next) {
        for (const [local, node] of atStart) node.dependsOn.push(end.next.get(local)!);
      }
    }
    const atEnd = !returns ? flow : goingOn ? start : afterBody;
    return { flow: atEnd, next: joined(breaks), breaks: [], continues: [], returns };
  }

  #value(expression: Expression, flow: GraphNode): GraphNode {
    return this.#loaded(this.#operand(expression, flow)).node;
  }

  #loaded(operand: Operand): Operand {
    return !operand.root || operand.isPointer ? operand : { node: this.#contents(operand) };
  }

  #contents({ node, root }: Operand): GraphNode {
    if (!root) return node;
    return nodeOn(node, "local" in root ? this.#bindings.get(root.local) ?? node : root.contents);
  }

  #operand(expression: Expression, flow: GraphNode): Operand {
    switch (expression.kind) {
      case "literal":
        return { node: flow };
      case "name": {
        const { local, name, start } = expression;
        const known = local && this.#values.get(local);
        if (known) return { ...known, node: nodeOn(flow, known.node) };
        if (local) return { node: flow, root: { local }, isWhole: true };
        const declaration = this.#analysis.module.declarations.get(name);
        if (declaration?.kind !== "var") return { node: flow };
        const { space, type } = declaration;
        if (space.length > 0) {
          return { node: flow, root: { contents: contentsOf(space, start, name) } };
        }
        return { node: flow, isMutableTexture: this.#analysis.wordsOf(type)[2] === "read_write" };
      }
      case "unary": {
        const { operator, operand } = expression;
        if (operator !== "&" && operator !== "*") return { node: this.#value(operand, flow) };
        return { ...this.#operand(operand, flow), isPointer: operator === "&" };
      }
      case "member":
      case "index": {
        const { node, root } = this.#operand(expression.base, flow);
        return {
          root,
          node: "index" in expression ? nodeOn(node, this.#value(expression.index, flow)) : node,
        };
      }
      case "binary": {
        const links = [expression];
        for (let { left } = expression; left.kind === "binary"; left = left.left) links.push(left);
        const node = links.reduceRight((left, { operator, right }) => {
          const isShort = operator === "&&" || operator === "||";
          if (!isShort) return nodeOn(left, this.#value(right, flow));
          // The right side may not run, so a call in it may leave a variable as it was.
          const before = this.#bindings;
          this.#bindings = new Map(before);
          const value = this.#value(right, left);
          this.#bindings = joined([before, this.#bindings])!;
          return value;
        }, this.#value(links.at(-1)!.left, flow));
        return { node };
      }
      case "call":
        return this.#call(expression, flow);
    }
  }

  #call(call: Call, flow: GraphNode): Operand {
    const args = call.args.map((it) => this.#loaded(this.#operand(it, flow)));
    const callee = this.#analysis.module.declarations.get(call.callee.name);
    if (!callee) return this.#builtin(call, args, flow);
    const summary = callee.kind === "fn" && this.#analysis.summaryOf(callee);
    if (!summary) return { node: { dependsOn: [flow, ...args.map(({ node }) => node)] } };

    const given = [flow, ...args.flatMap((it) => [it.node, this.#contents(it)])];
    const nodeOf = ({ inputs, source }: Dependence): GraphNode => ({
      dependsOn: [flow, ...inputs.flatMap((index) => given[index] ?? [])],
      source,
    });
    for (const demand of summary.demands) {
      this.#demands.push({ call: demand.call, node: nodeOf(demand) });
    }
    summary.pointees.forEach((it, index) =>
      it && args[index] && this.#assign(args[index], nodeOf(it))
    );
    return { node: nodeOf(summary.result) };
  }

  #builtin(call: Call, args: readonly Operand[], flow: GraphNode): Operand {
    const { callee: { name }, start } = call;
    const isSubgroups = this.#analysis.scope === "subgroup";
    const isCollective = SUBGROUP_FUNCTION.test(name);
    if (isSubgroups ? isCollective : BARRIER.test(name)) {
      const hasUniformArgument = /^(workgroupUniformLoad|subgroupShuffle(Up|Down|Xor))$/.test(name);
      this.#demands.push({ call, node: hasUniformArgument ? args.at(-1)?.node ?? flow : flow });
    }
    const varies = isCollective && !(isSubgroups && SAME_IN_SUBGROUP.test(name)) ||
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
function contentsOf([space, access]: readonly string[], start: number, text: string): GraphNode {
  const isMutable = space === "workgroup" || space === "private" || access === "read_write";
  return {
    dependsOn: [],
    source: isMutable ? { start, text, isShared: space === "workgroup" } : undefined,
  };
}

/** The calls, in any function of a shader, that are not sure to be uniform within `scope`. */
export function uniformityFailures(module: Module, scope: UniformityScope): UniformityFailure[] {
  const functions = [...module.declarations.values()].filter(({ kind }) => kind === "fn");
  const pattern = scope === "workgroup" ? BARRIER : SUBGROUP_FUNCTION;
  if (!functions.some(({ uses }) => [...uses].some((name) => pattern.test(name)))) return [];
  const analysis = new ModuleAnalysis(module, scope);
  for (const declaration of functions) analysis.summaryOf(declaration);
  return analysis.failures;
}
