import { createHash } from "node:crypto";
import { dirname, relative, resolve } from "node:path";
import { OPERATIONS } from "../../bench/families.ts";
import { flagOf } from "../../bench/cases/options.ts";
import type { Files } from "../../bench/try/files.ts";
import { formatSuite, parseSuite, type Suite } from "../../bench/try/suite/suite.ts";
import { InputError } from "../../kernels/runtime/mod.ts";
import { assertOutput, replaceFile } from "../files.ts";
import { givenOptions } from "../operation_flags.ts";
import { readText } from "../read_file.ts";
import { KERNEL_FLAGS, type TryFlags } from "./flags.ts";

/** Whether an argument names a suite, and not a shader. */
export function isSuite(path = ""): boolean {
  return /\.toml$/i.test(path);
}

/** Reads a suite. Flags that describe work would be ambiguous among its kernels. */
export async function readSuite(path: string, files: Files, flags: TryFlags): Promise<Suite> {
  const stray = [...KERNEL_FLAGS, "save" as const].find((flag) => flags[flag] !== undefined) ??
    Object.keys(givenOptions(flags))[0];
  if (stray) throw new InputError(`${flagOf(stray)} cannot go with a suite; say it in ${path}`);
  return parseSuite(await files.text(path), path, OPERATIONS);
}

/** A suite as TOML, with its paths as seen from the folder of `path`. */
export function suiteText(suite: Suite, path: string): string {
  const folder = dirname(resolve(path));
  return formatSuite(suite, (file) => relative(folder, resolve(file)).replaceAll("\\", "/"));
}

/** Git and editors change line ends and blank lines, which is no edit. */
function linesOf(text: string): string[] {
  return text.split("\n").map((line) => line.trimEnd()).filter(Boolean);
}

/** A hand edit can look just like what `--save` writes, so only a checksum can tell them apart. */
function checksumLine(lines: readonly string[]): string {
  const sum = createHash("sha256").update(lines.join("\n")).digest("hex").slice(0, 12);
  return `# From kgauge try --save, which will not overwrite your edits. Checksum: ${sum}`;
}

/** Whether `old` is as `--save` left it, or else has no line that `text` lacks. */
function losesNothing(old: string, text: string): boolean {
  const [first, ...rest] = linesOf(old);
  const fresh = linesOf(text).values();
  return first === checksumLine(rest) ||
    linesOf(old).every((line) => fresh.some((it) => it === line));
}

/** Throws unless `suite` can be saved at `path`, and gives the function that saves it. */
export async function prepareSave(
  path: string,
  suite: Suite,
  reads: readonly (string | undefined)[],
): Promise<() => Promise<void>> {
  if (!isSuite(path)) throw new InputError(`--save needs a name that ends in .toml, not "${path}"`);
  const body = suiteText(suite, path);
  const text = `${checksumLine(linesOf(body))}\n${body}`;
  const assertSafe = (): Promise<void> =>
    assertOutput(path, reads, async () => {
      if (losesNothing(await readText(path, { mostMiB: 1, what: "a suite" }), text)) return;
      return "it has lines that --save did not write (to add to a suite, copy from a new file)";
    });
  await assertSafe();
  // The file may have been edited while the kernels ran.
  return () => assertSafe().then(() => replaceFile(path, text));
}
