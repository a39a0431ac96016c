import { type Cursor, TEMPLATE_END, TEMPLATE_START } from "./cursor.ts";
import type { Expression, Name } from "./tree.ts";

/** Loosest first. WGSL forbids some mixtures without brackets; refusing those is the GPU's job. */
const LEVELS = ["||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"];
const PRECEDENCE = new Map(
  LEVELS.flatMap((signs, level) => signs.split(" ").map((sign) => [sign, level] as const)),
);
const UNARY = new Set(["-", "!", "~", "*", "&"]);

/** The attributes whose arguments are words of their own, and name no declaration. */
const WORDED = new Set(["builtin", "interpolate", "early_depth_test"]);

/** Reads an expression whose operators bind at least as tightly as `least`. */
export function parseExpression(cursor: Cursor, least = 0): Expression {
  return cursor.nested(() => {
    const { start } = cursor.token;
    let left = parseUnary(cursor);
    for (let level; (level = PRECEDENCE.get(cursor.token.text) ?? -1) >= least;) {
      const operator = cursor.next().text;
      const right = parseExpression(cursor, level + 1);
      left = { kind: "binary", operator, left, right, ...cursor.since(start) };
    }
    return left;
  });
}

/** Reads an expression with no binary operator outside brackets. */
export function parseUnary(cursor: Cursor): Expression {
  const { text: operator, start } = cursor.token;
  if (UNARY.has(operator)) {
    cursor.next();
    const operand = cursor.nested(() => parseUnary(cursor));
    if (operator === "&") markAddressed(operand);
    return { kind: "unary", operator, operand, ...cursor.since(start) };
  }
  for (let base = parsePrimary(cursor);; cursor.deepen()) {
    if (cursor.accept(".")) {
      base = { kind: "member", base, member: cursor.name().text, ...cursor.since(start) };
    } else if (cursor.accept("[")) {
      const index = parseExpression(cursor);
      cursor.expect("]");
      markAddressed(base);
      base = { kind: "index", base, index, ...cursor.since(start) };
    } else return base;
  }
}

function markAddressed(expression: Expression): void {
  while (expression.kind === "member") expression = expression.base;
  if (expression.kind === "name" && expression.local) expression.local.isAddressed = true;
}

function parsePrimary(cursor: Cursor): Expression {
  const { kind, text, start } = cursor.token;
  if (kind === "number" || text === "true" || text === "false") {
    return { kind: "literal", text, start, end: cursor.next().end };
  }
  if (cursor.accept("(")) {
    const inner = parseExpression(cursor);
    cursor.expect(")");
    return inner;
  }
  const callee = parseName(cursor, "an expression");
  if (!cursor.accept("(")) return callee;
  const args = cursor.list(")", () => parseExpression(cursor));
  return { kind: "call", callee, args, ...cursor.since(start) };
}

/** Reads a name with its template list, such as a type. */
export function parseName(cursor: Cursor, wanted = "a type"): Name {
  const { text: name, start } = cursor.name(wanted);
  const template = cursor.accept(TEMPLATE_START)
    ? cursor.list(TEMPLATE_END, () => parseExpression(cursor))
    : [];
  return { kind: "name", name, template, local: cursor.resolve(name), ...cursor.since(start) };
}

/** Reads words such as `off, chromium.rule` up to `closer`, without looking them up. */
export function parseWords(cursor: Cursor, closer: string): Name[] {
  return cursor.list(closer, () => {
    const { text: name, start } = cursor.name();
    if (cursor.accept(".")) cursor.name();
    return { kind: "name", name, template: [], ...cursor.since(start) };
  });
}

/** Reads what follows `diagnostic(`. */
export function parseDiagnostic(cursor: Cursor): void {
  const [severity, rule] = parseWords(cursor, ")");
  if (rule && severity.name !== "error") cursor.filteredRules.add(rule.name);
}

export function parseAttributes(cursor: Cursor): Map<string, Expression[]> {
  const attributes = new Map<string, Expression[]>();
  while (cursor.accept("@")) {
    const { text } = cursor.token.kind === "name" ? cursor.next() : cursor.name();
    if (!cursor.accept("(")) attributes.set(text, []);
    else if (text === "diagnostic") parseDiagnostic(cursor);
    else if (WORDED.has(text)) attributes.set(text, parseWords(cursor, ")"));
    else attributes.set(text, cursor.list(")", () => parseExpression(cursor)));
  }
  return attributes;
}
