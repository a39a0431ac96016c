// Shaders that no compiler should be given. naga and the drivers recurse over a shader, inline its
// calls and spell out its values, so a few kilobytes can overflow their stack or fill the memory,
// and either ends the process. The parser has the limits on length and nesting.

import { cached } from "./lookup.ts";
import { LimitError, type Span, WgslError } from "./syntax/error.ts";
import { parse } from "./syntax/parse.ts";
import type { Declaration, Expression, Local, Module, Name } from "./syntax/tree.ts";
import { expressionsOf, statementsIn, visitParts } from "./syntax/walk.ts";
import { ModuleScope } from "./values/module_scope.ts";
import { MOST_SCALARS, type Type } from "./values/types.ts";

/** A worker's stack of 2 MiB lasts naga for about 1,600 operators in a row, or 400 calls in calls. */
const MOST_OPERATORS = 1280;
const OPERATORS_TO_A_CALL = 4;
const TOO_DEEP = `this expression is over ${MOST_OPERATORS} operators, or ` +
  `${MOST_OPERATORS / OPERATORS_TO_A_CALL} calls, deep; split it with let`;
/** The longest chain of declarations, each of which uses the next. */
const MOST_LINKS = 256;
const MOST_INLINED = 2 ** 20;
const MOST_ENTRY_POINTS = 1024;
/** As in Tint. naga takes more, and the device is then lost. */
const MOST_CASES = 16_383;
const MOST_CACHED = 8;

/** How large a declaration is, with all that it uses. */
interface Extent {
  links: number;
  /** Its expressions, once every call is inlined. */
  inlined: number;
}

class LimitCheck {
  readonly #extents = new Map<Declaration, Extent>();
  /** The numbers in each named value that `array(…)` made, which has no type to measure. */
  readonly #widths = new Map<Local | string, number>();

  constructor(readonly scope: ModuleScope) {}

  /** Checks a declaration, after those that it uses. `above` are waiting for it. */
  declaration(declaration: Declaration, above = 0): Extent {
    const known = this.#extents.get(declaration);
    if (known) return known;
    const { name, kind, space: [space], uses, type, value, fields, body } = declaration;
    const extent = { links: 1, inlined: 0 };
    this.#extents.set(declaration, extent);
    for (const used of above > MOST_LINKS ? [] : uses) {
      const other = this.scope.module.declarations.get(used);
      if (!other) continue;
      extent.links = Math.max(extent.links, this.declaration(other, above + 1).links + 1);
    }
    if (Math.max(above, extent.links) > MOST_LINKS) {
      this.#refuse(declaration, `${name} is in a chain of over ${MOST_LINKS} declarations`);
    }

    const holdsValues = kind === "var" ? space === "private" : !["alias", "struct"].includes(kind);
    const stated = [type, value, ...fields.map((it) => it.type)];
    for (const it of [...stated, ...[...declaration.attributes.values()].flat()]) {
      if (it) this.#expression(it, holdsValues);
    }
    if (value) this.#measure(name, value);
    for (const statement of statementsIn(body)) {
      for (const it of expressionsOf(statement)) extent.inlined += this.#expression(it, true);
      const cases = statement.kind === "switch" ? statement.clauses.flatMap((it) => it.values) : [];
      if (cases.length > MOST_CASES) {
        this.#refuse(statement, `this switch has over ${MOST_CASES} cases`);
      }
      if ("local" in statement && statement.value) this.#measure(statement.local, statement.value);
    }
    if (extent.inlined > MOST_INLINED) {
      const problem = `with its calls inlined, ${name} has over ${MOST_INLINED} expressions`;
      this.#refuse(declaration, problem);
    }
    return extent;
  }

  /** Returns its size with its calls inlined. */
  #expression(whole: Expression, holdsValues: boolean): number {
    let inlined = 0;
    visitParts(whole, 0, (part, parent, depth) => {
      if (depth > MOST_OPERATORS) this.#refuse(whole, TOO_DEEP);
      inlined++;
      if (part.kind === "name" && !part.local) {
        const declaration = this.scope.module.declarations.get(part.name);
        if (declaration?.kind === "fn") inlined += this.#extents.get(declaration)!.inlined;
        // A name makes no whole value where a part of it is taken, or within a template list.
        const isWhole = !parent || parent.kind === "call" || parent.kind === "binary";
        const width = holdsValues && isWhole && this.#typeOf(part, declaration)?.width || 0;
        if (width < Infinity) this.#assertNarrow(part, width);
      }
      return depth + (part.kind === "binary" ? 1 : OPERATORS_TO_A_CALL);
    });
    return inlined;
  }

  /** The type that a name stands for, or that its variable has, if that may be large. */
  #typeOf(name: Name, declaration?: Declaration): Type | undefined {
    try {
      if (!declaration) {
        const isSized = name.name === "array" && name.template.length === 2;
        return isSized ? this.scope.type(name) : undefined;
      }
      const hasType = ["var", "alias", "struct"].includes(declaration.kind);
      return hasType ? this.scope.typeOf(declaration) : undefined;
    } catch (error) {
      // Any other fault is for the compiler to report.
      if (!(error instanceof WgslError)) throw error;
    }
  }

  #measure(owner: Local | string, value: Expression): void {
    const widthOf = (it: Expression): number => {
      if (it.kind === "name") return this.#widths.get(it.local ?? it.name) ?? 1;
      const isArray = it.kind === "call" && it.callee.name === "array";
      return isArray ? it.args.reduce((sum, part) => sum + widthOf(part), 0) : 1;
    };
    this.#widths.set(owner, widthOf(value));
    this.#assertNarrow(value, this.#widths.get(owner)!);
  }

  #assertNarrow(span: Span, width: number): void {
    if (width <= MOST_SCALARS) return;
    this.#refuse(
      span,
      `this holds ${width} numbers, and the limit for a value or an invocation's own variable is ` +
        `${MOST_SCALARS}; keep it in a buffer, and use a part at a time`,
    );
  }

  #refuse(span: Span, message: string): never {
    throw new LimitError(message, this.scope.placeOf(span));
  }
}

/** A shader is read several times on its way to a verdict. */
const modules = new Map<string, Module>();

/** Parses a shader, and throws a `LimitError` if it is past a limit. */
export function parseWithinLimits(code: string): Module {
  return cached(modules, code, () => {
    const scope = new ModuleScope(parse(code));
    const check = new LimitCheck(scope);
    for (const declaration of scope.module.declarations.values()) check.declaration(declaration);
    if (scope.entryPoints().length <= MOST_ENTRY_POINTS) return scope.module;
    throw new LimitError(`the shader has over ${MOST_ENTRY_POINTS} entry points`);
  }, MOST_CACHED);
}
