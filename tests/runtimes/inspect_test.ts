// `inspect` on programs that others wrote, under Deno, Node and Chromium.

import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import type { Results } from "../../bench/results/results.ts";
import config from "../../deno.json" with { type: "json" };
import { succeed } from "../distribution/support.ts";
import { ROOT, temporaryFolder } from "../support/cli.ts";
import { kgauge } from "./support.ts";

const PACKAGES = [
  ...[config.imports.webgpu, config.imports["@jax-js/jax"]].map((it) => it.replace("npm:", "")),
  "@tensorflow/tfjs-core@4.22.0",
  "@tensorflow/tfjs-backend-webgpu@4.22.0",
  "onnxruntime-web@1.31.1",
];

/** Both are true. The first multiplies what lies past `b` by 0, and top-k compares what lies past `x`. */
const TFJS_FAULTS = ["MatMulSmallOutputSizeProgram", "MergeProgram"]
  .map((name) => `${name}/_start out-of-bounds`);

const folder = temporaryFolder();
addEventListener("unload", () => folder[Symbol.dispose]());
const at = (name: string) => `${folder.path}/${name}`;
cpSync(`${ROOT}tests/runtimes/programs`, folder.path, { recursive: true });
cpSync(`${ROOT}examples/inspect/brighten.mjs`, at("brighten.mjs"));
Deno.writeTextFileSync(at("package.json"), "{}");
await succeed(["npm", "install", "--no-audit", "--ignore-scripts", ...PACKAGES], folder.path);

async function inspect(...args: string[]) {
  const { code, stdout, stderr } = await kgauge(["inspect", "--json", ...args]);
  assert.ok(stdout, stderr);
  const { results } = JSON.parse(stdout) as Results;
  const findings = results.flatMap(({ findings = [] }) => findings);
  return {
    code,
    stderr,
    results,
    findings,
    errors: findings.filter((it) => it.severity === "error"),
  };
}

for (
  const [name, fewest, faulty, ...command] of [
    ["jax-js under Deno", 40, [], Deno.execPath(), "run", "-A", at("jax.mjs")],
    ["TensorFlow.js under Node", 15, TFJS_FAULTS, "node", at("tfjs.mjs")],
    ["ONNX Runtime Web in Chromium", 8, [], at("onnx.html")],
  ] as const
) {
  Deno.test(`${name}: every kernel is checked`, async () => {
    const limit = command.length === 1 ? ["--duration=120"] : [];
    const { stderr, results, findings, errors } = await inspect(
      ...limit,
      "--no-time",
      "--",
      ...command,
    );
    assert.ok(results.length >= fewest, `${results.length} kernels\n${stderr}`);
    assert.deepEqual(results.filter(({ sanitized }) => sanitized!.reason), []);
    assert.deepEqual(
      findings.filter(({ kind, severity }) => kind === "mismatch" && severity !== "note"),
      [],
    );
    assert.deepEqual(errors.map(({ file, kind }) => `${file} ${kind}`), faulty);
    if (command.length === 1) return;
    // It prints the first number of each result.
    assert.ok(stderr.includes(await succeed([...command], folder.path)), stderr);
  });
}

Deno.test("TensorFlow.js's ragged batched product is caught, and traced to the program", async () => {
  const { findings } = await inspect("--no-time", "--", "node", at("tfjs.mjs"), "ragged");
  const nan = findings.find(({ kind }) => kind === "non-finite")!;
  assert.match(nan.message, /^call 1 writes a NaN: .*inf/i);
  assert.match(nan.caller!, /tfjs\.mjs:\d+/);
});

Deno.test("Node's workers are recorded, and their kernels timed on Dawn", async () => {
  const mended = Deno.readTextFileSync(at("brighten.mjs")).replace("4 * 1000", "4 * 1024");
  const prelude = 'import { create, globals } from "webgpu"; Object.assign(globalThis, globals);' +
    "const navigator = globalThis.kept = { gpu: create([]) };";
  Deno.writeTextFileSync(at("node_worker.mjs"), `${prelude}\n${mended}\ndevice.destroy();`);
  Deno.writeTextFileSync(
    at("node_main.mjs"),
    'import { Worker } from "node:worker_threads"; new Worker(new URL("node_worker.mjs", import.meta.url));',
  );
  const { results: [{ status, calls, medianNs }], stderr } = await inspect(
    "--",
    "node",
    at("node_main.mjs"),
  );
  assert.deepEqual([status, calls, medianNs! > 0], ["pass", 10, true], stderr);
});

Deno.test("a page's worker is recorded, and the page's exception is a failure", async () => {
  Deno.writeTextFileSync(at("worker.mjs"), 'await import("./brighten.mjs"); postMessage("done");');
  Deno.writeTextFileSync(
    at("worker.html"),
    `<script>new Worker("worker.mjs", { type: "module" }).onmessage = () => {
      setTimeout(close, 200);
      throw new Error("its own");
    };</script>`,
  );
  const { code, stderr, errors } = await inspect("--no-time", "--duration=60", at("worker.html"));
  assert.deepEqual([code, errors.map(({ kind, line }) => [kind, line])], [1, [[
    "out-of-bounds",
    5,
  ]]]);
  assert.match(stderr, /the program failed: the page threw .*its own/);
});

Deno.test("a served page that draws to a canvas is recorded for a time, and a missing one refused", async () => {
  const page = `<canvas></canvas><script type="module">
    const drawer = await (await navigator.gpu.requestAdapter()).requestDevice();
    const canvas = document.querySelector("canvas").getContext("webgpu");
    canvas.configure({ device: drawer, format: navigator.gpu.getPreferredCanvasFormat() });
    const frame = drawer.createCommandEncoder();
    const view = canvas.getCurrentTexture().createView();
    frame.beginRenderPass({ colorAttachments: [{ view, loadOp: "clear", storeOp: "store" }] }).end();
    drawer.queue.submit([frame.finish()]);
    await drawer.queue.onSubmittedWorkDone();
    ${Deno.readTextFileSync(at("brighten.mjs"))}
  </script>`;
  const headers = { "content-type": "text/html" };
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    ({ url }) => new Response(page, { headers, status: url.endsWith("/") ? 200 : 404 }),
  );
  const address = `http://127.0.0.1:${server.addr.port}/`;
  const { stderr, errors } = await inspect("--no-time", "--duration=8", address);
  assert.match(errors[0].caller!, /^http:.*\/:\d+:\d+$/);
  assert.match(stderr, /1 render pass was run untouched/);
  assert.doesNotMatch(stderr, /failed/);
  const missing = await kgauge(["inspect", "--duration=8", `${address}absent`]);
  assert.equal(missing.code, 2);
  assert.match(missing.stderr, /the server answered 404/);
});

Deno.test("a program's stderr is passed on whole, even to a slow reader that stdout shares", async () => {
  const app = 'console.log(""); for (let i = 0; i < 99999; i++) console.error("own output")';
  const script =
    `'${Deno.execPath()}' run -qA -c "$0deno.json" "$0tools/cli.ts" inspect -- node -e "$1" 2>&1 |
    { sleep 3; grep -cx "own output"; }`;
  const { stdout } = await new Deno.Command("sh", { args: ["-c", script, ROOT, app] }).output();
  assert.equal(new TextDecoder().decode(stdout), "99999\n");
});
