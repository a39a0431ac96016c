import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { safetensorsHeader } from "../../../tools/formats/safetensors.ts";
import { openTensorSources } from "../../../tools/formats/tensor_files.ts";
import { temporaryFolder } from "../../support/cli.ts";
import { assertRefused, contentsOf, safetensorsBytes, vectorsBytes } from "./support.ts";

async function readX(bytes: Uint8Array) {
  using folder = temporaryFolder();
  const path = `${folder.path}/in.safetensors`;
  Deno.writeFileSync(path, bytes);
  return await contentsOf((await openTensorSources([path])).need("x"));
}

function entry(dtype: string, shape: unknown[], from: number, to: number) {
  return { dtype, shape, data_offsets: [from, to] };
}

Deno.test("safetensors: reads an unaligned tensor beside ones that it could not use", async () => {
  const header = {
    x: entry("F32", [], 1, 5),
    nothing: entry("F32", [0, 7], 1, 1),
    quantised: entry("F8_E4M3", [1], 0, 1),
    deep: entry("U8", Array(9).fill(1), 5, 6),
    __metadata__: { format: "pt" },
  };
  const bytes = safetensorsBytes(header, Uint8Array.of(9, 0, 0, 0x20, 0xc0, 9));
  assert.deepEqual(await readX(bytes), { dtype: "f32", shape: [], values: [-2.5] });
});

Deno.test("safetensors: writes an aligned header with the tensors end to end", () => {
  const header = Buffer.from(safetensorsHeader([
    ["post", { dtype: "f32", shape: [2] }],
    ["y", { dtype: "bf16", shape: [3, 1] }],
  ]));
  assert.equal(header.length % 8, 0);
  assert.equal(header.readBigUInt64LE(), BigInt(header.length - 8));
  assert.deepEqual(JSON.parse(header.toString("utf8", 8)), {
    post: entry("F32", [2], 0, 8),
    y: entry("BF16", [3, 1], 8, 14),
  });
});

Deno.test("safetensors: a file cut anywhere is refused", async () => {
  const whole = vectorsBytes({ x: [1], other: [2] });
  for (let length = 1; length < whole.length; length++) {
    await assertRefused(() => readX(whole.subarray(0, length)), /truncated/);
  }
});

Deno.test("safetensors: each fault is named", async () => {
  const withData = (header: unknown, bytes = 4) => safetensorsBytes(header, new Uint8Array(bytes));
  const x = entry("F32", [1], 0, 4);
  const refusals: [Uint8Array, RegExp][] = [
    [new Uint8Array(), /is empty/],
    [Buffer.from("version https://git-lfs"), /Git LFS pointer/],
    [new Uint8Array(BigUint64Array.of(2n ** 24n + 1n).buffer), /the limit is 16777216/],
    [withData("{x"), /not JSON/],
    [withData([]), /not a JSON object/],
    [withData({ x, __metadata__: { step: 1 } }), /__metadata__/],
    [withData({ x: null }), /"x" has no valid description/],
    [withData({ x: { ...x, shape: [-1] } }), /no valid shape/],
    [withData({ x: { ...x, shape: [0.5] } }), /no valid shape/],
    [withData({ x: { ...x, data_offsets: [0] } }), /no valid data_offsets/],
    [withData({ x: { ...x, shape: [2] } }), /has 4 bytes, but its shape and dtype need 8/],
    [withData({ x, twin: x }), /gap or an overlap/],
    [withData({ x: entry("F32", [1], 4, 8) }, 8), /gap or an overlap/],
    [withData({ x }, 7), /3 bytes follow/],
    [withData({ x: entry("I16", [2], 0, 4) }), /dtype "I16"; convert it/],
    [withData({ x: { ...x, shape: Array(9).fill(1) } }), /rank 9; the limit is 8/],
    [withData({ x: entry("F32", [0, 2 ** 32], 0, 0) }, 0), /limit is 4294967295 elements/],
    [withData({ "\x1b[2J": x }), /missing; the inputs have "\\u001b\[2J"/],
  ];
  for (const [bytes, message] of refusals) await assertRefused(() => readX(bytes), message);
});

Deno.test("safetensors: one tensor is read from the end of a 64 GB checkpoint", async () => {
  using folder = temporaryFolder();
  const path = `${folder.path}/model.safetensors`;
  const skipped = 64e9;
  const header = safetensorsBytes({
    "embed.weight": entry("F32", [skipped / 4], 0, skipped),
    "norm.weight": entry("F32", [2], skipped, skipped + 8),
  });
  // The file is sparse: reading or holding what is skipped would exhaust the memory.
  Deno.writeFileSync(path, header);
  Deno.truncateSync(path, header.length + skipped);
  Deno.writeFileSync(path, new Uint8Array(Float32Array.of(3, 4).buffer), { append: true });
  const sources = await openTensorSources([`x=${path}:norm.weight`]);
  assert.deepEqual((await contentsOf(sources.need("x"))).values, [3, 4]);
});
