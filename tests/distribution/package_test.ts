import assert from "node:assert/strict";
import { extname, posix } from "node:path";
import config from "../../deno.json" with { type: "json" };
import { launch, Tab } from "../browser/browsers.ts";
import { ROOT, temporaryFolder } from "../support/cli.ts";
import { succeed, task } from "./support.ts";

const TOOLS = ["node@26.10.0", "vite@8.4.5", config.imports.webgpu.replace("npm:", "")];

const EVERY_EXPORT = Object.keys(config.exports)
  .map((path) => `import "${posix.join(config.name, path)}";`).join("\n");

/**
 * It gives `answer`: an activation, half the sum of four streams through mHC's pre step, and what
 * inspecting their kernels gave.
 */
const KERNELS = `
import { Gpu, leakyRelu, mhcPre } from "${config.name}";
import { inspect } from "${config.name}/inspect";

async function answer(options) {
  using gpu = await Gpu.open(options);
  const inspection = inspect(gpu.device);
  const y = leakyRelu(gpu.tensor(new Float32Array([-2, 3])), { slope: 0.5 });
  const streams = gpu.tensor(new Float32Array(16).fill(2), [1, 4, 4]);
  const mixed = mhcPre(streams, gpu.zeros([24, 16]), gpu.zeros([24]), gpu.zeros([3])).y;
  const values = [...await y.read(), (await mixed.read())[0].toFixed(3)];
  const statuses = new Set((await inspection.finish()).results.map((it) => it.status));
  return [...values, ...statuses, gpu.info.software].join();
}`;

const IN_NODE = `${EVERY_EXPORT}
import { create } from "webgpu";
${KERNELS}
console.log(await answer({ webgpu: create([]) }));
`;

const IN_A_PAGE = `<body><script type="module">${EVERY_EXPORT}
${KERNELS}
answer().catch(String).then((text) => document.body.innerHTML = \`<output>\${text}</output>\`);
</script></body>`;

const SCRIPT = `
${EVERY_EXPORT}
import { Gpu, leakyRelu } from "${config.name}";

using gpu = await Gpu.open();
using x = gpu.tensor(new Float32Array([-2, 3]), [2]);
using y = leakyRelu(x, { slope: 0.5 });
const values: Float32Array = await y.read();
console.log(values.join());

// @ts-expect-error: this is an error only if the types came along.
const _wrong: string = values;
`;

async function assertRunsKernel(project: string) {
  Deno.writeTextFileSync(`${project}/main.ts`, SCRIPT);
  assert.equal(await succeed(["deno", "run", "--check", "main.ts"], project), "-1,3\n");
}

async function shownInChromium(folder: string) {
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ url }) => {
    const { pathname } = new URL(url);
    const type = { ".html": "text/html", ".js": "text/javascript" }[extname(pathname)];
    if (!type) return new Response(null, { status: 204 });
    return new Response(Deno.readFileSync(folder + pathname), {
      headers: { "content-type": type },
    });
  });
  await using browser = await launch("chrome");
  const { page } = await Tab.open(browser, `http://127.0.0.1:${server.addr.port}/index.html`);
  return await page.locator("output").map((output) => output.textContent).wait();
}

Deno.test("another project installs the package", async (test) => {
  await task("pack");
  using project = temporaryFolder();
  Deno.writeTextFileSync(`${project.path}/package.json`, "{}");
  await succeed(["npm", "install", "--no-audit", `${ROOT}dist/kgauge.tgz`, ...TOOLS], project.path);
  const node = `${project.path}/node_modules/.bin/node`;

  await test.step("and runs a kernel in Deno", () => assertRunsKernel(project.path));

  await test.step("and runs kernels in Node, on Dawn, with no loader", async () => {
    Deno.writeTextFileSync(`${project.path}/main.mjs`, IN_NODE);
    assert.match(
      await succeed([node, "main.mjs"], project.path),
      /^-1,3,4\.000,pass,(true|false)\n$/,
    );
  });

  await test.step("and runs kernels in a browser, through Vite, with no plugin", async () => {
    Deno.writeTextFileSync(`${project.path}/index.html`, IN_A_PAGE);
    await succeed([node, "node_modules/vite/bin/vite.js", "build"], project.path);
    assert.equal(await shownInChromium(`${project.path}/dist`), "-1,3,4.000,pass,true");
  });

  const packed = Deno.readDirSync(`${project.path}/node_modules/${config.name}`);
  const folders = [...packed].filter((entry) => entry.isDirectory).map(({ name }) => name);
  assert.deepEqual(folders.sort(), ["bench", "kernels", "references", "wgsl"]);
});

Deno.test("another project links the source and runs a kernel", async () => {
  using project = temporaryFolder();
  Deno.writeTextFileSync(`${project.path}/deno.json`, JSON.stringify({ links: [ROOT] }));
  await assertRunsKernel(project.path);
});
