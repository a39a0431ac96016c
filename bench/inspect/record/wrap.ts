// For code that stands in for WebGPU's methods.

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

/** The bytes that `writeBuffer` takes from a source, not copied. It counts in the source's elements. */
export function bytesTaken(
  source: AllowSharedBufferSource,
  from = 0,
  count = Infinity,
): Uint8Array {
  const unit = (source as { BYTES_PER_ELEMENT?: number }).BYTES_PER_ELEMENT ?? 1;
  const whole = ArrayBuffer.isView(source)
    ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
    : new Uint8Array(source);
  return whole.subarray(from * unit, (from + count) * unit);
}
