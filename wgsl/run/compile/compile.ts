import { builtinOf, namesReached } from "../../read/reflect.ts";
import { fail } from "../../read/syntax/error.ts";
import type { Call, Declaration, Field } from "../../read/syntax/tree.ts";
import type { ModuleScope } from "../../read/values/module_scope.ts";
import type { Scalar, Slot } from "../../read/values/operation.ts";
import { cellsOf, type Type } from "../../read/values/types.ts";
import { coerce, type Value } from "../../read/values/value.ts";
import { CLEAN, taintOf } from "./code.ts";
import { Expressions } from "./expressions.ts";
import type { Trait } from "./flow.ts";
import { NOTHING, type Writers } from "./memory_builtins.ts";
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

/** Compiles each function once for each set of variables that its pointers lead to. */
class Functions {
  readonly #unit: Unit;
  readonly #compiled = new Map<string, CompiledFunction>();
  readonly #underWay = new Set<Declaration>();

  constructor(unit: Unit) {
    this.#unit = unit;
  }

  entry(entry: Declaration): CompiledFunction {
    const { scope, privates } = this.#unit;
    return this.#define(entry, [], (expressions, statements) => {
      const { code, flow, references } = expressions;
      for (const name of namesReached(scope.module, entry)) {
        const variable = scope.module.declarations.get(name);
        if (variable?.kind !== "var" || variable.space[0] !== "private") continue;
        scope.at(variable, () => {
          const type = scope.typeOf(variable);
          const reference = ownReference(type, this.#unit.allocate(type.width));
          privates.set(variable, reference.offset);
          if (variable.value) references.storeOwn(reference, scope.valueAs(variable.value, type));
          else references.clear(reference);
        });
      }
      for (const field of entry.fields) {
        code.statement(
          field,
          () => statements.bind(field.local, this.#input(expressions, field), field),
        );
      }
      flow.note("effect");
    });
  }

  /** A parameter of the entry point, or a member of one. */
  #input(writers: Writers, field: Field): Value {
    const { scope } = this.#unit;
    return scope.at(field, () => {
      const [type, builtin] = [scope.type(field.type), builtinOf(field)];
      if (type.kind === "struct") {
        const { fields } = scope.module.declarations.get(type.name)!;
        return { type, scalars: fields.flatMap((it) => this.#input(writers, it).scalars) };
      }
      if (!builtin || !Object.hasOwn(INPUTS, builtin) || type.width > 3) {
        fail(`the input ${builtin ?? field.local.name} is not supported`);
      }
      const slot = INPUTS[builtin as keyof typeof INPUTS];
      return writers.references.load(ownReference(type, slot), field);
    });
  }

  #call(writers: Writers, callee: Declaration, given: ValueOrPointer[], call: Call): Value {
    const { code, flow, references } = writers;
    const { fields } = callee;
    if (given.length !== fields.length) {
      fail(`${callee.name} takes ${fields.length} arguments, not ${given.length}`);
    }
    const args = given.map((it, i): ValueOrPointer => {
      const type = this.#unit.scope.type(fields[i].type);
      return type.kind === "opaque" ? pointerTo(pointeeOf(it)) : coerce(it, type);
    });
    const key = JSON.stringify([
      callee.name,
      args.map(({ pointee: it }) => [it?.root, it?.type.name, !it?.length]),
    ]);
    if (!this.#compiled.has(key)) this.#compiled.set(key, this.#helper(callee, args));
    const { name, traits, result, loads } = this.#compiled.get(key)!;

    const scalars = args.flatMap(({ pointee, scalars }): readonly Scalar[] => {
      if (!pointee) return scalars;
      return [references.start(pointee), ...pointee.length ? [pointee.length] : []];
    });
    const taints = this.#unit.instruments.taints ? scalars.map(taintOf) : [];
    const list = [
      `${flow.pathEnd}+1`,
      flow.control,
      ...scalars.map((it) => code.text(it)),
      ...taints,
    ];
    const site = this.#unit.site(call);
    // With no loop at all, functions that each call the next twice can run for years.
    code.emit(`if(--I.countdown<0)R.checkpoint(${site});`);
    code.steps += 4 + scalars.length;
    const waits = traits.includes("yield");
    if (waits) code.emit(`P[${flow.pathEnd}]=${site};`);
    code.linkCall();
    code.emit(`${waits ? "yield*" : ""}${name}(I,${list});`);
    code.split();
    for (const site of loads) flow.record({ loads: site });
    flow.note(...traits);
    return result ? references.load(result, call) : NOTHING;
  }

  #helper(callee: Declaration, args: readonly ValueOrPointer[]): CompiledFunction {
    const parameters: Slot[] = [];
    const parameter = (): Slot => {
      const code = `a${parameters.length}`;
      if (parameters.length >= MOST_ARGUMENTS) fail(`a call passes over ${MOST_ARGUMENTS} numbers`);
      parameters.push({ code, taint: this.#unit.instruments.taints ? `${code}_` : CLEAN });
      return parameters.at(-1)!;
    };
    return this.#define(callee, parameters, ({ locals }, statements) => {
      args.forEach(({ type, pointee, scalars }, i) => {
        const field = callee.fields[i];
        if (pointee) {
          const { type, root } = pointee;
          if (typeof root === "object") fail("this pointer cannot be passed");
          const [base, length] = [parameter(), pointee.length && parameter()];
          locals.set(field.local, pointerTo({ type, root, base, length, offset: 0 }));
        } else {
          const value = { type, scalars: scalars.map(parameter) };
          locals.set(field.local, value);
          statements.trace(field, field.local.name, value);
        }
      });
    });
  }

  #define(
    declaration: Declaration,
    parameters: readonly Slot[],
    begin: (expressions: Expressions, statements: Statements) => void,
  ): CompiledFunction {
    const unit = this.#unit;
    if (this.#underWay.has(declaration)) fail(`${declaration.name} calls itself`);
    this.#underWay.add(declaration);
    const type: Type | undefined = declaration.type && unit.scope.type(declaration.type);
    const result = type && ownReference(type, unit.allocate(cellsOf(type).length));
    const expressions = new Expressions(unit, (...args) => this.#call(...args));
    const statements = new Statements(expressions, result);
    begin(expressions, statements);
    statements.block(declaration.body);
    this.#underWay.delete(declaration);

    const traits = expressions.flow.finish();
    const name = `f${unit.functions.length}`;
    const list = [...parameters.map((it) => it.code), ...parameters.map((it) => it.taint)]
      .filter((it) => it !== CLEAN);
    const head = `function${traits.includes("yield") ? "*" : ""}(I,depth,control,${list})`;
    unit.functions.push(`const ${name}=${head}{\n${expressions.code.body()}\n};`);
    return { name, traits, result, loads: expressions.flow.atomicLoads };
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
    const { name, traits } = new Functions(unit).entry(entry);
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
