import { statSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { OPERATIONS } from "../../bench/families.ts";
import { flagOf } from "../../bench/cases/options.ts";
import { type Files, formatSuite, parseSuite, type Suite } from "../../bench/try/mod.ts";
import { InputError } from "../../kernels/runtime/mod.ts";
import { assertOutput, replaceFile } from "../files.ts";
import { givenOptions } from "../operation_flags.ts";
import { diskFiles } from "./disk_files.ts";
import { EXPERIMENT_FLAGS, type TryFlags } from "./flags.ts";

/** Whether an argument names a suite, and not a shader. */
export function isSuite(path = ""): boolean {
  return /\.toml$/i.test(path);
}

/** Reads a suite. Flags that describe work would be ambiguous among its kernels. */
export async function readSuite(path: string, files: Files, flags: TryFlags): Promise<Suite> {
  const stray = [...EXPERIMENT_FLAGS, "save" as const].find((flag) => flags[flag] !== undefined) ??
    Object.keys(givenOptions(flags))[0];
  if (stray) throw new InputError(`${flagOf(stray)} cannot go with a suite; say it in ${path}`);
  return parseSuite(await files.text(path), path, OPERATIONS);
}

/** Writes a suite of one kernel, unless that would lose others. */
export async function saveSuite(
  path: string,
  suite: Suite,
  reads: readonly string[],
): Promise<void> {
  if (!isSuite(path)) throw new InputError(`--save needs a name that ends in .toml, not "${path}"`);
  await assertOutput(path, reads);
  // Reading a pipe would wait for ever.
  const isFile = statSync(path, { throwIfNoEntry: false })?.isFile();
  if (isFile && (await diskFiles().text(path)).split("[[kernel]]").length > 2) {
    throw new InputError(`${path} has several kernels; save to another file, and copy from there`);
  }
  const fromSuite = (file: string): string =>
    relative(dirname(resolve(path)), resolve(file)).replaceAll("\\", "/");
  await replaceFile(path, formatSuite(suite, fromSuite));
}
