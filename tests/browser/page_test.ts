import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { unzipSync } from "fflate";
import { fragmentOf } from "../../tools/page/app/link.ts";
import { parseRuns } from "../../bench/results/runs.ts";
import { runOf, save, stored, timedResult } from "../fixtures/results/runs.ts";
import { kgauge, ROOT, temporaryFolder } from "../support/cli.ts";
import { type BrowserName, launch, Tab } from "./browsers.ts";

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
shader = ["broken.wgsl", "double.wgsl", { name = "again", file = "double.wgsl" }]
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
const PATH = `${folder.path}/kgauge.html`;
const FROM_DISK = pathToFileURL(PATH).href;
const { code, stderr } = await kgauge(["page", `${folder.path}/suite.toml`, "-o", PATH]);
assert.equal(code, 0, stderr);

function serve(html = Deno.readTextFileSync(PATH)) {
  const headers = { "content-type": "text/html" };
  const paths: string[] = [];
  const server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    ({ url }) => (paths.push(new URL(url).pathname), new Response(html, { headers })),
  );
  return Object.assign(server, { paths, url: `http://127.0.0.1:${server.addr.port}/` });
}

function press({ page }: Tab, task: string) {
  return page.locator(`#run-${task}[aria-disabled=false]`).click();
}

/** What a button saves. The download is caught, so that no browser's own dialog is needed. */
async function savedBy({ page }: Tab, button: string) {
  const bytes = await page.$eval(button, async (button) => {
    const blobs: Blob[] = [];
    const create = URL.createObjectURL;
    URL.createObjectURL = (blob) => (blobs.push(blob as Blob), "#results");
    HTMLAnchorElement.prototype.click = () => {};
    (button as HTMLElement).click();
    URL.createObjectURL = create;
    return [...new Uint8Array(await blobs[0].arrayBuffer())];
  });
  return Uint8Array.from(bytes);
}

async function downloaded(tab: Tab) {
  return parseRuns(await new Response(await savedBy(tab, "#download")).json(), "the download");
}

function drop({ page }: Tab, name: string, text: string) {
  return page.evaluate(
    (name, text) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], name));
      const drop = Object.assign(new Event("drop", { bubbles: true }), { dataTransfer });
      document.querySelector(".cm-content")!.dispatchEvent(drop);
    },
    name,
    text,
  );
}

/** Replaces the workbench's shader, as a reader would by pasting. */
async function write({ page }: Tab, code: string) {
  await page.click(".cm-content");
  await page.keyboard.down("Control");
  await page.keyboard.press("a");
  await page.keyboard.up("Control");
  await page.evaluate((code) => document.execCommand("insertText", false, code), code);
}

async function verdictOf(tab: Tab) {
  await press(tab, "workbench");
  await tab.page.waitForSelector("#progress[hidden]");
  return await tab.until("#verdict .headline", /✓|✗|⚠/);
}

function relu(statement: string) {
  return `@group(0) @binding(0) var<storage> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
${statement}
}`;
}

async function markedLines({ page }: Tab) {
  return await page.$$eval(
    ".cm-line",
    (lines) => lines.flatMap((it, at) => it.querySelector(".cm-lintRange-error") ? [at + 1] : []),
  );
}

Deno.test("the page is under 3 MB, and names no folder", () => {
  const html = Deno.readTextFileSync(PATH);
  assert.ok(Deno.statSync(PATH).size < 3e6);
  assert.ok(!html.includes(folder.path) && !html.includes(Deno.cwd()));
});

for (const name of ["chrome", "firefox"] satisfies BrowserName[]) {
  Deno.test(`${name}: the workbench marks faults, times, and keeps and shares its text`, async () => {
    await using browser = await launch(name);
    const tab = await Tab.open(browser, FROM_DISK);
    const { page } = tab;
    await tab.until("#device", /bindings up to/);
    await page.select("#op", "relu");
    await page.type("#shape", "27x37");

    await write(tab, relu("y[id.x] = nothing;"));
    assert.equal(await verdictOf(tab), "✗ Does not compile");
    assert.deepEqual(await markedLines(tab), [4]);

    await write(tab, relu("let i = id.x;\ny[i] = max(x[min(i, arrayLength(&x) - 1)], 0);"));
    assert.match(await verdictOf(tab), /✗ Failed/);
    assert.deepEqual(await markedLines(tab), [5]);
    assert.ok((await tab.texts("#verdict .chip")).includes("out-of-bounds"));

    const right = relu("if id.x < arrayLength(&y) { y[id.x] = max(x[id.x], 0); }");
    await write(tab, right);
    assert.equal(await verdictOf(tab), "✓ Verified on 1 of 1 shape");
    assert.match((await tab.texts("#verdict td")).join("|"), /^27x37\|.*s ±.*\|.*s ±.*\|.*%$/);
    await page.type("#perThread", "1");
    assert.deepEqual(await tab.texts("#verdict .headline"), ["Edited since the last run"]);
    assert.deepEqual(await tab.cutOffOnPhone(), []);

    await page.reload();
    assert.equal((await tab.texts(".cm-line")).join("\n"), right);
    await page.click("#share");
    await page.waitForSelector("#link:not([hidden])");
    const link = await page.$eval("input#link", ({ value }) => value);
    assert.match((await tab.texts("#handover"))[0], /needs a copy of this page's HTML file/);
    await write(tab, "// mine");
    const reader = await Tab.open(browser, link);
    await reader.until("#notice", /from a link/);
    await reader.until("#device", /bindings up to/);
    assert.equal((await reader.texts(".cm-line")).join("\n"), right);
    assert.deepEqual(await reader.texts("#progress, .headline, #sources li"), []);
    await reader.page.select("#op", "relu");
    assert.deepEqual(await reader.texts(".cm-line"), ["// mine"]);
    assert.deepEqual([...tab.problems, ...reader.problems], []);
  });

  Deno.test(`${name}: a suite and a stopped self-test download, and survive a reload`, async () => {
    await using server = serve();
    await using browser = await launch(name);
    const tab = await Tab.open(browser, server.url);
    await press(tab, "suite");
    assert.match(await tab.until("#outcome", /./), /again takes [\d.]+× .*the time of double/);
    await press(tab, "selftest");
    await tab.until("#progress p", /^[1-9]/);
    await tab.page.keyboard.press("Enter");
    await tab.until("#outcome", /interrupted/);
    await tab.page.reload();
    const [suite, selfTest] = await downloaded(tab);
    assert.deepEqual(
      suite.results.map(({ id, status }) => `${id.split("/").at(-1)} ${status}`),
      ["yours pass", "yours pass", "broken fail", "double pass", "again pass"],
    );
    const both = save(folder, "both.json", { schema: 1, runs: [suite, selfTest] });
    assert.match((await kgauge(["compare", both, both])).stdout, /4 same/);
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

/** Replaces what a field of the form holds. */
function type({ page }: Tab, name: string, text: string) {
  return page.$eval(`#own [name="${name}"]`, (field, text) => {
    (field as HTMLInputElement).value = text;
    field.dispatchEvent(new Event("input", { bubbles: true }));
  }, text);
}

const textOf = async (tab: Tab) => (await tab.texts(".cm-line")).join("\n");

const HISTOGRAM = `export default ({ values }) => {
  const bins = new Float64Array(100);
  for (const value of values) bins[value]++;
  return { bins };
};`;

for (const name of ["chrome", "firefox"] satisfies BrowserName[]) {
  Deno.test(`${name}: an author's own shader is described in a form, checked and downloaded`, async () => {
    await using browser = await launch(name);
    const tab = await Tab.open(browser, FROM_DISK);
    await tab.page.select("#op", "own");
    assert.match(await verdictOf(tab), /^⚠ Answers not checked, for lack of a reference/);

    await type(tab, "reference", "js");
    assert.match(await verdictOf(tab), /✗ Failed on 2 of 2/);
    await type(tab, "js", HISTOGRAM);
    assert.equal(await verdictOf(tab), "✓ Verified on 2 of 2 shapes");

    using unzipped = temporaryFolder();
    for (const [file, bytes] of Object.entries(unzipSync(await savedBy(tab, "#suite")))) {
      Deno.writeFileSync(`${unzipped.path}/${file}`, bytes);
    }
    const { stdout } = await kgauge(["try", "suite.toml", "--timing-repeats=1"], {
      cwd: unzipped.path,
    });
    assert.match(stdout, /^2 passed, 0 failed$/m);

    await type(tab, "value params.count", "");
    assert.equal(await verdictOf(tab), "✗ Cannot run");
    assert.match((await tab.texts("#verdict pre"))[0], /^nothing sets params.count[^-]*“Values”/);
    assert.deepEqual(await tab.cutOffOnPhone(), []);
    assert.deepEqual(tab.problems, []);
  });

  Deno.test(`${name}: a link's reference waits for Run, reaches nothing, and is saved only by consent`, async () => {
    await using server = serve();
    await using browser = await launch(name);
    // It gives the right answers only if it was kept from everything.
    const js = `const url = "${server.url}leak";
      const attempts = [
        () => fetch(url, { mode: "no-cors" }), () => import(url), () => importScripts(url),
        () => localStorage.length, () => indexedDB.open("a"), () => caches.keys(), () => document,
      ];
      for (const attempt of attempts) {
        if (await (async () => attempt())().then(() => true, () => false)) throw \`reached \${attempt}\`;
      }
      if (origin !== "null") throw origin;
      postMessage({ kind: "finished" });
      ${HISTOGRAM}`;
    const code = Deno.readTextFileSync(`${ROOT}tools/page/app/histogram.wgsl`);
    const fields = { reference: "js", js };
    const draft = {
      op: "own",
      dtype: "f32",
      code,
      shape: "N=65",
      workgroups: "",
      perThread: "",
    } as const;
    const tab = await Tab.open(
      browser,
      server.url + await fragmentOf({ ...draft, fields, isForeign: false }),
    );
    await tab.until("#notice", /from a link/);
    await tab.until("#device", /bindings up to/);
    assert.deepEqual(await tab.texts("#progress, .headline"), []);
    assert.equal(
      await verdictOf(tab),
      "✓ Verified on 1 of 1 shape",
      (await tab.texts("#verdict"))[0],
    );
    assert.ok(!server.paths.includes("/leak"));

    await tab.page.reload();
    const filesAfter = async (answer: string) => {
      await tab.page.click("#suite");
      assert.match((await tab.texts("#handover"))[0], /with your permissions/);
      return Object.keys(unzipSync(await savedBy(tab, `#handover button:${answer}-child`)));
    };
    assert.deepEqual(await filesAfter("last"), ["suite.toml", "kernel.wgsl"]);
    assert.deepEqual(await filesAfter("first"), ["suite.toml", "kernel.wgsl", "reference.js"]);
  });
}

Deno.test("nothing typed is lost to a link, another operation, another tab, a drop or a new draft", async () => {
  await using server = serve();
  await using browser = await launch("chrome", { webgpu: false });
  const draft = {
    op: "relu",
    dtype: "f32",
    code: "// old",
    shape: "",
    workgroups: "",
    perThread: "",
  } as const;
  const tab = await Tab.open(browser, server.url);
  const { page } = tab;
  // As the first release stored it.
  await page.evaluate((draft) => {
    sessionStorage.clear();
    localStorage.setItem("kgauge.1.slot", '"link"');
    localStorage.setItem("kgauge.1.draft.link", JSON.stringify(draft));
  }, draft);
  await page.reload();
  assert.equal(await textOf(tab), "// old");

  await page.goto(server.url + await fragmentOf({ ...draft, code: "// linked" }));
  await tab.until("#notice", /from a link/);
  await write(tab, "// edited link");
  await page.select("#op", "silu");
  assert.match((await tab.texts("#notice"))[0], /kept under Draft, as “link \(2\)”/);
  await page.select("#op", "relu");
  assert.equal(await textOf(tab), "// edited link");

  await page.select("#op", "elu");
  await write(tab, "// first tab");
  const other = await Tab.open(browser, server.url);
  await write(other, "// second tab");
  await page.bringToFront();
  await tab.until("#notice", /Another tab/);
  await page.reload();
  assert.equal(await textOf(tab), "// first tab");

  await drop(tab, "mine.wgsl", "\ufeff// dropped");
  await tab.until(".cm-line", /dropped/);
  await page.click("#reset");
  const texts = [];
  for (const name of await page.$$eval("#drafts option", (all) => all.map((it) => it.value))) {
    await page.select("#drafts", name);
    texts.push(await textOf(tab));
  }
  for (const text of ["old", "edited link", "first tab", "second tab", "dropped"]) {
    assert.ok(texts.includes(`// ${text}`), text);
  }
  assert.deepEqual([...tab.problems, ...other.problems], []);
});

Deno.test("a shader that the device cannot run says why, and one of other names gets a form", async () => {
  await using browser = await launch("chrome");
  const tab = await Tab.open(browser, FROM_DISK);
  await tab.until("#device", /bindings up to/);
  await tab.page.select("#op", "mhc-post-pre");
  assert.match(
    (await tab.texts("#obstacle"))[0],
    /binds 1\d storage buffers, and this browser allows/,
  );
  assert.equal(await verdictOf(tab), "⚠ Cannot run on this device");

  await tab.page.select("#op", "relu");
  await write(
    tab,
    relu("if id.x < arrayLength(&y) { y[id.x] = 2 * x[id.x]; }").replace(/(?<!\.)\bx\b/g, "source"),
  );
  assert.equal(await verdictOf(tab), "✗ Cannot run");
  assert.doesNotMatch((await tab.texts("#verdict"))[0], /--/);
  await tab.page.click("#as-own");
  await type(tab, "reference", "wgsl");
  await type(tab, "wgsl", await textOf(tab));
  assert.equal(await verdictOf(tab), "✓ Verified on 2 of 2 shapes");
});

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
