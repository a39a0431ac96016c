// deno-lint-ignore no-explicit-any
type Method = (...args: any[]) => any;

/**
 * Replaces a method on one object, and leaves its class alone. So it works wherever the object came
 * from, and devices that are not being recorded are not slowed.
 */
export function wrap<Name extends string, Target extends Record<Name, Method>>(
  target: Target,
  name: Name,
  replacement: (original: Target[Name], ...args: Parameters<Target[Name]>) => unknown,
): void {
  const original = target[name].bind(target) as Target[Name];
  define(target, name, (...args: Parameters<Target[Name]>) => replacement(original, ...args));
}

/** Gives an object a property of its own, even where its class has only a getter. */
export function define(target: object, name: string, value: unknown): void {
  Object.defineProperty(target, name, { value, writable: true, configurable: true });
}
