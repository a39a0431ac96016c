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
import { scalarType } from "../../read/values/types.ts";
import { concretize, integerOf, isConstant, type Value, zeroOf } from "../../read/values/value.ts";
import { CLEAN, taintOf, union } from "./code.ts";
import { Expressions } from "./expressions.ts";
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
export abstract class Statements extends Expressions {
  /** Where the function leaves its result. */
  protected abstract readonly result: MemoryReference | undefined;

  block(statements: readonly Statement[]): void {
    this.code.block(() => this.#all(statements));
  }

  /** Gives a `let` or a parameter its value. */
  bind(local: Local, value: ValueOrPointer, span: Span): void {
    const { code, locals } = this;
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
    const { code } = this;
    if (!this.unit.instruments.traces) return;
    const site = this.unit.site(span, { text, type });
    const taint = union(...scalars.map(taintOf));
    code.emit(`if(I.isTraced)R.trace(${site},[${scalars.map((it) => code.text(it))}],${taint});`);
  }

  #all(statements: readonly Statement[]): void {
    this.code.counted(() => {
      for (const it of statements) this.at(it, () => this.code.statement(it, () => this.#one(it)));
    });
  }

  #one(statement: Statement): void {
    const { flow, references, unit } = this;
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
          unit.site(statement),
          () => this.#all(body),
          () => this.block(continuing),
        );
      }
      case "return":
        if (statement.value) {
          const result = this.result ?? fail("this function returns nothing");
          const value = this.valueAs(statement.value, result.type);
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
    const { code, references, locals } = this;
    const { kind, local } = declaration;
    const stated = declaration.type && this.type(declaration.type);
    const given = declaration.value && this.valueAs(declaration.value, stated);
    if (kind === "const") {
      locals.set(local, isConstant(given!) ? given! : fail(`${local.name} is not constant`));
      return;
    }
    const value = given && concretize(given);
    if (kind === "let") return this.bind(local, value!, declaration);

    const type = stated ?? value!.type;
    if (type.kind === "opaque") fail(`${type.name} is not supported`);
    if (local.isAddressed || type.width > MOST_IN_REGISTERS) {
      const reference = ownReference(type, this.unit.allocate(type.width));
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
    const { references, unit } = this;
    if (!target) return void this.value(source);
    const reference = this.reference(target);
    const value = operator
      ? this.binary(target, operator, references.load(reference, target, true), this.value(source))
      : this.valueAs(source, reference.type);
    this.trace(target, unit.textOf(target), value);
    references.store(reference, value, target);
  }

  #if({ condition, accept, reject }: If): void {
    const { code, flow } = this;
    const value = this.valueAs(condition, scalarType("bool"));
    const [test] = value.scalars;
    if (isKnown(test)) return this.block(test ? accept : reject);
    this.trace(condition, this.unit.textOf(condition), value);
    const turn = test.taint === CLEAN
      ? ""
      : `^(${test.taint}&${~LOOSE}&&R.branch(${this.unit.site(condition)},${test.taint}))`;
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
    const { code, flow, references } = this;
    const value = this.value(selector);
    const chosen = references.position(value);
    if (clauses.filter((it) => it.isDefault).length !== 1) fail("a switch needs one default");
    this.trace(selector, this.unit.textOf(selector), value);
    flow.branch("switch", taintOf(chosen), () => {
      const labels = clauses.map(({ values }) => values.map((it) => integerOf(this.value(it))));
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
