const MOST_FRAMES = 64;

/** A frame's file, line and column, in V8's stacks and in Firefox's and Safari's. */
const PLACE = /(?:\(|@|at (?:async )?)((?:[a-z]+:\/\/|\/|[A-Z]:\\).*:\d+:\d+)\)?$/;

/** The place that called `method`: in the user's own code if that is on the stack at all. */
export function callerOf(method: object): string | undefined {
  const errors = Error as unknown as {
    stackTraceLimit: number;
    captureStackTrace?(holder: object, above: object): void;
  };
  const holder = { stack: "" };
  const usual = errors.stackTraceLimit;
  errors.stackTraceLimit = MOST_FRAMES;
  errors.captureStackTrace?.(holder, method);
  errors.stackTraceLimit = usual;
  // The place of code that was evaluated is within its text, and so in no file.
  const places = String(holder.stack).split("\n").filter((it) => !it.includes("(eval at "))
    .flatMap((it) => PLACE.exec(it)?.[1] ?? []);
  const place = places.find((it) => !/[\\/](node_modules|npm)[\\/]/.test(it)) ?? places[0];
  if (!place?.startsWith("file://")) return place;
  try {
    return decodeURIComponent(place.slice("file://".length));
  } catch {
    return place;
  }
}
