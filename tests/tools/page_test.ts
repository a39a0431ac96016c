import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { contentsOf, packSuite } from "../../tools/page/pack_suite.ts";
import { assertWebPageOutput, htmlFile } from "../../tools/report/html/html_file.ts";
import { browserOf } from "../../tools/page/worker/tasks.ts";
import { kgauge, temporaryFolder } from "../support/cli.ts";
import { saveTensors } from "./try/support.ts";

const SHADER = `@group(0) @binding(0) var<storage, read_write> y: array<f32>;
@compute @workgroup_size(1) fn main() { y[0] = 1; }`;

const SUITE = '[[kernel]]\nshader = "k.wgsl"\nout = { y = "f32[1]" }\n';

/** A folder that has the suite's in it, as `s`. */
function project(files: Record<string, string>) {
  const folder = temporaryFolder();
  Deno.mkdirSync(`${folder.path}/s`);
  for (const [name, text] of Object.entries({ "s/k.wgsl": SHADER, "s/s.toml": SUITE, ...files })) {
    Deno.writeTextFileSync(`${folder.path}/${name}`, text.replaceAll("$HERE", folder.path));
  }
  const pack = (...allowed: string[]) =>
    packSuite(`${folder.path}/s/s.toml`, allowed.map((it) => `${folder.path}/${it}`));
  return { ...folder, pack };
}

Deno.test("a page refuses what it cannot hold", async () => {
  const refusals = {
    'ref = "ref.js"': /ref.js, which imports other modules/,
    'ref = "bad.ts"': /cannot load .*bad.ts/,
    'ref = "none.js"': /cannot read .*none.js/,
    "shaep = 4": /s.toml: kernel 1: unknown key/,
  };
  for (const [line, message] of Object.entries(refusals)) {
    using folder = project({
      "s/s.toml": SUITE + line,
      "s/ref.js": 'import { one } from "./one.js";\nexport default () => [one];',
      "s/bad.ts": "export default (",
    });
    await assert.rejects(folder.pack(), { name: "InputError", message });
  }
});

Deno.test("a page holds only the files that some size or point of a sweep uses", async () => {
  using folder = project({
    "secret.txt": "SECRET",
    "s/never.wgsl": "// SECRET",
    "s/a.wgsl": "",
    "s/b.wgsl": "",
    "s/k.wgsl": `#if 0\n#include "../secret.txt"\n#include "/dev/zero"\n#elif A\n#include "a.wgsl"
#elif {{N}} > 5\n#include "b.wgsl"\n#elif {{N}} > 9\n#include "never.wgsl"\n#endif\n${SHADER}`,
    "s/s.toml": SUITE.replace("k.wgsl", "$HERE/s/k.wgsl") +
      "sweep.A = [0, 1]\nsize = [{ N = 1 }, { N = 6 }] # SECRET",
  });
  const suite = await folder.pack();
  assert.deepEqual(contentsOf(suite), ["s.toml", "k.wgsl", "a.wgsl", "b.wgsl"]);
  assert.doesNotMatch(JSON.stringify(suite), new RegExp(`SECRET|${folder.path}`));
});

Deno.test("a page holds only the tensors and metadata that its kernels can use", async () => {
  using folder = project({
    "s/s.toml": '[[kernel]]\nshader = "k.wgsl"\ncase = "c.safetensors"\nbind.v = "x"',
  });
  const one = ["F32", [1], Float32Array.of(1)] as Parameters<typeof saveTensors>[1][string];
  const metadata = { author: "SECRET", case: '{ "op": "relu", "path": "SECRET" }' };
  await saveTensors(
    `${folder.path}/s/c.safetensors`,
    { x: one, SECRET: one, "want.y": one },
    metadata,
  );
  const suite = await folder.pack();
  assert.equal(contentsOf(suite).at(-1), "c.safetensors (x, want.y)");
  assert.doesNotMatch(JSON.stringify(suite), /SECRET/);
});

Deno.test("a file outside the suite's folder needs the user's word, by any route", async () => {
  const routes: Record<string, string>[] = [
    { "s/k.wgsl": `#include "../s2.js"\n${SHADER}` },
    { "s/k.wgsl": `#include "$HERE/s2.js"\n${SHADER}` },
    { "s/k.wgsl": `#include "link"\n${SHADER}` },
    { "s/k.wgsl": `#include "up/s2.js"\n${SHADER}` },
    { "s/s.toml": `${SUITE}ref = "../s2.js"` },
    { "s/s.toml": '[[kernel]]\nshader = "k.wgsl"\ncase = "../c.safetensors"' },
  ];
  for (const route of routes) {
    using folder = project({ "s2.js": "// outside", ...route });
    Deno.symlinkSync("../s2.js", `${folder.path}/s/link`);
    Deno.symlinkSync("..", `${folder.path}/s/up`);
    await saveTensors(`${folder.path}/c.safetensors`, {
      "want.y": ["F32", [1], Float32Array.of(1)],
    });
    await assert.rejects(folder.pack("s/k.wgsl"), /add --embed PATH.*\n.*(s2.js|c.safetensors)$/);
    assert.deepEqual(await folder.pack("s2.js", "c.safetensors"), await folder.pack("."));
  }
});

Deno.test("making a page runs no reference", async () => {
  using folder = project({
    "s/s.toml": `${SUITE}ref = "ref.ts"`,
    "s/ref.ts": 'Deno.writeTextFileSync("$HERE/ran", ""); export default (): number => 1;',
  });
  assert.deepEqual(contentsOf(await folder.pack()), ["s.toml", "k.wgsl", "ref.ts"]);
  assert.ok(!existsSync(`${folder.path}/ran`));
});

Deno.test("a page or a report replaces only an empty file or another page", async () => {
  using folder = project({
    "empty.html": "",
    "report.html": htmlFile({ title: "kgauge: H100", body: "", script: "" }),
    "index.html": '<!doctype html>\n<html lang="en">\n<title>kgauge: my notes</title>',
    "page.html": htmlFile({ title: "kgauge", body: "", script: "", scriptSources: "blob:" }),
  });
  const check = (name: string) =>
    assertWebPageOutput(`${folder.path}/${name}`, [`${folder.path}/page.html`]);
  for (const name of ["new.html", "empty.html", "report.html"]) await check(name);
  await assert.rejects(check("index.html"), /other than a page of kgauge's; name another file/);
  await assert.rejects(check("page.html"), /this command reads it/);
  await assert.rejects(check("new.json"), /writes a web page/);
  const { code, stderr } = await kgauge(["page", "s/s.toml", "-o", "index.html"], {
    cwd: folder.path,
  });
  assert.equal(code, 2, stderr);
  assert.match(Deno.readTextFileSync(`${folder.path}/index.html`), /my notes/);
});

Deno.test("a browser is named by the first of its claims", () => {
  const agents = {
    "Edge 150": "AppleWebKit/537.36 Chrome/150.0.0.0 Safari/537.36 Edg/150.0.0.0",
    "Chrome 156": "AppleWebKit/537.36 HeadlessChrome/156.0.0.0 Safari/537.36",
    "Safari 26": "AppleWebKit/605.1.15 Version/26.1 Mobile/15E148 Safari/604.1",
    "a browser": "",
  };
  assert.deepEqual(Object.values(agents).map(browserOf), Object.keys(agents));
});
