/** A scalar's value: 0 or 1 for a bool, and a bigint for a 64-bit or abstract integer. */
export type Numeric = number | bigint;

/** A function of scalars. Constants are folded with it, and compiled code calls or inlines it. */
export interface ScalarOperation {
  // deno-lint-ignore no-explicit-any
  run: (...operands: any[]) => Numeric;
  /** The same as JavaScript, with `$0`, `$1`… for the operands. Only the common ones have it. */
  inline?: string;
  /** An operand that settles the result whatever the other is, as 0 does for `&`. */
  absorbs?: Numeric;
  /**
   * The bits of its result that are in doubt: without this, all. It takes the doubtful bits of each
   * operand, and then the operands.
   */
  spoils?: (...doubtsAndOperands: number[]) => Numeric;
  /** Whether it turns a float into bits or a choice, so that a rounding error can change it whole. */
  isAbrupt?: boolean;
  /** The floating-point operations that it counts as. */
  flops?: number;
}

/** A scalar that is only known when the shader runs. */
export interface Slot {
  /** The JavaScript variable that holds it. */
  code: string;
  /** The variable that holds its taint, or "0". */
  taint: string;
}

export type Scalar = Numeric | Slot;

export function isKnown(scalar: Scalar): scalar is Numeric {
  return typeof scalar !== "object";
}

/** Works out operations: at once where the operands are known, and else by writing code. */
export interface Calculator {
  apply(operation: ScalarOperation, ...operands: Scalar[]): Scalar;
  /** `condition ? accept : reject`, which depends on the chosen operand alone. */
  choose(condition: Scalar, accept: Scalar, reject: Scalar): Scalar;
}

/** An operation on numbers. */
export function on(run: (...operands: number[]) => Numeric, inline?: string): ScalarOperation {
  return { run, inline };
}

export function abrupt(operation: ScalarOperation): ScalarOperation {
  return { ...operation, isAbrupt: true };
}

/** An operation that only moves its operands' bits, always to the same places. */
export function moving(operation: ScalarOperation): ScalarOperation {
  return { ...operation, spoils: operation.run };
}

/** An operation on bigints. */
export function onBig(run: (...operands: bigint[]) => Numeric): ScalarOperation {
  return { run };
}
