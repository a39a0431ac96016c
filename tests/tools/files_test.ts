import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { writeFileSync } from "node:fs";
import { assertDistinct, assertOutput, replaceFile } from "../../tools/files.ts";
import { openTensorSources } from "../../tools/formats/tensor_files.ts";
import { readJson } from "../../tools/read_results.ts";
import { tensorLoss } from "../../tools/run/output_files.ts";
import { outcomeOf, ROOT, temporaryFolder } from "../support/cli.ts";
import { FIXTURES, vectorsBytes } from "./formats/support.ts";

const namesIn = (path: string) => Array.from(Deno.readDirSync(path), ({ name }) => name);

Deno.test("a write that fails leaves the old file, and nothing else", async () => {
  using folder = temporaryFolder();
  const path = `${folder.path}/out`;
  await replaceFile(path, "old");
  const broken = new ReadableStream({ pull: (stream) => stream.error(new Error("cut off")) });
  await assert.rejects(replaceFile(path, broken), /cut off/);
  assert.deepEqual([namesIn(folder.path), Deno.readTextFileSync(path)], [["out"], "old"]);
  for (const write of [assertOutput, (to: string) => replaceFile(to, "new")]) {
    await assert.rejects(write(`${folder.path}/no/out`), {
      name: "InputError",
      message: /no\/out/,
    });
    await assert.rejects(write(`${path}/out`), { name: "InputError", message: /cannot write/ });
  }
});

for (const handled of [false, true]) {
  const setting = handled ? "within a command that winds down by itself" : "alone";
  Deno.test(`Ctrl-C during a write leaves the old file, and nothing else: ${setting}`, async () => {
    using folder = temporaryFolder();
    Deno.writeTextFileSync(`${folder.path}/out`, "old");
    const script = `
      import { replaceFile } from "${new URL("../../tools/files.ts", import.meta.url)}";
      import { onInterrupt } from "${new URL("../../tools/interrupt.ts", import.meta.url)}";
      if (${handled}) onInterrupt(() => setTimeout(() => Deno.exit(42), 50));
      await replaceFile("out", ReadableStream.from(async function* () {
        yield new Uint8Array(8);
        Deno.kill(Deno.pid, "SIGINT");
        await new Promise((resolve) => setTimeout(resolve, 60_000));
      }()));`;
    const { code, stderr } = await outcomeOf(new Deno.Command(Deno.execPath(), {
      args: ["eval", "-q", "-c", `${ROOT}deno.json`, script],
      cwd: folder.path,
      stdout: "piped",
      stderr: "piped",
    }).spawn());
    assert.equal(code, handled ? 42 : 130, stderr);
    assert.deepEqual(namesIn(folder.path), ["out"]);
    assert.equal(Deno.readTextFileSync(`${folder.path}/out`), "old");
  });
}

Deno.test("an output goes through links and pipes, and keeps its mode", async () => {
  using folder = temporaryFolder();
  const [file, soft, hard, dangling, pipe] = ["file", "soft", "hard", "dangling", "pipe"]
    .map((name) => `${folder.path}/${name}`);
  Deno.writeTextFileSync(file, "old", { mode: 0o600 });
  Deno.symlinkSync("file", soft);
  await replaceFile(soft, "soft");
  assert.deepEqual([Deno.readTextFileSync(file), Deno.lstatSync(soft).isSymlink], ["soft", true]);
  Deno.linkSync(file, hard);
  await replaceFile(hard, "hard");
  assert.deepEqual([Deno.readTextFileSync(file), Deno.statSync(file).mode! & 0o777], [
    "hard",
    0o600,
  ]);

  Deno.symlinkSync("new", dangling);
  await replaceFile(dangling, "new");
  assert.equal(Deno.readTextFileSync(`${folder.path}/new`), "new");

  assert.ok(new Deno.Command("mkfifo", { args: [pipe] }).outputSync().success);
  await assertOutput(pipe);
  const [piped] = await Promise.all([Deno.readTextFile(pipe), replaceFile(pipe, "piped")]);
  assert.deepEqual([piped, Deno.statSync(pipe).isFifo], ["piped", true]);
  assert.equal(namesIn(folder.path).length, 6);
});

Deno.test("an output is refused if it is read-only, nameless, or an input by any name", async () => {
  using folder = temporaryFolder();
  const [file, link, loop] = ["file", "link", "loop"].map((name) => `${folder.path}/${name}`);
  Deno.writeTextFileSync(file, "");
  Deno.symlinkSync("file", link);
  Deno.symlinkSync("loop", loop);
  const refused = (attempt: Promise<void>, message: RegExp) =>
    assert.rejects(attempt, { name: "InputError", message });
  await assertOutput(file, [`${folder.path}/absent`, undefined]);
  await refused(assertOutput(link, [file]), /link: this command reads it as .*file/);
  await refused(assertOutput(loop), /levels of symbolic links/);
  await refused(assertOutput(""), /empty/);
  Deno.chmodSync(file, 0o444);
  await refused(replaceFile(link, "new"), /read-only/);
  assert.equal(Deno.readTextFileSync(file), "");
});

Deno.test("two outputs may not be one file, even if it does not exist yet", async () => {
  using folder = temporaryFolder();
  const [file, link, hard, other] = ["file", "link", "hard", "other"]
    .map((name) => `${folder.path}/${name}`);
  Deno.symlinkSync("file", link);
  Deno.symlinkSync(".", `${folder.path}/here`);
  await assertDistinct([file, undefined, other, "/dev/null", "/dev/null"]);
  for (const twin of [file, link, `${folder.path}/here/file`]) {
    await assert.rejects(assertDistinct([file, other, twin]), /two outputs name this file/);
  }
  Deno.writeTextFileSync(file, "");
  Deno.linkSync(file, hard);
  await assert.rejects(assertDistinct([file, hard]), /two outputs name this file/);
});

Deno.test("results replace only an empty file, or other results", async () => {
  using folder = temporaryFolder();
  const path = `${folder.path}/out.json`;
  const run = { schema: 1, device: { name: "a" }, results: [{ id: "a", status: "pass" }] };
  const json = JSON.stringify;
  const wide = Buffer.from(`\uFEFF${json(run)}`, "utf16le");
  for (const old of ["", "\uFEFF\r\n", json(run), json({ schema: 2, runs: [run] }), wide]) {
    writeFileSync(path, old);
    await assertOutput(path);
  }
  const foreign = [
    "fn main() {}",
    "{}",
    "null",
    json({ schema: 1, results: [1] }),
    `${json(run)} mine`,
  ];
  for (const old of foreign) {
    writeFileSync(path, old);
    await assert.rejects(assertOutput(path), /something other than results; name another file/);
  }
});

Deno.test("run replaces its input or an earlier output, and no other tensors", async () => {
  using folder = temporaryFolder();
  const at = (name: string) => `${folder.path}/${name}`;
  const held = {
    x: { x: [1] },
    y: { y: [1] },
    model: { x: [1], w: [2] },
    both: { x: [1], y: [2] },
  };
  for (const [name, tensors] of Object.entries(held)) {
    writeFileSync(at(`${name}.safetensors`), vectorsBytes(tensors));
  }
  for (const name of ["text.npy", "text.safetensors"]) {
    writeFileSync(at(name), "some notes of mine");
  }
  writeFileSync(at("y.npy"), Deno.readFileSync(`${FIXTURES}/vector.npy`));
  const check = async (input: string, output: string) => {
    const sources = await openTensorSources([at(input)], "x");
    const lossOf = tensorLoss(
      { path: at(output), names: ["y"] },
      [sources.need("x")],
      sources.wholeFiles,
    );
    await assertOutput(at(output), [], lossOf);
  };
  await check("x.safetensors", "y.safetensors");
  await check("x.safetensors", "y.npy");
  await check("model.safetensors", "model.safetensors");
  await check("both.safetensors:x", "both.safetensors");
  await assert.rejects(check("x.safetensors", "model.safetensors"), /lose its tensors "x", "w"/);
  await assert.rejects(check("model.safetensors:x", "model.safetensors"), /lose its tensors "w"/);
  for (const name of ["text.npy", "text.safetensors"]) {
    await assert.rejects(check("x.safetensors", name), /it is not a \.\w+ file/);
  }
});

Deno.test("results that would fill the memory are refused", async () => {
  using folder = temporaryFolder();
  for (const text of ["[".repeat(7e6), `{${'"":0,'.repeat(6e6)}`]) {
    writeFileSync(`${folder.path}/many.json`, text);
    await assert.rejects(readJson(`${folder.path}/many.json`), /too many values/);
  }
});
