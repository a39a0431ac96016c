import { InputError } from "../../../kernels/runtime/mod.ts";
import { assertOutput } from "../../files.ts";
import { inputFile, readBytes } from "../../formats/file_bytes.ts";

/** How every report and page has begun, since the first. */
const OPENING =
  /^<!doctype html>\s+<html lang="en">.*<link rel="icon" href="data:,">\s+<title>kgauge[:<]/s;

const OPENING_BYTES = 1024;

/** Fails unless a report or a page may be written at `path`. */
export async function assertWebPageOutput(path: string, reads: readonly string[]): Promise<void> {
  if (/\.(json|toml|wgsl)$/i.test(path)) {
    throw new InputError(`-o writes a web page, so name it such as kgauge.html, not ${path}`);
  }
  await assertOutput(path, reads, async () => {
    const file = await inputFile(path);
    const opening = await readBytes(file, 0, Math.min(file.size, OPENING_BYTES));
    if (OPENING.test(new TextDecoder().decode(opening))) return;
    return "it holds something other than a page of kgauge's";
  });
}
