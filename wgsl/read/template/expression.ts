// The arithmetic of flags and of `#if`. It is not WGSL: `//` divides, and `/` does not truncate.

import { InputError } from "../errors.ts";

/** A number, a list, a struct or a tensor's description. True and false are 1 and 0. */
export type ExpressionValue = number | readonly ExpressionValue[] | {
  readonly [member: string]: ExpressionValue;
};

/** Gives a name's value, or throws an `InputError`. */
type Lookup = (name: string) => ExpressionValue;

type Operator = (left: number, right: number) => number | boolean;

const MOST_TOKENS = 1000;
const MOST_NUMBERS = 65_536;
const MOST_DEPTH = 100;

/** How deep the reading is now. It is shared, since a name may stand for another expression. */
let depth = 0;

const TOKEN = new RegExp(
  [
    /[\p{XID_Start}_]\p{XID_Continue}*/u,
    /0[xX][\da-fA-F]+[iu]?/,
    /(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?(?:l[iuf]|[iufh])?/,
    /\*\*|\/\/|<<|>>|&&|\|\||[<>=!]=|\S/,
  ].map(({ source }) => source).join("|"),
  "gu",
);

/** Loosest first. */
const LEVELS: readonly Readonly<Record<string, Operator>>[] = [
  { "||": (a, b) => Boolean(a || b) },
  { "&&": (a, b) => Boolean(a && b) },
  { "==": (a, b) => a === b, "!=": (a, b) => a !== b },
  { "<": (a, b) => a < b, "<=": (a, b) => a <= b, ">": (a, b) => a > b, ">=": (a, b) => a >= b },
  { "|": (a, b) => (a | b) >>> 0 },
  { "&": (a, b) => (a & b) >>> 0 },
  { "<<": (a, b) => a * 2 ** b, ">>": (a, b) => Math.floor(a / 2 ** b) },
  { "+": (a, b) => a + b, "-": (a, b) => a - b },
  {
    "*": (a, b) => a * b,
    "/": (a, b) => a / b,
    "//": (a, b) => Math.floor(a / b),
    "%": (a, b) => a % b,
  },
];

const { ceil, floor, round, abs, sqrt, log2, pow, min, max, trunc } = Math;
const cdiv = (dividend: number, divisor: number): number => ceil(dividend / divisor);
const clamp = (value: number, low: number, high: number): number => min(max(value, low), high);
const FUNCTIONS = new Map<string, (...values: number[]) => number>(
  Object.entries({ ceil, floor, round, abs, sqrt, log2, pow, min, max, cdiv, clamp }),
);

function scalar(value: ExpressionValue): number {
  if (typeof value === "number") return value;
  throw new InputError("a number is needed where it has a list or a tensor, as in x.shape[0]");
}

function memberOf(value: ExpressionValue, member: string | number): ExpressionValue {
  let found: ExpressionValue | undefined;
  if (Array.isArray(value)) {
    const index = typeof member === "number" ? member : [..."xyzw"].indexOf(member);
    if (Number.isInteger(index) && (index >= 0 || index === member)) found = value.at(index);
  } else if (typeof value === "object") found = new Map(Object.entries(value)).get(String(member));
  if (found !== undefined) return found;
  const offer = Array.isArray(value)
    ? `the list [${value.join(", ")}]`
    : typeof value === "object"
    ? `a tensor, which has ${Object.keys(value).join(", ")}`
    : "a number";
  throw new InputError(
    `there is no ${typeof member === "number" ? "index " : ""}${member} in ${offer}`,
  );
}

function call(name: string, values: ExpressionValue[]): ExpressionValue {
  if (/^(vec\d[iufh]?|array)$/.test(name)) {
    if (values.length > 1) return values;
    const list = Array(Number(name[3]) || 1).fill(values[0]);
    if (list.flat(Infinity).length <= MOST_NUMBERS) return list;
    throw new InputError(`it has over ${MOST_NUMBERS} numbers`);
  }
  if (/^f(16|32)$/.test(name)) return scalar(values[0]);
  if (/^[iu]32$/.test(name)) return trunc(scalar(values[0]));
  const known = FUNCTIONS.get(name);
  if (!known) {
    throw new InputError(`there is no function ${name}; use ${[...FUNCTIONS.keys()].join(", ")}`);
  }
  if (known !== min && known !== max && values.length !== known.length) {
    throw new InputError(`${name} takes ${known.length} arguments, not ${values.length}`);
  }
  return known(...values.map(scalar));
}

function unexpected(token: string | undefined): InputError {
  return new InputError(token ? `${JSON.stringify(token)} is unexpected` : "it ends too soon");
}

/** A recursive-descent parser that computes as it reads. */
class ExpressionReader {
  readonly #tokens: string[];

  constructor(text: string, readonly lookup: Lookup, readonly truncates: boolean) {
    this.#tokens = text.replace(/\b(vec\d|array)\s*<[^<>]*>/g, "$1").match(TOKEN) ?? [];
    if (this.#tokens.length > MOST_TOKENS) throw new InputError(`it has over ${MOST_TOKENS} parts`);
  }

  /** Expressions joined by commas, up to `closer` or else the end. */
  list(closer?: string): ExpressionValue[] {
    const values = [this.#binary(0)];
    while (this.#accept(",") && this.#tokens[0] !== closer) values.push(this.#binary(0));
    const token = this.#tokens.shift();
    if (token !== closer) throw unexpected(token);
    return values;
  }

  #accept(token: string): boolean {
    return this.#tokens[0] === token && Boolean(this.#tokens.shift());
  }

  #binary(level: number): ExpressionValue {
    if (level === LEVELS.length) return this.#unary();
    let left = this.#binary(level + 1);
    while (Object.hasOwn(LEVELS[level], this.#tokens[0])) {
      const operator = LEVELS[level][this.#tokens.shift()!];
      left = Number(operator(scalar(left), scalar(this.#binary(level + 1))));
      if (this.truncates) left = trunc(left);
    }
    return left;
  }

  #unary(): ExpressionValue {
    try {
      if (++depth > MOST_DEPTH) throw new InputError(`it is nested more than ${MOST_DEPTH} deep`);
      return this.#operand();
    } finally {
      depth--;
    }
  }

  #operand(): ExpressionValue {
    if (this.#accept("-")) return -scalar(this.#unary());
    if (this.#accept("!")) return Number(!scalar(this.#unary()));
    let value = this.#primary();
    while (true) {
      if (this.#accept(".")) value = memberOf(value, this.#tokens.shift() ?? "member");
      else if (this.#accept("[")) value = memberOf(value, scalar(this.#group("]")));
      else if (this.#accept("**")) return scalar(value) ** scalar(this.#unary());
      else return value;
    }
  }

  #group(closer: string): ExpressionValue {
    const values = this.list(closer);
    return values.length === 1 ? values[0] : values;
  }

  #primary(): ExpressionValue {
    const token = this.#tokens.shift() ?? "";
    if (token === "(") return this.#group(")");
    if (token === "[") return this.list("]");
    if (token === "true" || token === "false") return Number(token === "true");
    if (/^\.?\d/.test(token)) {
      return Number(token.replace(/^0x/i.test(token) ? /[iu]$/ : /l?[iufh]$/, ""));
    }
    if (!/^[\p{XID_Start}_]/u.test(token)) throw unexpected(token);
    return this.#accept("(") ? call(token, this.list(")")) : this.lookup(token);
  }
}

/** Runs `compute`, putting `subject` before the message of any `InputError`. */
export function explaining<T>(subject: string, compute: () => T): T {
  try {
    return compute();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`${subject}: ${error.message}`, { cause: error });
  }
}

/**
 * The numbers that expressions joined by commas give. Lists, such as `x.shape`, are spread. With
 * `truncates`, division is that of integers, as in `#if`.
 */
export function evaluate(text: string, lookup: Lookup, truncates = false): number[] {
  const values = new ExpressionReader(text, lookup, truncates).list() as unknown[];
  const numbers = (values.flat(Infinity) as ExpressionValue[]).map(scalar);
  const unbounded = numbers.find((number) => !Number.isFinite(number));
  if (unbounded === undefined) return numbers;
  throw new InputError(`its arithmetic gives ${unbounded}`);
}
