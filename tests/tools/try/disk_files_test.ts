import assert from "node:assert/strict";
import type { Files } from "../../../bench/try/files.ts";
import { loadReference } from "../../../bench/try/work/function_reference.ts";
import { readWhole } from "../../../tools/read_file.ts";
import { diskFiles } from "../../../tools/try/disk_files.ts";
import { temporaryFolder } from "../../support/cli.ts";

async function call(files: Files, path: string) {
  const { compute } = await loadReference(path, files);
  const x = Object.assign(Float64Array.of(1, 2), { shape: [1, 2], dtype: "f32" as const });
  return await compute({ x }, { N: 7 });
}

Deno.test("a watched reference is read again with the files that it imports", async () => {
  using folder = temporaryFolder();
  const [reference, helper] = ["ref.ts", "helper.ts"].map((name) => `${folder.path}/${name}`);
  await Deno.writeTextFile(reference, 'export { default } from "./helper.ts";');
  const reads: string[] = [];
  for (const value of [1, 2]) {
    await Deno.writeTextFile(helper, `export default () => ${value} as number;`);
    using files = diskFiles(reads, { followsImports: true });
    assert.equal(await call(files, reference), value);
  }
  assert.deepEqual(reads, [reference, helper]);
});

Deno.test("a CommonJS reference is told what to use", async () => {
  using folder = temporaryFolder();
  await Deno.writeTextFile(`${folder.path}/ref.js`, "module.exports = () => 1;");
  using files = diskFiles();
  await assert.rejects(
    files.module(`${folder.path}/ref.js`),
    /use import and export default/,
  );
});

Deno.test("a reference gets shapes and sizes, and one that gives no answer is an error", async () => {
  using folder = temporaryFolder();
  const attempt = async (code: string) => {
    Deno.writeTextFileSync(`${folder.path}/ref.js`, code);
    using files = diskFiles();
    return await call(files, `${folder.path}/ref.js`);
  };
  const echo = "export const f = ({ x }, { N }) => [x[1], x.shape, x.dtype, N];";
  assert.deepEqual(await attempt(echo), [2, [1, 2], "f32", 7]);
  const ends = ["process.exit(0)", "Deno.exit(0)", "new Promise(() => {})"];
  for (
    const code of [
      `process.exit(0); ${echo}`,
      ...ends.map((end) => `export default () => ${end}`),
    ]
  ) {
    await assert.rejects(attempt(code), { name: "InputError", message: /ended with no answer/ });
  }
  const late =
    'export default () => new Promise(() => setTimeout(() => { throw new Error("late"); }))';
  await assert.rejects(attempt(late), /late/);
  await assert.rejects(attempt('export default () => Deno.chdir("/")'));
});

Deno.test("a file that has no end, or keeps its reader waiting, is refused", async () => {
  using folder = temporaryFolder();
  const [pipe, long] = [`${folder.path}/pipe`, `${folder.path}/long`];
  assert.ok(new Deno.Command("mkfifo", { args: [pipe] }).outputSync().success);
  using files = diskFiles();
  for (const path of ["/dev/zero", pipe]) {
    await assert.rejects(files.text(path), /it is a pipe or device/);
    await assert.rejects(files.module(path), /it is a pipe or device/);
  }
  await assert.rejects(files.text("<stdin>"), /cannot read/);
  await assert.rejects(readWhole("/dev/zero", { mostMiB: 1, what: "it" }), /over the 1 MiB/);
  const [piped] = await Promise.all([
    diskFiles([], { typed: [pipe] }).text(pipe),
    Deno.writeTextFile(pipe, "piped"),
  ]);
  assert.equal(piped, "piped");

  Deno.writeTextFileSync(long, " ".repeat(2 ** 20));
  await assert.rejects(
    Promise.all(Array.from({ length: 70 }, () => files.text(long))),
    /64 MiB in all/,
  );
});
