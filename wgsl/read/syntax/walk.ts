// Ways through a syntax tree. A chain of operators may be thousands deep, so none is recursive.

import type { Binary, Expression, Statement } from "./tree.ts";

/** The expressions that stand directly in a statement, its stated type among them. */
export function expressionsOf(statement: Statement): Expression[] {
  if (statement.kind === "if") return [statement.condition];
  if (statement.kind === "switch") {
    return [statement.selector, ...statement.clauses.flatMap(({ values }) => values)];
  }
  const { type, target, value } = statement as Partial<
    Record<"type" | "target" | "value", Expression>
  >;
  return [type, target, value].filter((it) => it !== undefined);
}

/** The blocks that stand directly in a statement. */
export function blocksOf(statement: Statement): Statement[][] {
  if (statement.kind === "if") return [statement.accept, statement.reject];
  if (statement.kind === "switch") return statement.clauses.map(({ body }) => body);
  if (statement.kind === "loop") return [statement.body, statement.continuing];
  return statement.kind === "block" ? [statement.body] : [];
}

/** The expressions that stand directly in another. */
function operandsOf(expression: Expression): Expression[] {
  switch (expression.kind) {
    case "literal":
      return [];
    case "name":
      return expression.template;
    case "unary":
      return [expression.operand];
    case "binary":
      return [expression.left, expression.right];
    case "member":
      return [expression.base];
    case "index":
      return [expression.base, expression.index];
    case "call":
      return [expression.callee, ...expression.args];
  }
}

/** The operators of `a + b + …`, from the left. */
export function chainOf(last: Binary): Binary[] {
  const links = [last];
  for (let { left } = last; left.kind === "binary"; left = left.left) links.push(left);
  return links.reverse();
}

/** Each statement of a block and of the blocks within it, in the order of the source. */
export function* statementsIn(block: readonly Statement[]): Generator<Statement> {
  const waiting = block.toReversed();
  for (let statement; (statement = waiting.pop());) {
    yield statement;
    for (const inner of blocksOf(statement).flat().reverse()) waiting.push(inner);
  }
}

/** Visits an expression and all that it holds. What `visit` returns is passed to the part's own. */
export function visitParts<T>(
  whole: Expression,
  first: T,
  visit: (part: Expression, parent: Expression | undefined, passed: T) => T,
): void {
  const waiting: Parameters<typeof visit>[] = [[whole, undefined, first]];
  for (let next; (next = waiting.pop());) {
    const passed = visit(...next);
    for (const operand of operandsOf(next[0]).toReversed()) {
      waiting.push([operand, next[0], passed]);
    }
  }
}
