import { styleText } from "node:util";
import { asInputError } from "../system_errors.ts";
import { printable } from "./printable.ts";

export type Style = Parameters<typeof styleText>[0];

const HAS_COLOUR = !Deno.noColor && Deno.stdout.isTerminal();
const BAR_WIDTH = 20;

/** Stands for our own escape character until text is cleaned. No input can guess it. */
const ESCAPE = crypto.randomUUID();
const CLEAR_LINE = `${ESCAPE}[G${ESCAPE}[K`;

/** All text leaves the process here, so this is where it is cleaned. */
function writeAll(
  stream: typeof Deno.stdout | typeof Deno.stderr,
  data: string | Uint8Array,
): void {
  // A file's bytes go unchanged to anything but a terminal.
  const given = typeof data !== "string" && stream.isTerminal()
    ? new TextDecoder().decode(data)
    : data;
  const bytes = typeof given === "string"
    ? new TextEncoder().encode(printable(given).replaceAll(ESCAPE, "\x1b"))
    : given;
  for (let done = 0; done < bytes.length;) done += stream.writeSync(bytes.subarray(done));
}

/** Writes to stdout. A reader that has gone, as `head` does, stays a `BrokenPipe`: no fault. */
export function writeStdout(data: string | Uint8Array): void {
  try {
    writeAll(Deno.stdout, data);
  } catch (error) {
    throw error instanceof Deno.errors.BrokenPipe ? error : asInputError("write to stdout", error);
  }
}

export function writeStderr(text: string): void {
  try {
    writeAll(Deno.stderr, text);
  } catch {
    // There is nowhere left to say so, and a lost note must not cost the results.
  }
}

/** Prints a line of results: stdout is for nothing else. */
export function print(text: string): void {
  writeStdout(`${text}\n`);
}

/** Prints a note, a warning or an error, over any progress bar. */
export function printError(text: string): void {
  clearProgress();
  writeStderr(`${text}\n`);
}

/** Colours text that is bound for stdout, if that is a terminal. */
export function colour(style: Style, text: string): string {
  if (!HAS_COLOUR) return text;
  return styleText(style, printable(text), { validateStream: false }).replaceAll("\x1b", ESCAPE);
}

/** Draws a progress bar on stderr, if that is a terminal. */
export function showProgress(done: number, total: number, label: string): void {
  if (!Deno.stderr.isTerminal()) return;
  const filled = Math.round(BAR_WIDTH * done / total);
  const line = `${"█".repeat(filled).padEnd(BAR_WIDTH, "░")} ${done}/${total} ${label}`;
  writeStderr(CLEAR_LINE + line.slice(0, (Deno.consoleSize().columns || 80) - 1));
}

export function clearProgress(): void {
  if (Deno.stderr.isTerminal()) writeStderr(CLEAR_LINE);
}
