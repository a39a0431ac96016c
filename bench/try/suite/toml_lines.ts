import { parse } from "smol-toml";

/** Past this, finding a line would take long, and the key's path has to do. */
const MOST_LINES = 2000;

function holds(lines: readonly string[], path: readonly unknown[]): boolean | undefined {
  let found: unknown;
  try {
    found = parse(lines.join("\n"));
  } catch {
    return undefined;
  }
  for (const key of path) {
    // The schema sees a lone item as a list of one.
    if (key !== 0 || Array.isArray(found)) found = Object(found)[key as string];
  }
  return found !== undefined;
}

/**
 * The line of the key at `path`. The parser keeps no places, so this is the first line after which
 * the text has that key; or inside a value of several lines, the first that spells it.
 */
export function lineOf(text: string, path: readonly unknown[]): number | undefined {
  const lines = text.split(/\r?\n/);
  let lastWithout = 0;
  for (let count = 1; count <= Math.min(lines.length, MOST_LINES); count++) {
    const has = holds(lines.slice(0, count), path);
    if (has === false) lastWithout = count;
    if (!has) continue;
    const key = String(path.findLast((it) => typeof it === "string"));
    const within = lines.slice(lastWithout, count).findIndex((line) => line.includes(key));
    return lastWithout + Math.max(within, 0) + 1;
  }
}
