import type { Span } from "./error.ts";

/** A name that a function declares. Every use of it points at this one object. */
export interface Local {
  name: string;
  /** Whether it is ever indexed, or has its address taken. */
  isAddressed: boolean;
  /** For a `const`, its value. */
  constant?: Expression;
}

/** A name, with its template list if it has one. Types are spelled this way too. */
export interface Name extends Span {
  kind: "name";
  name: string;
  template: Expression[];
  local?: Local;
}

export interface Call extends Span {
  kind: "call";
  callee: Name;
  args: Expression[];
}

export interface Binary extends Span {
  kind: "binary";
  operator: string;
  left: Expression;
  right: Expression;
}

export interface Index extends Span {
  kind: "index";
  base: Expression;
  index: Expression;
}

export type Expression =
  | Name
  | Call
  | Binary
  | Index
  | Span & { kind: "literal"; text: string }
  | Span & { kind: "unary"; operator: string; operand: Expression }
  | Span & { kind: "member"; base: Expression; member: string };

export interface LocalDeclaration extends Span {
  kind: "let" | "var" | "const";
  local: Local;
  type?: Expression;
  value?: Expression;
}

export interface Assignment extends Span {
  kind: "assign";
  /** Absent for `_`. */
  target?: Expression;
  /** The `+` of `+=` and of `++`. */
  operator?: string;
  value: Expression;
}

export interface If extends Span {
  kind: "if";
  condition: Expression;
  accept: Statement[];
  reject: Statement[];
}

export interface Switch extends Span {
  kind: "switch";
  selector: Expression;
  clauses: { values: Expression[]; isDefault: boolean; body: Statement[] }[];
}

/** Any loop. The test of a `for` or a `while`, and a `break if`, are an `if` around a `break`. */
export interface Loop extends Span {
  kind: "loop";
  body: Statement[];
  continuing: Statement[];
}

export type Statement =
  | LocalDeclaration
  | Assignment
  | If
  | Switch
  | Loop
  | Span & { kind: "block"; body: Statement[] }
  | Span & { kind: "return"; value?: Expression }
  | Span & { kind: "break" | "continue" | "discard" };

/** A struct's member, or a function's parameter. */
export interface Field extends Span {
  local: Local;
  /** Each attribute's arguments. */
  attributes: ReadonlyMap<string, Expression[]>;
  type: Expression;
}

/** A declaration at a module's top level. Its span is that of its name. */
export interface Declaration extends Span {
  kind: "var" | "const" | "override" | "alias" | "struct" | "fn";
  name: string;
  attributes: Field["attributes"];
  /** A variable's address space and access mode. */
  space: string[];
  /** The stated type, what an alias stands for, or what a function returns. */
  type?: Expression;
  value?: Expression;
  fields: Field[];
  body: Statement[];
  /** The names in it that no local hides. */
  uses: ReadonlySet<string>;
}

/** A parsed shader. */
export interface Module {
  code: string;
  enables: string[];
  /** The rules, such as `subgroup_uniformity`, that a `diagnostic` anywhere makes no error. */
  filteredRules: ReadonlySet<string>;
  /** By name, in the order of the source. */
  declarations: ReadonlyMap<string, Declaration>;
}
