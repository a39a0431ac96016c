/** The base of every error that kgauge raises on purpose. */
export class KgaugeError extends Error {
  override name = "KgaugeError";
}

/** The caller's arguments or data are at fault. Nothing was run. */
export class InputError extends KgaugeError {
  override name = "InputError";
}
