import assert from "node:assert/strict";
import { parseRuns } from "../../bench/results/schema.ts";
import { runOf, save, stored, timedResult } from "../fixtures/results/runs.ts";
import { kgauge, temporaryFolder } from "../support/cli.ts";
import { type BrowserName, launch, Tab } from "./browsers.ts";
import { drop, press, relu, savedBy, serve, writePage } from "./page_support.ts";

const NAME = "</script><!--<img src=x>";

const FILES = {
  "double.wgsl": `// ${NAME}
#include "factor.wgsl"
@group(0) @binding(0) var<storage> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x < arrayLength(&y) { y[id.x] = FACTOR * x[id.x]; }
}`,
  "broken.wgsl": relu("y[0] = nothing;"),
  "half.wgsl": `enable f16;\n${
    relu("if id.x < arrayLength(&y) { y[id.x] = f32(2 * f16(x[id.x])); }")
  }`,
  "factor.wgsl": "const FACTOR = 2.0;",
  "ref.ts": "export default ({ x }: { x: Float32Array }) => ({ y: x.map((it) => 2 * it) });",
  "suite.toml": `[[kernel]]
shader = "double.wgsl"
in = { x = "f32[100]" }
out = { y = "f32[100]" }
ref = "ref.ts"

[[kernel]]
name = "saved"
shader = "double.wgsl"
case = "case.safetensors"

[[kernel]]
name = "race"
shader = ["broken.wgsl", "half.wgsl", "double.wgsl", { name = "again", file = "double.wgsl" }]
case = "case.safetensors"`,
};

const folder = temporaryFolder();
addEventListener("unload", () => folder[Symbol.dispose]());
for (const [name, text] of Object.entries(FILES)) {
  Deno.writeTextFileSync(`${folder.path}/${name}`, text);
}
const header = JSON.stringify({
  "x": { dtype: "F32", shape: [2], data_offsets: [0, 8] },
  "want.y": { dtype: "F32", shape: [2], data_offsets: [8, 16] },
});
const saved = [BigUint64Array.of(BigInt(header.length)), header, Float32Array.of(1, -3, 2, -6)];
Deno.writeFileSync(`${folder.path}/case.safetensors`, await new Blob(saved).bytes());
const { path: PATH, url: FROM_DISK } = await writePage(folder, `${folder.path}/suite.toml`);

async function downloaded(tab: Tab) {
  return parseRuns(await new Response(await savedBy(tab, "#download")).json(), "the download");
}

Deno.test("the page is under 3 MB, and names no folder", () => {
  const html = Deno.readTextFileSync(PATH);
  assert.ok(Deno.statSync(PATH).size < 3e6);
  assert.ok(!html.includes(folder.path) && !html.includes(Deno.cwd()));
});

for (const name of ["chrome", "firefox"] satisfies BrowserName[]) {
  Deno.test(`${name}: a suite and a stopped self-test download, and survive a reload`, async () => {
    await using server = serve(Deno.readTextFileSync(PATH));
    await using browser = await launch(name);
    const tab = await Tab.open(browser, server.url);
    await press(tab, "suite");
    assert.match(
      await tab.until("#outcome", /./),
      /again takes [\d.]+× .*the time of (half|double)/,
    );
    await press(tab, "selftest");
    await tab.until("#progress p", /^[1-9]/);
    await tab.page.keyboard.press("Enter");
    await tab.until("#outcome", /interrupted/);
    await tab.page.reload();
    await tab.until("#device", /bindings up to/);
    const [suite, selfTest] = await downloaded(tab);
    const half = (await tab.texts("#device .chip")).includes("f16") ? "pass" : "bypassed";
    assert.deepEqual(
      suite.results.map(({ id, status }) => `${id.split("/").at(-1)} ${status}`),
      ["yours pass", "yours pass", "broken fail", `half ${half}`, "double pass", "again pass"],
    );
    const both = save(folder, "both.json", { schema: 1, runs: [suite, selfTest] });
    assert.match((await kgauge(["compare", both, both])).stdout, /[45] same/);
    assert.ok(!(await tab.texts("#problems")).join().includes("\\x0a"));
    assert.ok(suite.results[1].medianNs! > 0 && !suite.interrupted);
    assert.match(suite.device.runtimeVersion!, name === "chrome" ? /^Chrome \d/ : /^Firefox \d/);
    assert.ok((await tab.texts("#problems h3")).includes("Shaders that do not compile: 1"));
    assert.ok(selfTest.interrupted && selfTest.results.length > 0);

    const other = save(
      folder,
      "other.json",
      runOf([timedResult(suite.results[1].id, 5)], {
        device: { name: NAME, software: false },
      }),
    );
    await (await tab.page.$("input#picker"))!.uploadFile(other, `${folder.path}/factor.wgsl`);
    assert.equal(await tab.until("#refusal", /./), "factor.wgsl is not JSON");
    assert.ok((await tab.texts("#matrix th")).includes(`${NAME} · other.json`));
    assert.deepEqual(tab.problems, []);
  });

  Deno.test(`${name}: without WebGPU, the page says what to do, and shows saved results`, async () => {
    await using browser = await launch(name, { webgpu: false });
    const tab = await Tab.open(browser, FROM_DISK);
    assert.match(await tab.until("#device", /No WebGPU/), /about:config|chrome:\/\/gpu/);
    assert.deepEqual(await tab.texts(".task[aria-disabled=false]"), []);
    await tab.page.click("#sample");
    await drop(tab, "dropped.json", `\ufeff${Deno.readTextFileSync(stored("schema1_sweep.json"))}`);
    await tab.until("#sweeps", /dropped.json/);
    assert.ok((await tab.texts("#roofline circle")).length > 0);
    assert.deepEqual(await tab.cutOffOnPhone(), []);
    assert.deepEqual(tab.problems, []);
  });
}

Deno.test("a hidden tab times nothing, and a crash of the GPU's process loses nothing", async () => {
  await using browser = await launch("chrome");
  const tab = await Tab.open(browser, FROM_DISK);
  const doneSoFar = async () => parseInt((await tab.texts("#progress p"))[0]);
  await press(tab, "peaks");
  await tab.until("#progress p", /^[1-9]/);

  await (await browser.newPage()).bringToFront();
  await tab.page.waitForFunction(() => document.hidden, { polling: 100 });
  const done = await doneSoFar();
  while (tab.page.workers().length > 0) await new Promise((resolve) => setTimeout(resolve, 100));
  assert.equal(await doneSoFar(), done);
  await tab.page.bringToFront();
  await tab.until("#progress p", new RegExp(`^${done + 1} of`));

  await (await browser.target().createCDPSession()).send("Browser.crashGpuProcess");
  await tab.until("#progress p", new RegExp(`^${done + 3} of`));
  await tab.page.click("#stop");
  await tab.until("#outcome", /interrupted/);
  const [{ results }] = await downloaded(tab);
  assert.ok(results.length >= done + 3);
  assert.deepEqual(results.filter(({ status }) => status === "fail"), []);
});

Deno.test("the page runs where JavaScript lacks `using`, and its policy forbids requests", async () => {
  const html = Deno.readTextFileSync(PATH);
  assert.doesNotMatch(html, /\busing [\w$]+ ?=/);
  const older = "delete self.DisposableStack;delete Map.prototype.getOrInsertComputed;" +
    "delete Uint8Array.fromBase64;";
  assert.ok(html.includes('{"worker":"'));
  await using server = serve(html.replace('{"worker":"', `$&${older}`));
  await using browser = await launch("chrome");
  const tab = await Tab.open(browser, server.url);
  await press(tab, "suite");
  assert.match(await tab.until("#outcome", /./), /^4 passed, 1 failed/);
  assert.equal(
    await tab.page.evaluate((url) => fetch(url).then(() => true, () => false), server.url),
    false,
  );
});
