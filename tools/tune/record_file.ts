import { emptyRecord, parseRecord, type TuningRecord } from "../../bench/tune/record.ts";
import type { Gpu } from "../../kernels/runtime/mod.ts";
import { destinationOf, replaceFile } from "../files.ts";
import { readText } from "../read_file.ts";
import { withFileErrors } from "../system_errors.ts";

/** Opens and locks the file that is at `path` now: the last holder may have replaced it. */
async function lock(path: string): Promise<Deno.FsFile> {
  while (true) {
    const file = await Deno.open(path, { read: true, write: true, create: true });
    await file.lock(true);
    if ((await file.stat()).ino === (await Deno.stat(path)).ino) return file;
    file.close();
  }
}

export function textOf(record: TuningRecord): string {
  return `${JSON.stringify(record, undefined, 2)}\n`;
}

/** The record at `path`, which must be this device's; or an empty one if there is none yet. */
export async function readRecord(path: string, gpu: Gpu): Promise<TuningRecord> {
  const exists = (await destinationOf(path)).temporary && await Deno.stat(path).catch(() => false);
  if (!exists) return emptyRecord(gpu);
  return parseRecord(
    await readText(path, { mostMiB: 16, what: "a tuning file" }),
    path,
    gpu,
  );
}

/** Applies a change to the file as it is now, so that another `tune` loses nothing. */
export function updateRecord(
  path: string,
  gpu: Gpu,
  change: (record: TuningRecord) => void,
): Promise<TuningRecord> {
  return withFileErrors(`write ${path}`, async () => {
    using file = await lock(path);
    // Through the handle, since on Windows the lock keeps every other reader out.
    const bytes = new Uint8Array((await file.stat()).size);
    for (let done = 0; done < bytes.length;) {
      done += await file.read(bytes.subarray(done)) ?? Infinity;
    }
    const record = parseRecord(new TextDecoder().decode(bytes), path, gpu);
    change(record);
    await replaceFile(path, textOf(record));
    return record;
  });
}
