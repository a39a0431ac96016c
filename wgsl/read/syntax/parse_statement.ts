import { type Cursor, TEMPLATE_END, TEMPLATE_START } from "./cursor.ts";
import {
  parseAttributes,
  parseExpression,
  parseName,
  parseUnary,
  parseWords,
} from "./parse_expression.ts";
import type { Expression, Local, Statement, Switch } from "./tree.ts";

const COMPOUND = /^([-+*\/%&|^]|<<|>>)=$/;

/** Reads `{ … }`. */
export function parseBlock(cursor: Cursor): Statement[] {
  return braced(cursor, () => parseStatements(cursor));
}

function braced<T>(cursor: Cursor, read: () => T): T {
  parseAttributes(cursor);
  cursor.expect("{");
  const result = cursor.scoped(read);
  cursor.expect("}");
  return result;
}

function parseStatements(cursor: Cursor): Statement[] {
  const statements: Statement[] = [];
  while (cursor.token.text !== "}" && cursor.token.text !== "continuing") {
    if (cursor.accept("const_assert")) {
      parseExpression(cursor);
      cursor.expect(";");
    } else if (!cursor.accept(";")) statements.push(parseStatement(cursor));
  }
  return statements;
}

function parseStatement(cursor: Cursor): Statement {
  parseAttributes(cursor);
  const { text, start, end } = cursor.token;
  if (text === "{") return { kind: "block", body: parseBlock(cursor), start, end };
  if (text === "if") return parseIf(cursor);
  if (text === "switch") return parseSwitch(cursor);
  if (text === "for") return cursor.scoped(() => parseFor(cursor));
  if (cursor.accept("while")) {
    const body = [exit(parseExpression(cursor), false), ...parseBlock(cursor)];
    return { kind: "loop", body, continuing: [], start, end };
  }
  if (cursor.accept("loop")) {
    return braced(cursor, () => {
      const body = parseStatements(cursor);
      const continuing = cursor.accept("continuing") ? parseBlock(cursor) : [];
      return { kind: "loop", body, continuing, start, end };
    });
  }
  const statement = parseJump(cursor) ?? parseSimple(cursor);
  cursor.expect(";");
  return statement;
}

/** Leaves a loop when `condition` is `when`. */
function exit(condition: Expression, when: boolean): Statement {
  const span = { start: condition.start, end: condition.end };
  const leave: Statement[] = [{ kind: "break", ...span }];
  return { kind: "if", condition, accept: when ? leave : [], reject: when ? [] : leave, ...span };
}

function parseJump(cursor: Cursor): Statement | undefined {
  const { text: kind, start, end } = cursor.token;
  if (cursor.accept("return")) {
    const value = cursor.token.text === ";" ? undefined : parseExpression(cursor);
    return { kind: "return", value, start, end };
  }
  if (kind !== "break" && kind !== "continue" && kind !== "discard") return undefined;
  cursor.next();
  const isConditional = kind === "break" && cursor.accept("if");
  return isConditional ? exit(parseExpression(cursor), true) : { kind, start, end };
}

/** A declaration, an assignment or a call: what the header of a `for` may hold. */
function parseSimple(cursor: Cursor): Statement {
  const { text: kind, start } = cursor.token;
  if (kind === "let" || kind === "var" || kind === "const") {
    cursor.next();
    if (cursor.accept(TEMPLATE_START)) parseWords(cursor, TEMPLATE_END);
    const local: Local = { name: cursor.name().text, isAddressed: false };
    const type = cursor.accept(":") ? parseName(cursor) : undefined;
    const value = cursor.accept("=") ? parseExpression(cursor) : undefined;
    if (!value && (kind !== "var" || !type)) cursor.unexpected('"="');
    if (kind === "const") local.constant = value;
    // Only now is the name in scope: `let x = x[i];` reads an outer `x`.
    cursor.declare(local);
    return { kind, local, type, value, ...cursor.since(start) };
  }
  const target = cursor.accept("_") ? undefined : cursor.nested(() => parseUnary(cursor));
  if (target?.kind === "call") return { kind: "assign", value: target, ...cursor.since(start) };
  const { text: sign } = cursor.token;
  if (target && (sign === "++" || sign === "--")) {
    const value: Expression = { kind: "literal", text: "1", start, end: cursor.next().end };
    return { kind: "assign", target, operator: sign[0], value, ...cursor.since(start) };
  }
  const operator = target && COMPOUND.exec(sign)?.[1];
  cursor.expect(operator ? sign : "=");
  const value = parseExpression(cursor);
  return { kind: "assign", target, operator, value, ...cursor.since(start) };
}

function parseIf(cursor: Cursor): Statement {
  const { start, end } = cursor.next();
  const condition = parseExpression(cursor);
  const accept = parseBlock(cursor);
  const reject = !cursor.accept("else")
    ? []
    : cursor.token.text === "if"
    ? [cursor.nested(() => parseIf(cursor))]
    : parseBlock(cursor);
  return { kind: "if", condition, accept, reject, start, end };
}

function parseSwitch(cursor: Cursor): Statement {
  const { start, end } = cursor.next();
  const selector = parseExpression(cursor);
  const clauses: Switch["clauses"] = [];
  braced(cursor, () => {
    while (cursor.token.text !== "}") {
      if (cursor.token.text !== "default") cursor.expect("case");
      const values: Expression[] = [];
      let isDefault = false;
      do {
        if (cursor.accept("default")) isDefault = true;
        else values.push(parseExpression(cursor));
      } while (cursor.accept(",") && ![":", "{", "@"].includes(cursor.token.text));
      cursor.accept(":");
      clauses.push({ values, isDefault, body: parseBlock(cursor) });
    }
  });
  return { kind: "switch", selector, clauses, start, end };
}

function parseFor(cursor: Cursor): Statement {
  const { start, end } = cursor.next();
  const part = (closer: string, read: () => Statement): Statement[] => {
    const statements = cursor.token.text === closer ? [] : [read()];
    cursor.expect(closer);
    return statements;
  };
  cursor.expect("(");
  const first = part(";", () => parseSimple(cursor));
  const test = part(";", () => exit(parseExpression(cursor), false));
  const continuing = part(")", () => parseSimple(cursor));
  const body = [...test, ...parseBlock(cursor)];
  const loop: Statement = { kind: "loop", body, continuing, start, end };
  return { kind: "block", body: [...first, loop], start, end };
}
