import { fail, type Place, type Span } from "../../read/syntax/error.ts";
import type {
  Binary,
  Call,
  Declaration,
  Expression,
  Index,
  Local,
  Name,
} from "../../read/syntax/tree.ts";
import { Evaluator } from "../../read/values/evaluator.ts";
import { type Calculator, isKnown, type Scalar } from "../../read/values/operation.ts";
import { componentsAt } from "../../read/values/operators.ts";
import { operationOn } from "../../read/values/scalars.ts";
import { cellsOf, isFloat, isSequence, type Type } from "../../read/values/types.ts";
import {
  concretize,
  isConstant,
  numberOf,
  scalarValue,
  type Value,
} from "../../read/values/value.ts";
import { CLEAN, Code, taintOf, union } from "./code.ts";
import { Flow } from "./flow.ts";
import { callMatrixFunction } from "./matrix_builtins.ts";
import { callWithMemory, type Writers } from "./memory_builtins.ts";
import { LOOSE, PARTIAL_FUNCTIONS } from "./program.ts";
import {
  type MemoryReference,
  ownReference,
  pointeeOf,
  pointerTo,
  References,
  type ValueOrPointer,
} from "./references.ts";
import { callTextureFunction } from "./texture_builtins.ts";
import type { Unit } from "./unit.ts";

/** The built-in functions whose every result depends on every argument. */
const MIXING = /^(normalize|cross|reflect|refract|faceForward)$/;

/** Compiles the expressions of one function. */
export abstract class Expressions extends Evaluator implements Writers {
  readonly code: Code;
  readonly flow: Flow;
  readonly references: References;
  readonly calculator: Calculator;
  /** A `var` is a reference, and anything else a value. */
  readonly locals: Map<Local, ValueOrPointer | MemoryReference> = new Map();

  constructor(readonly unit: Unit) {
    super();
    this.calculator = this.code = new Code(unit);
    this.flow = new Flow(this.code);
    this.references = new References(this.code, this.flow);
  }

  /** Writes a call of a function of the shader's. */
  protected abstract callFunction(
    callee: Declaration,
    args: ValueOrPointer[],
    call: Call,
  ): Value;

  placeOf(span: Span): Place {
    return this.unit.scope.placeOf(span);
  }

  declaredType(name: Name): Type | undefined {
    return this.unit.scope.declaredType(name);
  }

  /** The variable, or the part of one, that `expression` names. */
  reference(expression: Expression): MemoryReference {
    const found = this.at(expression, () => this.#locate(expression));
    return "root" in found ? found : fail("a variable is needed", this.placeOf(expression));
  }

  protected named(name: Name): Value {
    return this.#loaded(this.#lookUp(name), name);
  }

  protected override evaluate(expression: Expression): ValueOrPointer {
    if (expression.kind === "unary" && expression.operator === "&") {
      return pointerTo(this.reference(expression.operand));
    }
    if (!isAccess(expression)) return super.evaluate(expression);
    return this.#loaded(this.#locate(expression), expression);
  }

  protected override call(call: Call): Value {
    const declaration = this.unit.scope.module.declarations.get(call.callee.name);
    const args = (): ValueOrPointer[] => call.args.map((it) => this.value(it));
    if (declaration?.kind === "fn") return this.callFunction(declaration, args(), call);
    if (declaration) return super.call(call);
    const { name } = call.callee;
    if (/^texture(?!Barrier)/.test(name)) return callTextureFunction(this, call, args());
    if (name.startsWith("subgroupMatrix")) return callMatrixFunction(this, call, args());
    return callWithMemory(this, call, args) ?? super.call(call);
  }

  override binary(span: Span, operator: string, left: Value, right: Value): Value {
    const result = super.binary(span, operator, left, right);
    return this.#withNanTest(span, operator, [left, right], result);
  }

  protected override builtin(span: Span, name: string, args: readonly Value[]): Value {
    return this.#withNanTest(span, name, args, super.builtin(span, name, args));
  }

  /** Tells the checks when an operation gives a NaN, and lets them taint it. */
  #withNanTest(span: Span, text: string, operands: readonly Value[], result: Value): Value {
    const { code, unit: { instruments: { taints } } } = this;
    const { type, scalars } = result;
    if (!taints && !PARTIAL_FUNCTIONS.has(text) || text === "select" || isConstant(result)) {
      return result;
    }
    if (!isFloat(cellsOf(type)[0].leaf)) return result;
    const site = this.unit.site(span, { text });
    const isComponentwise = !MIXING.test(text) && type.kind !== "array" &&
      operands.every((it) => it.type.width === 1 || it.type.width === type.width) &&
      operands.every((it) => it.type.kind !== "array");
    const tested = scalars.map((scalar, i) => {
      if (isKnown(scalar)) return scalar;
      const own = isComponentwise
        ? componentsAt(operands, i)
        : operands.flatMap((it) => it.scalars);
      const tell = `R.nan(${site},[${own.map((it) => code.text(it))}],${scalar.taint})`;
      if (taints) return code.tainted(scalar, `(${scalar.code}!==${scalar.code}?${tell}:0)`);
      code.emit(`if(${scalar.code}!==${scalar.code})${tell};`);
      return scalar;
    });
    return { type, scalars: tested };
  }

  protected override shortCircuit(expression: Binary, left: Value): Value {
    const [first] = left.scalars;
    if (isKnown(first)) return super.shortCircuit(expression, left);
    const { code, flow } = this;
    const result = code.copy(code.temporary(), first);
    flow.branch("branch", first.taint, () => {
      const [opening, has] = [code.reserve(), flow.watch()];
      code.split();
      const [second] = this.valueAs(expression.right, left.type).scalars;
      code.copy(result, code.apply(operationOn("bool", expression.operator[0]), first, second));
      code.emit("}");
      // A tainted operand could have been either, and the other one may settle the result.
      const anyway = first.taint === CLEAN || has("change") ? "" : `||${first.taint}&${~LOOSE}`;
      opening(`if(${expression.operator === "||" ? "!" : ""}${first.code}${anyway}){`);
    });
    return scalarValue("bool", result);
  }

  protected override element(given: Value, index: Value, expression: Index): Value {
    const { code, references } = this;
    const at = references.position(index);
    if (!isSequence(given.type)) fail(`${given.type.name} cannot be indexed`);
    if (isKnown(at) && at >= 0 && at < given.type.count!) {
      return super.element(given, index, expression);
    }

    const value = concretize(given);
    const { element: type, count } = value.type as typeof given.type;
    const base = references.checked(at, `${count}`, type.width, expression);
    const list = (texts: string[]): string => code.compute(`[${texts}]`, CLEAN).code;
    const values = isConstant(value)
      ? this.unit.import(value.scalars)
      : list(value.scalars.map((it) => code.text(it)));
    const isClean = value.scalars.every((it) => taintOf(it) === CLEAN);
    const taints = isClean ? undefined : list(value.scalars.map(taintOf));
    code.emit(`_=${base.code}>=0?0:R.readOutside(-${base.code});`);
    const scalars = cellsOf(type).map(({ leaf }, i): Scalar => {
      const read = (from: string, otherwise: string): string =>
        `(${base.code}>=0?${from}[${base.code}+${i}]:${otherwise})`;
      const taint = union("_", base.taint, taints ? read(taints, CLEAN) : CLEAN);
      return code.set(code.temporary(), read(values, code.text(numberOf(leaf, 0))), taint);
    });
    return { type, scalars };
  }

  #loaded(found: ValueOrPointer | MemoryReference, span: Span): ValueOrPointer {
    return "root" in found ? this.references.load(found, span) : found;
  }

  #lookUp({ name, local }: Name): ValueOrPointer | MemoryReference {
    if (local) return this.locals.get(local) ?? fail(`${name} is not declared yet`);
    const { unit } = this;
    const declaration = unit.scope.declared(name);
    if (declaration.kind !== "var") return unit.scope.valueOfDeclared(declaration);
    const type = unit.scope.typeOf(declaration);
    const slot = unit.privates.get(declaration);
    if (slot !== undefined) return ownReference(type, slot);
    const reference = { type, root: unit.share(declaration), offset: 0 };
    // A texture or a sampler is passed around as a pointer to its variable.
    return type.kind === "opaque" ? pointerTo(reference) : reference;
  }

  /** Follows an expression as far as it names memory, and reads nothing that it need not. */
  #locate(expression: Expression): ValueOrPointer | MemoryReference {
    if (expression.kind === "name") return this.#lookUp(expression);
    if (expression.kind === "unary" && expression.operator === "*") {
      return pointeeOf(this.value(expression.operand));
    }
    if (expression.kind !== "member" && expression.kind !== "index") return this.value(expression);
    const found = this.at(expression.base, () => this.#locate(expression.base));
    const base = "root" in found ? found : found.pointee ?? found;
    if (expression.kind === "member") {
      const { member } = expression;
      return "root" in base ? this.references.member(base, member) : this.member(base, member);
    }
    if ("root" in base && typeof base.root !== "object") {
      return this.references.element(base, this.value(expression.index), expression);
    }
    const whole = this.#loaded(base, expression.base);
    return this.element(whole, this.value(expression.index), expression);
  }
}

function isAccess(expression: Expression): boolean {
  const { kind } = expression;
  return kind === "member" || kind === "index" || kind === "unary" && expression.operator === "*";
}
