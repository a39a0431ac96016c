import { fstatSync, rmSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { InputError } from "../kernels/runtime/mod.ts";
import { readText } from "./read_file.ts";
import { holdsResults } from "./read_results.ts";
import { withFileErrors } from "./system_errors.ts";
import { beforeExit, listening } from "./interrupt.ts";
import { writeStdout } from "./output/terminal.ts";

type Contents = string | Uint8Array | ReadableStream<Uint8Array>;

const BLANK_BYTES = 8;

/** A plain file, which is first written at `temporary`. */
interface PlainFile {
  target: string;
  temporary: string;
  mode?: number;
  /** Whether to copy over it, since a rename would part it from its hard links or its owner. */
  inPlace: boolean;
}

/** Where an output goes: to a plain file, or directly to a pipe, a device, or 1 for stdout. */
export type Destination = PlainFile | { target: string | 1; temporary?: undefined };

/** Says what a file holds that replacing it would lose, if anything. */
export type LossCheck = (path: string) => Promise<string | undefined>;

/** Whether an output's path means stdout. Deno opens `/dev/stdout` only with every permission. */
export function isStdout(path: string | undefined): boolean {
  return path === "-" || path === "/dev/stdout";
}

async function statIfPresent(path: string): Promise<Deno.FileInfo | undefined> {
  try {
    return await Deno.stat(path);
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
}

/** The file at the end of any links, which need not exist yet. */
async function followLinks(path: string): Promise<string> {
  const folder = await Deno.realPath(dirname(path));
  const link = await Deno.readLink(path).catch(() => undefined);
  return link === undefined ? join(folder, basename(path)) : followLinks(resolve(folder, link));
}

/** How a path is written: a plain file by way of a temporary one, and anything else directly. */
export function destinationOf(path: string): Promise<Destination> {
  const refusal = (cause: string): InputError => new InputError(`cannot write ${path}: ${cause}`);
  return withFileErrors(`write ${path}`, async (): Promise<Destination> => {
    if (path === "") {
      throw new InputError("the output's path is empty; name a file, or - for stdout");
    }
    if (isStdout(path)) return { target: 1 };
    const old = await statIfPresent(path).catch((error) => {
      if (!(error instanceof Deno.errors.NotCapable) || !/all access/.test(error.message)) {
        throw error;
      }
      throw refusal("Deno opens it only with --allow-all; -o - writes to stdout");
    });
    if (old?.isDirectory || /[\\/]$/.test(path)) throw refusal("it is a folder");
    if (old?.isSocket || old?.isBlockDevice) throw refusal("it is no file or pipe");
    if (old && !old.isFile) return { target: path };
    const mode = old?.mode ? old.mode & 0o777 : undefined;
    // Root may write to anything, and a rename asks nobody.
    if (mode !== undefined && (mode & 0o222) === 0) throw refusal("it is read-only");
    if (old) (await Deno.open(path, { write: true })).close();

    const target = await followLinks(path);
    const temporary = join(dirname(target), `.kgauge-${crypto.randomUUID()}.tmp`);
    // Nothing waits between making and removing it, so that no first signal can leave it behind.
    Deno.createSync(temporary).close();
    const { uid, gid } = Deno.statSync(temporary);
    Deno.removeSync(temporary);
    const inPlace = old !== undefined && (old.nlink! > 1 || old.uid !== uid || old.gid !== gid);
    return { target, temporary, mode, inPlace };
  });
}

const unlessResults: LossCheck = async (path) =>
  await holdsResults(path) ? undefined : "it holds something other than results";

/** Whether two paths lead to one file. `-` is stdin. */
export async function isSameFile(path: string, other: string): Promise<boolean> {
  const [first, second] = await Promise.all(
    [path, other].map((it) => it === "-" ? fstatSync(0) : Deno.stat(it).catch(() => undefined)),
  );
  return first !== undefined && first.ino === second?.ino && first.dev === second.dev;
}

/** Fails unless each of a command's outputs can be written, and would replace none of the others. */
export async function assertDistinct(outputs: readonly (string | undefined)[]): Promise<void> {
  const earlier: string[] = [];
  for (const path of outputs.filter((it) => it !== undefined)) {
    const { target, temporary } = await destinationOf(path);
    if (temporary === undefined) continue;
    for (const other of earlier) {
      if (other !== target && !await isSameFile(other, target)) continue;
      throw new InputError(`cannot write ${path}: two outputs name this file; give each its own`);
    }
    earlier.push(target);
  }
}

/** Editors and `echo` make an empty file with a line end or a byte-order mark in it. */
async function isBlank(path: string, size: number): Promise<boolean> {
  return size <= BLANK_BYTES && !(await readText(path, { mostMiB: 1, what: "a file" })).trim();
}

/**
 * Fails before any long work if `path` is no place for an output: if it is stdin, or in `reads`, or
 * a file that is not empty and holds something that the output would not replace in kind.
 */
export async function assertOutput(
  path: string,
  reads: readonly (string | undefined)[] = [],
  lossOf: LossCheck = unlessResults,
): Promise<void> {
  if (!(await destinationOf(path)).temporary) return;
  const output = await statIfPresent(path);
  if (!output) return;
  for (const read of [...reads.filter((it) => it !== undefined), "-"]) {
    if (!await isSameFile(path, read)) continue;
    const source = read === path ? "" : ` as ${read === "-" ? "stdin" : read}`;
    throw new InputError(
      `cannot write ${path}: this command reads it${source}; name another output`,
    );
  }
  const loss = !await isBlank(path, output.size) && await lossOf(path);
  if (!loss) return;
  throw new InputError(
    `cannot write ${path}: ${loss}; name another file, or delete this one first`,
  );
}

function putInPlace({ temporary, target, inPlace }: PlainFile): void {
  if (inPlace) Deno.copyFileSync(temporary, target);
  else Deno.renameSync(temporary, target);
}

/** Replaces a file before anything else can run. A failure is left for `replaceFile` to report. */
export function tryReplaceNow(file: PlainFile, text: string): void {
  try {
    Deno.writeTextFileSync(file.temporary, text, { mode: file.mode });
    putInPlace(file);
  } catch {
    // The old file is still whole.
  } finally {
    rmSync(file.temporary, { force: true });
  }
}

/**
 * Writes an output, through links and pipes. A plain file keeps its mode, and is replaced only once
 * all is written: after a failure or a signal, the old one stays as it was.
 */
export async function replaceFile(path: string, contents: Contents): Promise<void> {
  const data = typeof contents === "string" ? new TextEncoder().encode(contents) : contents;
  const file = await destinationOf(path);
  if (file.target === 1) {
    for await (const bytes of data instanceof Uint8Array ? [data] : data) writeStdout(bytes);
    return;
  }
  await withFileErrors(`write ${path}`, async () => {
    if (file.temporary === undefined) return await Deno.writeFile(path, data, { create: false });
    await listening();
    const discard = (): void => rmSync(file.temporary, { force: true });
    using guards = new DisposableStack();
    guards.use(beforeExit(discard));
    guards.defer(discard);
    // Made at once, since a write on another thread could otherwise make it after `discard`.
    Deno.writeFileSync(file.temporary, new Uint8Array(), { mode: file.mode });
    await Deno.writeFile(file.temporary, data, { create: false });
    putInPlace(file);
  });
}
