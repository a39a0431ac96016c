import { InputError } from "./errors.ts";

/** Throws unless `value` is among `choices`. `what` names the setting. */
export function assertOneOf(what: string, value: unknown, choices: readonly unknown[]): void {
  if (choices.includes(value)) return;
  throw new InputError(`unknown ${what} "${value}"; choose ${choices.join(", ")}`);
}

/** Throws unless `value` is an array. */
export function assertList(name: string, value: unknown): void {
  if (!Array.isArray(value)) throw new InputError(`${name} must be a list, but got ${value}`);
}

/** Throws unless `value` is a number that f32 holds as a finite one. */
export function assertFinite(name: string, value: unknown): void {
  if (typeof value === "number" && Number.isFinite(Math.fround(value))) return;
  throw new InputError(`${name} must be a finite number within f32's range, but is ${value}`);
}

/** Throws if `value` has a field that is not among `known`, as a misspelt one would be ignored. */
export function assertKnownFields(what: string, value: object, known: readonly string[]): void {
  if (typeof value !== "object" || ArrayBuffer.isView(value)) {
    throw new InputError(`${what} must be an object, whose fields are ${known.join(", ")}`);
  }
  const unknown = Object.keys(value).find((field) => !known.includes(field));
  if (unknown === undefined) return;
  throw new InputError(`${what} has no field "${unknown}"; its fields are ${known.join(", ")}`);
}
