import assert from "node:assert/strict";
import { unzipSync } from "fflate";
import { fragmentOf } from "../../tools/page/app/sharing.ts";
import { kgauge, ROOT, temporaryFolder } from "../support/cli.ts";
import { type BrowserName, launch, Tab } from "./browsers.ts";
import { drop, press, relu, savedBy, serve, writePage } from "./page_support.ts";

const folder = temporaryFolder();
addEventListener("unload", () => folder[Symbol.dispose]());
const { path: PATH, url: FROM_DISK } = await writePage(folder);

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

async function markedLines({ page }: Tab, severity = "error") {
  return await page.$$eval(
    ".cm-line",
    (lines, mark) => lines.flatMap((it, at) => it.querySelector(mark) ? [at + 1] : []),
    `.cm-lintRange-${severity}`,
  );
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
    // The old figures stay dimmed under that headline, even if the edit is taken back.
    await page.keyboard.press("Backspace");
    assert.ok(await page.$("#workbench.stale"));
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
    await using server = serve(Deno.readTextFileSync(PATH));
    await using browser = await launch(name);
    // It gives the right answers only if it was kept from everything.
    const js = `const url = "${server.url}leak";
      const heard = (it, event) => new Promise((resolve, reject) => {
        it.addEventListener(event, resolve);
        it.addEventListener("error", (error) => reject(error.preventDefault()));
      });
      const request = () => {
        const it = new XMLHttpRequest();
        return it.open("GET", url), it.send(), heard(it, "load");
      };
      const inner = \`fetch("\${url}", { mode: "no-cors" }).then(() => postMessage(1), reportError)\`;
      const attempts = [
        () => fetch(url, { mode: "no-cors" }), () => import(url), () => importScripts(url), request,
        () => heard(new WebSocket(url.replace("http", "ws")), "open"),
        () => heard(new EventSource(url), "open"), () => new FontFace("a", \`url(\${url})\`).load(),
        () => heard(new Worker(url), "message"),
        () => heard(new Worker("data:text/javascript," + encodeURIComponent(inner)), "message"),
        () => localStorage.length, () => indexedDB.open("a"), () => caches.keys(), () => document,
        () => navigator.storage.getDirectory(),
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
    assert.deepEqual(tab.page.workers().filter((it) => it.url().startsWith("data:")), []);
    assert.equal(
      await verdictOf(tab),
      "✓ Verified on 1 of 1 shape",
      (await tab.texts("#verdict"))[0],
    );
    assert.deepEqual(server.paths, ["/"]);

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
  await using server = serve(Deno.readTextFileSync(PATH));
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
    /binds 11 storage buffers. This browser allows 10 /,
  );
  assert.equal(await verdictOf(tab), "⚠ Cannot run on this device");

  await tab.page.select("#op", "relu");
  await tab.page.select("#dtype", "f16");
  assert.match((await tab.texts("#obstacle"))[0], /needs f16, which this browser does not offer/);
  assert.doesNotMatch(await textOf(tab), /--/);
  await tab.page.select("#dtype", "f32");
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

const TRANSPOSE = `struct Size { rows: u32, cols: u32 }
@group(0) @binding(0) var<storage> a: array<f32>;
@group(0) @binding(1) var<storage, read_write> b: array<f32>;
@group(0) @binding(2) var<uniform> size: Size;
@compute @workgroup_size(32, 2) fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= size.cols || id.y >= size.rows { return; }
  let value = a[id.y * size.cols + id.x];
  b[id.x * size.rows + id.y] = value;
}`;

const INVERT = `@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var near: sampler;
@group(0) @binding(2) var inverse: texture_storage_2d<r32float, write>;
@compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {
  let size = textureDimensions(inverse);
  if any(id.xy >= size) { return; }
  let at = (vec2f(id.xy) + 0.5) / vec2f(size);
  textureStore(inverse, id.xy, 1 - textureSampleLevel(image, near, at, 0));
}`;

Deno.test("a dropped shader of two dimensions or with textures runs on the form's guesses, with counts", async () => {
  await using browser = await launch("chrome");
  const tab = await Tab.open(browser, FROM_DISK);
  await drop(tab, "transpose.wgsl", TRANSPOSE);
  await tab.until("#own", /size.rows/);
  assert.equal(await verdictOf(tab), "⚠ Answers not checked, for lack of a reference");
  // At 64×64, a subgroup loads 4 sectors of a row, and stores to 32 rows.
  assert.deepEqual(await tab.texts("#editor .count"), ["512", "4.1K 8×"]);
  assert.deepEqual(await markedLines(tab, "info"), [8]);
  assert.ok((await tab.texts("#verdict .chip")).includes("uncoalesced"));

  await drop(tab, "invert.wgsl", INVERT);
  await tab.until("#own", /Type of image/);
  assert.deepEqual(await tab.texts("#editor .count"), []);
  await type(tab, "reference", "js");
  await type(
    tab,
    "js",
    "export default ({ image }) => image.filter((_, at) => at % 4 === 0).map((it) => 1 - it);",
  );
  assert.equal(
    await verdictOf(tab),
    "✓ Verified on 2 of 2 shapes",
    (await tab.texts("#verdict"))[0],
  );
  assert.deepEqual(tab.problems, []);
});

Deno.test("a warning or a sampled launch withholds the green verdict, until all is sanitized", async () => {
  await using browser = await launch("chrome");
  const tab = await Tab.open(browser, FROM_DISK);
  await tab.page.select("#op", "own");
  await type(tab, "reference", "js");
  await type(tab, "js", HISTOGRAM);
  await tab.page.type("#shape", "N=16384");
  const histogram = await textOf(tab);
  // The device's compiler drops this loop, but the sanitizer runs it.
  await write(tab, histogram.replace("  if id.x", "  for (var i = 0u; i < 20000u; i++) {}\n$&"));
  assert.equal(await verdictOf(tab), "⚠ Right answers on 1 of 1 shape, only partly sanitized");
  await tab.page.click("#sanitize-all");
  await tab.page.waitForSelector("#progress[hidden]");
  assert.deepEqual(await tab.texts("#verdict .headline"), ["✓ Verified on 1 of 1 shape"]);

  await tab.page.locator("#shape").fill("N=65");
  // Every device need offer only 16 KiB.
  const large = histogram.replace("@compute", "var<workgroup> a: array<u32, 5000>; $&");
  await write(tab, large.replace("1u);", "1u + a[0]);"));
  assert.equal(await verdictOf(tab), "⚠ Right answers on 1 of 1 shape, with warnings");
});
