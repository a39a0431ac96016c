import { roundUp } from "../../../wgsl/read/values/types.ts";
import type { Device } from "./device.ts";
import { isDenos } from "./device_info.ts";
import { type Completion, firstError } from "./error_watch.ts";
import { InputError } from "./errors.ts";
import { MAP_FOR_READING, USAGE } from "./flags.ts";
import { STAGING_BYTES, type Storage } from "./storage.ts";

/** Uploads go in pieces, as the driver must find room for a copy of each. */
const PIECE_BYTES = 64 * 2 ** 20;

/** Deno copies each range that it maps. Copies of this size stay in the cache, and in used pages. */
const RANGE_BYTES = 256 * 2 ** 10;

const PAGE_BYTES = 4096;

function assertUsage({ buffer }: Storage, usage: "COPY_SRC" | "COPY_DST"): void {
  if (buffer.usage & USAGE[usage]) return;
  throw new InputError(`this transfer needs a buffer created with GPUBufferUsage.${usage}`);
}

/** Queues a write at a whole word's offset. A last partial word is padded with zeros. */
export function upload(
  { device, context }: Device,
  storage: Storage,
  offset: number,
  bytes: Uint8Array<ArrayBuffer>,
): void {
  // Deno panics on an empty write.
  if (bytes.length === 0) return;
  assertUsage(storage, "COPY_DST");
  const wholeWords = bytes.length - bytes.length % 4;
  const [, completion] = context.errors.capture(`uploading ${bytes.length} bytes`, () => {
    const write = (start: number, piece: Uint8Array<ArrayBuffer>): void =>
      device.queue.writeBuffer(storage.buffer, offset + start, piece);
    for (let start = 0; start < wholeWords; start += PIECE_BYTES) {
      write(start, bytes.subarray(start, Math.min(start + PIECE_BYTES, wholeWords)));
    }
    if (wholeWords < bytes.length) {
      const lastWord = new Uint8Array(4);
      lastWord.set(bytes.subarray(wholeWords));
      write(wholeWords, lastWord);
    }
  });
  context.queue.noteWrite(completion);
  const replacesAll = bytes.length >= storage.usedBytes;
  storage.contents = firstError([replacesAll ? storage.allocation : storage.contents, completion]);
}

/** Copies a mapped buffer's bytes, from `skipped` on, until `target` is full. */
function copyMapped(
  buffer: GPUBuffer,
  skipped: number,
  target: Uint8Array,
  freesRanges: boolean,
): void {
  const end = skipped + target.length;
  for (let from = 0; from < end; from += RANGE_BYTES) {
    const range = buffer.getMappedRange(from, Math.min(RANGE_BYTES, roundUp(end, 4) - from));
    const first = Math.max(skipped - from, 0);
    target.set(new Uint8Array(range).subarray(first, end - from), from + first - skipped);
    if (freesRanges) range.transfer(0);
  }
}

/** Fills `target` with the bytes from `start` on, as they are once the work queued so far has run. */
export async function download(
  { device, context }: Device,
  storage: Storage,
  start: number,
  target: Uint8Array,
): Promise<void> {
  const { allocator, errors, queue } = context;
  const end = start + target.length;
  if (end > start) assertUsage(storage, "COPY_SRC");
  const completions: Completion[] = [storage.contents];
  const pieces: { staging: Storage; from: number; size: number }[] = [];
  let isRead = false;
  try {
    // Every copy is submitted before the first await, so later work cannot change the result.
    for (let from = start - start % 4; from < end; from += STAGING_BYTES) {
      const size = Math.min(roundUp(end, 4) - from, STAGING_BYTES);
      const staging = allocator.takeStaging(size);
      pieces.push({ staging, from, size });
      completions.push(
        staging.allocation,
        queue.submit(
          "reading a tensor",
          (encoder) => encoder.copyBufferToBuffer(storage.buffer, from, staging.buffer, 0, size),
        ),
      );
    }
    await errors.raise(firstError(completions));
    await errors.wait("reading a tensor", async () => {
      const mapped = Promise.all(
        pieces.map(({ staging, size }) => staging.buffer.mapAsync(MAP_FOR_READING, 0, size)),
      );
      // The first write to a page costs several times the copy, so it is done during the wait.
      for (let i = 0; i < target.length; i += PAGE_BYTES) target[i] = 0;
      await mapped;
      for (const { staging: { buffer }, from } of pieces) {
        const part = target.subarray(Math.max(from - start, 0), from + STAGING_BYTES - start);
        copyMapped(buffer, Math.max(start - from, 0), part, isDenos(device));
        buffer.unmap();
      }
    });
    isRead = true;
  } finally {
    for (const { staging } of pieces) allocator.returnStaging(staging, isRead);
  }
}
