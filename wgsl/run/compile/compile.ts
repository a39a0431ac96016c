import { cached } from "../../read/lookup.ts";
import { builtinOf, namesReached } from "../../read/reflect.ts";
import { fail } from "../../read/syntax/error.ts";
import type { Call, Declaration, Field } from "../../read/syntax/tree.ts";
import type { ModuleScope } from "../../read/values/module_scope.ts";
import type { Scalar, Slot } from "../../read/values/operation.ts";
import { cellsOf } from "../../read/values/types.ts";
import { coerce, type Value } from "../../read/values/value.ts";
import { CLEAN, taintOf } from "./code.ts";
import type { Trait } from "./flow.ts";
import { NOTHING } from "./memory_builtins.ts";
import { type CpuProgram, INPUTS, type Instrumentation } from "./program.ts";
import {
  type MemoryReference,
  ownReference,
  pointeeOf,
  pointerTo,
  type ValueOrPointer,
} from "./references.ts";
import { Statements } from "./statements.ts";
import { Unit } from "./unit.ts";

/** The most invocations in a workgroup, and the most scalars in all their own memories. */
const MOST_INVOCATIONS = 1024;
const MOST_SLOTS_TOGETHER = 2 ** 24;
const MOST_ARGUMENTS = 4096;

interface CompiledFunction {
  name: string;
  traits: Trait[];
  result?: MemoryReference;
  /** The sites of its atomic loads. */
  loads: number[];
}

/** Compiles a function, which is done once for each set of variables that its pointers lead to. */
class FunctionCompiler extends Statements {
  protected readonly result: MemoryReference | undefined;

  /** `callers` are the functions that lead to it, and `compiled` is shared by the whole program. */
  constructor(
    unit: Unit,
    readonly declaration: Declaration,
    readonly callers: readonly Declaration[] = [],
    readonly compiled: Map<string, CompiledFunction> = new Map(),
  ) {
    super(unit);
    if (callers.includes(declaration)) fail(`${declaration.name} calls itself`);
    const type = declaration.type && unit.scope.type(declaration.type);
    this.result = type && ownReference(type, unit.allocate(cellsOf(type).length));
  }

  asEntryPoint(): CompiledFunction {
    const { declaration, references, unit, unit: { scope } } = this;
    for (const name of namesReached(scope.module, declaration)) {
      const variable = scope.module.declarations.get(name);
      if (variable?.kind !== "var" || variable.space[0] !== "private") continue;
      this.at(variable, () => {
        const type = scope.typeOf(variable);
        const reference = ownReference(type, unit.allocate(type.width));
        unit.privates.set(variable, reference.offset);
        if (variable.value) references.storeOwn(reference, scope.valueAs(variable.value, type));
        else references.clear(reference);
      });
    }
    for (const field of declaration.fields) {
      this.code.statement(field, () => this.bind(field.local, this.#input(field), field));
    }
    this.flow.note("effect");
    return this.#finish([]);
  }

  /** A parameter of the entry point, or a member of one. */
  #input(field: Field): Value {
    const { scope } = this.unit;
    return this.at(field, () => {
      const [type, builtin] = [scope.type(field.type), builtinOf(field)];
      if (type.kind === "struct") {
        const { fields } = scope.declared(type.name);
        return { type, scalars: fields.flatMap((it) => this.#input(it).scalars) };
      }
      if (!builtin || !Object.hasOwn(INPUTS, builtin) || type.width > 3) {
        fail(`the input ${builtin ?? field.local.name} is not supported`);
      }
      const slot = INPUTS[builtin as keyof typeof INPUTS];
      return this.references.load(ownReference(type, slot), field);
    });
  }

  protected callFunction(
    callee: Declaration,
    given: ValueOrPointer[],
    call: Call,
  ): Value {
    const { code, flow, references, unit, compiled } = this;
    const { fields } = callee;
    if (given.length !== fields.length) {
      fail(`${callee.name} takes ${fields.length} arguments, not ${given.length}`);
    }
    const args = given.map((it, i): ValueOrPointer => {
      const type = unit.scope.type(fields[i].type);
      return type.kind === "opaque" ? pointerTo(pointeeOf(it)) : coerce(it, type);
    });
    const pointees = args.map(({ pointee: it }) => [it?.root, it?.type.name, !it?.length]);
    const callers = [...this.callers, this.declaration];
    const compile = (): CompiledFunction =>
      new FunctionCompiler(unit, callee, callers, compiled).#asCallee(args);
    const key = callee.name + JSON.stringify(pointees);
    const { name, traits, result, loads } = cached(compiled, key, compile);

    const scalars = args.flatMap(({ pointee, scalars }): readonly Scalar[] => {
      if (!pointee) return scalars;
      return [references.start(pointee), ...pointee.length ? [pointee.length] : []];
    });
    const taints = unit.instruments.taints ? scalars.map(taintOf) : [];
    const list = [...scalars.map((it) => code.text(it)), ...taints];
    const site = unit.site(call);
    // With no loop at all, functions that each call the next twice can run for years.
    code.emit(`if(--I.countdown<0)R.checkpoint(${site});`);
    code.steps += 4 + scalars.length;
    const waits = traits.includes("yield");
    if (waits) code.emit(`P[${flow.pathEnd}]=${site};`);
    code.linkCall();
    code.emit(`${waits ? "yield*" : ""}${name}(I,${flow.pathEnd}+1,${flow.control},${list});`);
    code.split();
    for (const site of loads) flow.record({ loads: site });
    flow.note(...traits);
    return result ? references.load(result, call) : NOTHING;
  }

  #asCallee(args: readonly ValueOrPointer[]): CompiledFunction {
    const parameters: Slot[] = [];
    const parameter = (): Slot => {
      if (parameters.length >= MOST_ARGUMENTS) fail(`a call passes over ${MOST_ARGUMENTS} numbers`);
      parameters.push(this.code.slot(`a${parameters.length}`));
      return parameters.at(-1)!;
    };
    args.forEach(({ type, pointee, scalars }, i) => {
      const field = this.declaration.fields[i];
      if (pointee) {
        const { type, root } = pointee;
        if (typeof root === "object") fail("this pointer cannot be passed");
        const [base, length] = [parameter(), pointee.length && parameter()];
        this.locals.set(field.local, pointerTo({ type, root, base, length, offset: 0 }));
      } else {
        const value = { type, scalars: scalars.map(parameter) };
        this.locals.set(field.local, value);
        this.trace(field, field.local.name, value);
      }
    });
    return this.#finish(parameters);
  }

  #finish(parameters: readonly Slot[]): CompiledFunction {
    const { code, flow, unit: { functions }, result } = this;
    this.block(this.declaration.body);
    const traits = flow.finish();
    const name = `f${functions.length}`;
    const list = [...parameters.map((it) => it.code), ...parameters.map((it) => it.taint)]
      .filter((it) => it !== CLEAN);
    const head = `function${traits.includes("yield") ? "*" : ""}(I,depth,control,${list})`;
    functions.push(`const ${name}=${head}{\n${code.body()}\n};`);
    return { name, traits, result, loads: flow.atomicLoads };
  }
}

/** Compiles an entry point to JavaScript. Throws a `WgslError` if it cannot be run. */
export function compile(
  scope: ModuleScope,
  entry: Declaration,
  instruments: Instrumentation,
): CpuProgram {
  return scope.at(entry, () => {
    const workgroupSize = scope.workgroupSize(entry);
    const invocations = workgroupSize.reduce((product, size) => product * size);
    if (invocations > MOST_INVOCATIONS) {
      fail(`a workgroup has over ${MOST_INVOCATIONS} invocations`);
    }
    const unit = new Unit(scope, instruments);
    const { name, traits } = new FunctionCompiler(unit, entry).asEntryPoint();
    const isResumable = traits.includes("yield");
    const { slots, sites, variables, rowLayouts } = unit;
    if (isResumable && slots * invocations > MOST_SLOTS_TOGETHER) {
      fail(`the variables of a workgroup's invocations hold over ${MOST_SLOTS_TOGETHER} numbers`);
    }
    return {
      entry: unit.link(name) as CpuProgram["entry"],
      ...{ isResumable, workgroupSize, slots, sites, variables, rowLayouts },
      subgroupSize: scope.attribute(entry, "subgroup_size", 4),
    };
  });
}
