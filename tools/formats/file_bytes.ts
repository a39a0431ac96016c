import { InputError } from "../../kernels/runtime/mod.ts";
import { withFileErrors } from "../system_errors.ts";

/** A regular file, of which only parts will be read. */
export interface InputFile {
  /** The path as the user gave it. */
  readonly path: string;
  /** Its length in bytes. */
  readonly size: number;
}

const LONGEST_QUOTE = 120;

/** The file at `path`, which must be a regular one. */
export async function inputFile(path: string): Promise<InputFile> {
  const { isFile, isDirectory, size } = await withFileErrors(`read ${path}`, () => Deno.stat(path));
  if (isFile) return { path, size };
  const cause = isDirectory ? "a folder; name a file in it" : "a pipe or device; save it to a file";
  throw new InputError(`cannot read ${path}: it is ${cause}`);
}

/** Text from a file as messages show it: in quotes, short, and on one line. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text);
}

/** Throws unless the file has at least `bytes` bytes. */
export function assertReaches({ path, size }: InputFile, bytes: number): void {
  if (size >= bytes) return;
  throw new InputError(
    `${path} is truncated: it has ${size} bytes, and needs ${bytes}; copy or save it again`,
  );
}

/** Fills `target` from a position in a file. */
export function readInto({ path }: InputFile, position: number, target: Uint8Array): Promise<void> {
  return withFileErrors(`read ${path}`, async () => {
    using handle = await Deno.open(path);
    await handle.seek(position, Deno.SeekMode.Start);
    for (let done = 0; done < target.length;) {
      const count = await handle.read(target.subarray(done));
      if (count === null) throw new InputError(`${path} shrank while it was being read`);
      done += count;
    }
  });
}

/** Reads `length` bytes from a position in a file. */
export async function readBytes(
  file: InputFile,
  position: number,
  length: number,
): Promise<Uint8Array<ArrayBuffer>> {
  assertReaches(file, position + length);
  const bytes = new Uint8Array(length);
  await readInto(file, position, bytes);
  return bytes;
}
