import { styleText } from "node:util";

type Style = Parameters<typeof styleText>[0];

const BAR_WIDTH = 20;
const CLEAR_LINE = "\r\x1b[K";

function write(stream: { writeSync(bytes: Uint8Array): number }, text: string): void {
  const bytes = new TextEncoder().encode(text);
  for (let done = 0; done < bytes.length;) done += stream.writeSync(bytes.subarray(done));
}

/** Prints a result. */
export function print(text: string): void {
  write(Deno.stdout, `${text}\n`);
}

/** Prints a note, a warning or an error, over any progress bar. */
export function printError(text: string): void {
  clearProgress();
  write(Deno.stderr, `${text}\n`);
}

/** Colours text that is bound for stdout, if that is a terminal. */
export function colour(style: Style, text: string): string {
  const plain = Deno.noColor || !Deno.stdout.isTerminal();
  return plain ? text : styleText(style, text, { validateStream: false });
}

/** Draws a progress bar on stderr, if that is a terminal. */
export function showProgress(done: number, total: number, label: string): void {
  if (!Deno.stderr.isTerminal()) return;
  const filled = Math.round(BAR_WIDTH * done / total);
  const line = `${"█".repeat(filled).padEnd(BAR_WIDTH, "░")} ${done}/${total} ${label}`;
  write(Deno.stderr, CLEAR_LINE + line.slice(0, (Deno.consoleSize().columns || 80) - 1));
}

/** Removes the progress bar. */
export function clearProgress(): void {
  if (Deno.stderr.isTerminal()) write(Deno.stderr, CLEAR_LINE);
}
