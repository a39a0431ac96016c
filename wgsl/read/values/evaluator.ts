import { fail, locating, type Place, type Span } from "../syntax/error.ts";
import type { Binary, Call, Expression, Index, Name } from "../syntax/tree.ts";
import { chainOf } from "../syntax/walk.ts";
import { callBuiltin } from "./builtins.ts";
import { bitcast, construct, inferredType } from "./constructors.ts";
import type { Calculator } from "./operation.ts";
import { binary, unary } from "./operators.ts";
import {
  arrayType,
  bufferType,
  isScalarName,
  isSequence,
  leafOf,
  matrixType,
  memberOf,
  MOST_SCALARS,
  opaqueType,
  scalarType,
  subgroupMatrixType,
  swizzleOf,
  type Type,
  vectorType,
} from "./types.ts";
import { coerce, integerOf, literalValue, partOf, SUFFIXES, type Value } from "./value.ts";

const OPAQUE_FAMILY = /^(sampler|coop_mat)/;
const OPAQUE = [
  ...["ptr", "i8", "u8", "binding_array", "texel_buffer", "input_attachment"],
  ...["acceleration_structure", "ray_query"],
];

/** Works out types and expressions. What names mean, and memory, are left to subclasses. */
export abstract class Evaluator {
  abstract readonly calculator: Calculator;

  abstract placeOf(span: Span): Place;
  /** The value that a name stands for. */
  protected abstract named(name: Name): Value;
  /** The type that the shader declares under this name, if it does. */
  abstract declaredType(name: Name): Type | undefined;

  /** Runs `work`, and places its errors at `span`. */
  at<T>(span: Span, work: () => T): T {
    return locating(() => this.placeOf(span), work);
  }

  value(expression: Expression): Value {
    return this.at(expression, () => this.evaluate(expression));
  }

  /** The value of `expression` as a `type`, if one is given. */
  valueAs(expression: Expression, type: Type | undefined): Value {
    const value = this.value(expression);
    return type ? this.at(expression, () => coerce(value, type)) : value;
  }

  integer(expression: Expression | undefined, least: number): number {
    if (!expression) fail("a constant integer is needed");
    return this.at(expression, () => {
      const value = integerOf(this.value(expression));
      return value >= least ? value : fail(`this must be at least ${least}, but is ${value}`);
    });
  }

  type(expression: Expression | undefined): Type {
    if (!expression) fail("a type is needed");
    return this.at(expression, () => {
      if (expression.kind !== "name") fail("a type is needed");
      return this.#typeNamed(expression) ?? fail(`there is no type ${expression.name}`);
    });
  }

  #typeNamed(expression: Name): Type | undefined {
    const declared = this.declaredType(expression);
    if (declared) return declared;
    const { name, template: [first, second, third] } = expression;
    if (isScalarName(name)) return scalarType(name);
    if (name === "atomic") return this.type(first);
    if (name === "array") return arrayType(this.type(first), second && this.integer(second, 1));
    if (name === "buffer") return bufferType(first && this.integer(first, 1));
    if (/^subgroup_matrix_(left|right|result)$/.test(name)) {
      const [columns, rows] = [second, third].map((it) => this.integer(it, 1));
      if (columns * rows > MOST_SCALARS) fail(`${name} has over ${MOST_SCALARS} components`);
      const component = this.type(first).name;
      if (!/^([iu](8|32)|f16|f32)$/.test(component)) fail(`no subgroup matrix holds ${component}`);
      return subgroupMatrixType(name, { component, columns, rows });
    }
    const [, columns, rows, suffix] = /^(?:vec|mat([234])x)([234])([fhiu])?$/.exec(name) ?? [];
    if (name.startsWith("texture_")) {
      // A storage texture takes a format and an access mode, which are words and not types.
      const isWorded = name.startsWith("texture_storage_");
      const spell = (it: Expression): string =>
        isWorded && it.kind === "name" ? it.name : this.type(it).name;
      return opaqueType(name, expression.template.map(spell));
    }
    if (OPAQUE.includes(name) || OPAQUE_FAMILY.test(name)) return opaqueType(name);
    if (!rows) return undefined;
    const leaf = suffix ? SUFFIXES[suffix] : leafOf(this.type(first));
    return columns
      ? matrixType(leaf, Number(columns), Number(rows))
      : vectorType(leaf, Number(rows));
  }

  protected evaluate(expression: Expression): Value {
    switch (expression.kind) {
      case "literal":
        return literalValue(expression.text);
      case "name":
        return this.named(expression);
      case "unary":
        return unary(this.calculator, expression.operator, this.value(expression.operand));
      case "binary":
        return this.#chain(expression);
      case "member":
        return this.member(this.value(expression.base), expression.member);
      case "index":
        return this.element(this.value(expression.base), this.value(expression.index), expression);
      case "call":
        return this.call(expression);
    }
  }

  /** Works along `a + b + …` in a loop, since a generated sum is deeper than the stack. */
  #chain(last: Binary): Value {
    const links = chainOf(last);
    return links.reduce((left, link) =>
      this.at(link, () => {
        const { operator, right } = link;
        return operator === "&&" || operator === "||"
          ? this.shortCircuit(link, coerce(left, scalarType("bool")))
          : this.binary(link, operator, left, this.value(right));
      }), this.value(links[0].left));
  }

  /** Any binary operator but `&&` and `||`. */
  binary(_span: Span, operator: string, left: Value, right: Value): Value {
    return binary(this.calculator, operator, left, right);
  }

  /** A built-in function that touches no memory. */
  protected builtin(_span: Span, name: string, args: readonly Value[]): Value {
    return callBuiltin(this.calculator, name, args);
  }

  protected shortCircuit({ operator, right }: Binary, left: Value): Value {
    return left.scalars[0] === Number(operator === "||") ? left : this.valueAs(right, left.type);
  }

  protected member(base: Value, name: string): Value {
    if (base.type.kind !== "vector") return partOf(base, memberOf(base.type, name));
    const scalars = swizzleOf(base.type, name).map((pick) => base.scalars[pick]);
    return { type: vectorType(leafOf(base.type), scalars.length), scalars };
  }

  protected element(base: Value, index: Value, _expression: Index): Value {
    const [{ type }, at] = [base, integerOf(index)];
    if (!isSequence(type)) fail(`${type.name} cannot be indexed`);
    if (at < 0 || at >= type.count!) fail(`${type.name} has no index ${at}`);
    return partOf(base, { type: type.element, first: at * type.element.width });
  }

  protected call({ callee, args: expressions }: Call): Value {
    const { name, template } = callee;
    const args = expressions.map((it) => this.value(it));
    const isBare = template.length === 0 && !this.declaredType(callee);
    const type = (isBare ? inferredType(name, args) : undefined) ?? this.#typeNamed(callee);
    if (type) return construct(this.calculator, type, args);
    if (name !== "bitcast") return this.builtin(callee, name, args);
    if (args.length !== 1) fail("bitcast takes one argument");
    return bitcast(this.calculator, this.type(template[0]), args[0]);
  }
}
