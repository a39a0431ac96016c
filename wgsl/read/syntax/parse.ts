// Two parsers on npm were tried. wgsl_reflect 1.6.0 refuses naga's 64-bit literals and subgroup
// matrices, and gives expressions no columns. wesl 0.7.31 accepts them, but the library may use
// no packages, and it has no types or values, which are most of a front end.

import { Cursor, TEMPLATE_END, TEMPLATE_START } from "./cursor.ts";
import { LimitError, locating } from "./error.ts";
import {
  parseAttributes,
  parseDiagnostic,
  parseExpression,
  parseName,
  parseWords,
} from "./parse_expression.ts";
import { parseBlock } from "./parse_statement.ts";
import type { Declaration, Field, Module } from "./tree.ts";

const MOST_CHARACTERS = 2 ** 21;
const KINDS = ["var", "const", "override", "alias", "struct", "fn"] as const;

/** Reads a shader's syntax. Names and types are checked later, and only where they are needed. */
export function parse(code: string): Module {
  if (code.length > MOST_CHARACTERS) {
    throw new LimitError(`the shader has over ${MOST_CHARACTERS} characters`);
  }
  return locating(() => undefined, () => {
    const cursor = new Cursor(code);
    const declarations = new Map<string, Declaration>();
    const { filteredRules } = cursor;
    const module: Module = { code, enables: [], filteredRules, declarations };
    const words = (): string[] => parseWords(cursor, ";").map(({ name }) => name);
    while (cursor.token.text) {
      cursor.uses = new Set();
      if (cursor.accept("enable")) module.enables = module.enables.concat(words());
      else if (cursor.accept("requires")) words();
      else if (cursor.accept("diagnostic")) {
        cursor.expect("(");
        parseDiagnostic(cursor);
      } else if (cursor.accept("const_assert")) parseExpression(cursor);
      else if (!cursor.accept(";")) {
        const declaration = parseDeclaration(cursor);
        const { name, start } = declaration;
        if (declarations.has(name)) cursor.fail(`${name} is declared twice`, start);
        declarations.set(name, declaration);
      }
    }
    return module;
  });
}

function parseField(cursor: Cursor): Field {
  const attributes = parseAttributes(cursor);
  const { text: name, start, end } = cursor.name();
  cursor.expect(":");
  return { local: { name, isAddressed: false }, attributes, type: parseName(cursor), start, end };
}

function parseDeclaration(cursor: Cursor): Declaration {
  const attributes = parseAttributes(cursor);
  const kind = KINDS.find((it) => cursor.accept(it)) ?? cursor.unexpected("a declaration");
  const space = kind === "var" && cursor.accept(TEMPLATE_START)
    ? parseWords(cursor, TEMPLATE_END).map(({ name }) => name)
    : [];
  const { text: name, start, end } = cursor.name();
  const { uses } = cursor;
  const head = { kind, name, attributes, space, fields: [], body: [], uses, start, end };
  if (kind === "struct") {
    cursor.expect("{");
    if (cursor.token.text === "}") cursor.unexpected("a member");
    return { ...head, fields: cursor.list("}", () => parseField(cursor)) };
  }
  if (kind === "fn") {
    cursor.expect("(");
    const fields = cursor.list(")", () => parseField(cursor));
    const returns = cursor.accept("->");
    if (returns) parseAttributes(cursor);
    const type = returns ? parseName(cursor) : undefined;
    return cursor.scoped(() => {
      for (const { local } of fields) cursor.declare(local);
      return { ...head, fields, type, body: parseBlock(cursor) };
    });
  }
  if (kind === "alias") cursor.expect("=");
  const type = kind === "alias" || cursor.accept(":") ? parseName(cursor) : undefined;
  const hasValue = kind === "const" || !type || kind !== "alias" && cursor.token.text === "=";
  if (hasValue) cursor.expect("=");
  const value = hasValue ? parseExpression(cursor) : undefined;
  cursor.expect(";");
  return { ...head, type, value };
}
