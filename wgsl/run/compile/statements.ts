import { fail, type Span } from "../../read/syntax/error.ts";
import type {
  Assignment,
  If,
  Local,
  LocalDeclaration,
  Statement,
  Switch,
} from "../../read/syntax/tree.ts";
import { isKnown } from "../../read/values/operation.ts";
import { scalarType, type Type } from "../../read/values/types.ts";
import { concretize, integerOf, isConstant, type Value, zeroOf } from "../../read/values/value.ts";
import { CLEAN, taintOf, union } from "./code.ts";
import type { Expressions } from "./expressions.ts";
import { LOOSE } from "./program.ts";
import {
  type MemoryReference,
  ownReference,
  pointerTo,
  type ValueOrPointer,
} from "./references.ts";

/** A larger variable goes in the invocation's own memory, as does one that is indexed. */
const MOST_IN_REGISTERS = 32;

/** Compiles the statements of one function. */
export class Statements {
  readonly #expressions: Expressions;
  /** Where the function leaves its result. */
  readonly #result?: MemoryReference;

  constructor(expressions: Expressions, result?: MemoryReference) {
    this.#expressions = expressions;
    this.#result = result;
  }

  block(statements: readonly Statement[]): void {
    this.#expressions.code.block(() => this.#all(statements));
  }

  /** Gives a `let` or a parameter its value. */
  bind(local: Local, value: ValueOrPointer, span: Span): void {
    const { code, locals } = this.#expressions;
    const { pointee } = value;
    if (pointee) {
      const [base, length] = [pointee.base, pointee.length]
        .map((it) => it && code.copy(code.variable(), it));
      locals.set(local, pointerTo({ ...pointee, base, length }));
    } else {
      // A copy of a constant table would be built anew at each index.
      const isTable = value.type.kind === "array" && isConstant(value);
      const scalars = isTable
        ? value.scalars
        : value.scalars.map((it) => code.copy(code.variable(), it));
      locals.set(local, { type: value.type, scalars });
      this.trace(span, local.name, value);
    }
  }

  trace(span: Span, text: string, { type, scalars }: Value): void {
    const { code } = this.#expressions;
    if (!code.unit.instruments.traces) return;
    const site = code.unit.site(span, { text, type });
    const taint = union(...scalars.map(taintOf));
    code.emit(`if(I.isTraced)R.trace(${site},[${scalars.map((it) => code.text(it))}],${taint});`);
  }

  #all(statements: readonly Statement[]): void {
    const expressions = this.#expressions;
    expressions.code.counted(() => {
      for (const it of statements) {
        expressions.at(it, () => expressions.code.statement(it, () => this.#one(it)));
      }
    });
  }

  #one(statement: Statement): void {
    const expressions = this.#expressions;
    const { code, flow, references } = expressions;
    switch (statement.kind) {
      case "let":
      case "var":
      case "const":
        return this.#declare(statement);
      case "assign":
        return this.#assign(statement);
      case "block":
        return this.block(statement.body);
      case "if":
        return this.#if(statement);
      case "switch":
        return this.#switch(statement);
      case "loop": {
        const { body, continuing } = statement;
        return flow.loop(
          code.unit.site(statement),
          () => this.#all(body),
          () => this.block(continuing),
        );
      }
      case "return":
        if (statement.value) {
          const result = this.#result ?? fail("this function returns nothing");
          const value = expressions.valueAs(statement.value, result.type);
          references.storeOwn(result, value, flow.control);
          this.trace(statement, "return", value);
        }
        return flow.jump("return");
      case "discard":
        return fail("a compute shader cannot discard");
      default:
        return flow.jump(statement.kind);
    }
  }

  #declare(declaration: LocalDeclaration): void {
    const expressions = this.#expressions;
    const { code, references, locals } = expressions;
    const { kind, local } = declaration;
    const stated = declaration.type && expressions.type(declaration.type);
    const given = declaration.value && expressions.valueAs(declaration.value, stated);
    if (kind === "const") {
      locals.set(local, isConstant(given!) ? given! : fail(`${local.name} is not constant`));
      return;
    }
    const value = given && concretize(given);
    if (kind === "let") return this.bind(local, value!, declaration);

    const type: Type = stated ?? value!.type;
    if (type.kind === "opaque") fail(`${type.name} is not supported`);
    if (local.isAddressed || type.width > MOST_IN_REGISTERS) {
      const reference = ownReference(type, code.unit.allocate(type.width));
      if (value) references.storeOwn(reference, value);
      else references.clear(reference);
      locals.set(local, reference);
    } else {
      const root = (value ?? zeroOf(type)).scalars.map((it) => code.copy(code.variable(), it));
      locals.set(local, { type, root, offset: 0 });
    }
    if (value || type.width <= MOST_IN_REGISTERS) {
      this.trace(declaration, local.name, value ?? zeroOf(type));
    }
  }

  #assign({ target, operator, value: source }: Assignment): void {
    const expressions = this.#expressions;
    const { code, references } = expressions;
    if (!target) return void expressions.value(source);
    const reference = expressions.reference(target);
    const value = operator
      ? expressions.binary(
        target,
        operator,
        references.load(reference, target, true),
        expressions.value(source),
      )
      : expressions.valueAs(source, reference.type);
    this.trace(target, code.unit.textOf(target), value);
    references.store(reference, value, target);
  }

  #if({ condition, accept, reject }: If): void {
    const { code, flow } = this.#expressions;
    const value = this.#expressions.valueAs(condition, scalarType("bool"));
    const [test] = value.scalars;
    if (isKnown(test)) return this.block(test ? accept : reject);
    this.trace(condition, code.unit.textOf(condition), value);
    const turn = test.taint === CLEAN
      ? ""
      : `^(${test.taint}&${~LOOSE}&&R.branch(${code.unit.site(condition)},${test.taint}))`;
    flow.branch("branch", test.taint, () => {
      code.emit(`if(${test.code}${turn}){`);
      code.split();
      this.block(accept);
      code.emit("}else{");
      code.split();
      this.block(reject);
      code.emit("}");
    });
  }

  #switch({ selector, clauses }: Switch): void {
    const expressions = this.#expressions;
    const { code, flow, references } = expressions;
    const value = expressions.value(selector);
    const chosen = references.position(value);
    if (clauses.filter((it) => it.isDefault).length !== 1) fail("a switch needs one default");
    this.trace(selector, code.unit.textOf(selector), value);
    flow.branch("switch", taintOf(chosen), () => {
      const labels = clauses.map(({ values }) =>
        values.map((it) => integerOf(expressions.value(it)))
      );
      code.emit(`switch(${code.text(chosen)}){`);
      clauses.forEach(({ isDefault, body }, i) => {
        code.emit(labels[i].map((it) => `case ${it}:`).join("") + (isDefault ? "default:" : ""));
        code.split();
        this.block(body);
        code.emit("break;");
      });
      code.emit("}");
    });
  }
}
