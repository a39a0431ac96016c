import assert from "node:assert/strict";
import { assertWritable, replaceFile } from "../../tools/files.ts";
import { outcomeOf, ROOT, temporaryFolder } from "../support/cli.ts";

const namesIn = (path: string) => Array.from(Deno.readDirSync(path), ({ name }) => name);

Deno.test("a write that fails leaves the old file, and nothing else", async () => {
  using folder = temporaryFolder();
  const path = `${folder.path}/out`;
  await replaceFile(path, "old");
  const broken = new ReadableStream({ pull: (stream) => stream.error(new Error("cut off")) });
  await assert.rejects(replaceFile(path, broken), /cut off/);
  assert.deepEqual([namesIn(folder.path), Deno.readTextFileSync(path)], [["out"], "old"]);
  for (const write of [assertWritable, (to: string) => replaceFile(to, "new")]) {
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
