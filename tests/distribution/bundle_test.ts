import assert from "node:assert/strict";
import { ROOT, temporaryFolder } from "../support/cli.ts";
import { assertAllPass, SMALL_BENCH, succeed, task } from "./support.ts";

Deno.test("the bundle alone runs the commands, with an empty cache", async () => {
  await task("bundle");
  using folder = temporaryFolder();
  using cache = temporaryFolder();
  Deno.copyFileSync(`${ROOT}dist/kgauge.js`, `${folder.path}/kgauge.js`);
  const kgauge = (...args: string[]) =>
    succeed(["deno", "run", "--cached-only", "-RWE", "kgauge.js", ...args], folder.path, {
      DENO_DIR: cache.path,
    });
  const saved = (name: string) => Deno.readTextFileSync(`${folder.path}/${name}`);

  assert.match(await kgauge("--help"), /selftest/);
  await kgauge(...SMALL_BENCH, "-o", "bench.json");
  assertAllPass(saved("bench.json"));
  await kgauge("selftest", "integers/i32", "-o", "selftest.json");
  assertAllPass(saved("selftest.json"));
  await kgauge("report", "bench.json", "selftest.json", "-o", "report.html");
  assert.match(saved("report.html"), /sigmoid/);
  assert.match(saved("report.html"), /<svg/);
  await kgauge("page", "-o", "kgauge.html");
  assert.match(saved("kgauge.html"), /"worker":"/);

  const run = ["deno", "run", "--cached-only", "-A", "kgauge.js"];
  const env = { DENO_DIR: cache.path };
  const inChrome = [...run, "selftest", "integers/i32", "--on=chrome", "--json"];
  assertAllPass(await succeed(inChrome, folder.path, env));
  const program = ["deno", "run", `${ROOT}examples/inspect/brighten.mjs`];
  const accepting = ["--no-time", "--accepted=known.json", "--accept-all"];
  await succeed([...run, "inspect", ...accepting, "--", ...program], folder.path, env);
  assert.match(saved("known.json"), /out-of-bounds/);
  await assert.rejects(
    succeed([...run, "devices", "--on=dawn"], folder.path, env),
    /cannot load npm:webgpu.*npm install webgpu@.*KGAUGE_DAWN/,
  );
});
