import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { InputError } from "../../kernels/runtime/mod.ts";
import { readRun } from "../../tools/read_results.ts";
import { partsOf } from "../../bench/results/ids.ts";
import { runOf, stored, timedResult } from "../fixtures/results/runs.ts";
import { temporaryFolder } from "../support/cli.ts";

const RESULT = timedResult("a/b/f32/4×4/tuned", 1000);

async function read(contents: string | Uint8Array) {
  using folder = temporaryFolder();
  await Deno.writeFile(`${folder.path}/run.json`, Buffer.from(contents));
  return await readRun(`${folder.path}/run.json`);
}

Deno.test("stored schema 1 files open with every field", async () => {
  for (const command of ["bench", "peaks", "selftest", "sweep"]) {
    const path = stored(`schema1_${command}.json`);
    const run = await readRun(path);
    assert.equal(run.command, command);
    assert.deepEqual(run, JSON.parse(await Deno.readTextFile(path)));
  }
});

Deno.test("the required fields are enough, and unknown ones are kept", async () => {
  const run = { ...runOf([]), host: "ci", results: [{ ...RESULT, watts: 3 }] };
  assert.deepEqual(await read(JSON.stringify(run)), run);
});

Deno.test("null stands for an absent field, and for an unbounded error", async () => {
  const error = { maxAbs: Infinity, maxUlp: 2 };
  const results = [{ id: "x", status: "fail", reason: null, medianNs: null, error }];
  const run = await read(JSON.stringify({ ...runOf([]), roofs: null, results }));
  assert.equal(run.roofs, undefined);
  assert.equal(run.results[0].medianNs, undefined);
  assert.deepEqual(run.results[0].error, error);
});

Deno.test("files as Windows saves them read like clean ones", async () => {
  const run = runOf([RESULT]);
  const text = `\ufeff${JSON.stringify(run, null, 2).replaceAll("\n", "\r\n")}\r\n`;
  for (const bytes of [text, Buffer.from(text, "utf16le"), Buffer.from(text, "utf16le").swap16()]) {
    assert.deepEqual(await read(bytes), run);
  }
});

Deno.test("a bad file gets a message that names the file and the cause", async () => {
  const withResult = (changes: object) => JSON.stringify(runOf([{ ...RESULT, ...changes }]));
  const faults: [string, RegExp][] = [
    ["", /is empty/],
    ['{"schema":1,"resu', /is not JSON .* -o FILE/],
    ["\x1b[31mid status", /is not JSON/],
    ["null", /not a file of kgauge results/],
    ['{"schema":2,"runs":{}}', /has schema 2, .* reads schema 1/],
    ['{"schema":1,"results":[]}', /device is missing/],
    [withResult({ status: "ok" }), /results\.0\.status/],
    [withResult({ medianNs: "46100" }), /results\.0\.medianNs/],
    [withResult({ medianNs: 0 }), /results\.0\.medianNs/],
    [withResult({ medianNs: undefined }), /samplesNs but no medianNs/],
    [withResult({ samplesNs: [1, -1] }), /results\.0\.samplesNs\.1/],
    [JSON.stringify(runOf([RESULT, RESULT])), /2 results for a\/b\/f32/],
  ];
  for (const [contents, cause] of faults) {
    await assert.rejects(read(contents), (error: Error) => {
      assert.match(error.message, cause);
      return error instanceof InputError && error.message.includes("run.json");
    });
  }
});

Deno.test("a missing file, a folder and a huge file are refused", async () => {
  using folder = temporaryFolder();
  const path = `${folder.path}/run.json`;
  await assert.rejects(readRun(path), /cannot read .*run\.json/);
  await assert.rejects(readRun(folder.path), InputError);
  await Deno.writeTextFile(path, "");
  await Deno.truncate(path, 2 ** 28 + 1);
  await assert.rejects(readRun(path), /over the 256 MiB/);
});

Deno.test("an id splits at its first three slashes and its last", () => {
  assert.deepEqual(partsOf("try/op/f32/dir/a.wgsl/mine"), {
    caseId: "try/op/f32/dir/a.wgsl",
    family: "try",
    operation: "op",
    dtype: "f32",
    name: "dir/a.wgsl",
    variant: "mine",
  });
  assert.equal(partsOf("alone").caseId, "alone");
});
