import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { request } from "node:http";
import { setTimeout as pause } from "node:timers/promises";
import { servePage } from "../../tools/runtimes/browser/server.ts";
import { outcomeOf, temporaryFolder } from "../support/cli.ts";
import { kgauge, start } from "./support.ts";

/** The processes whose command lines name `folder`. */
function processesIn(folder: string) {
  const { stdout } = new Deno.Command("ps", { args: ["-A", "-ww", "-o", "pid=,args="] })
    .outputSync();
  return new TextDecoder().decode(stdout).split("\n").filter((line) => line.includes(folder));
}

async function until(what: string, holds: () => boolean) {
  for (let tries = 0; !holds(); tries++) {
    assert.ok(tries < 900, `it never came about that ${what}`);
    await pause(100);
  }
}

function untilNothingIsLeft(folder: string) {
  return until(
    "the browser and its profile were gone",
    () => processesIn(folder).length === 0 && [...Deno.readDirSync(folder)].length === 0,
  );
}

/** Starts a long run with its profile in `folder`, and lets it get going. */
async function startLongRun(browser: string, folder: string, output: string) {
  const child = start(["selftest", "-n", "20", "--on", browser, "-o", output], { TMPDIR: folder });
  await until("a check finished", () => existsSync(output));
  assert.ok(processesIn(folder).length > 1);
  return child;
}

for (const browser of ["chrome", "firefox"]) {
  Deno.test(`${browser}: nothing is left after a run`, async () => {
    using folder = temporaryFolder();
    const { code, stderr } = await kgauge(["devices", "--on", browser], { TMPDIR: folder.path });
    assert.equal(code, 0, stderr);
    await untilNothingIsLeft(folder.path);
  });

  for (const [signal, status] of [["SIGINT", 130], ["SIGKILL", 137]] as const) {
    Deno.test(`${browser}: nothing is left after ${signal}`, async () => {
      using folder = temporaryFolder();
      using saved = temporaryFolder();
      const child = await startLongRun(browser, folder.path, `${saved.path}/run.json`);
      child.kill(signal);
      assert.equal((await outcomeOf(child)).code, status);
      await untilNothingIsLeft(folder.path);
    });
  }
}

Deno.test("a browser that is missing, or ends at once, gets a message", async () => {
  using folder = temporaryFolder();
  const devices = (env: Record<string, string>) =>
    kgauge(["devices", "--on=firefox"], { TMPDIR: folder.path, KGAUGE_FIREFOX: "", ...env });
  const missing = await devices({ PATH: folder.path });
  assert.equal(missing.code, 3);
  assert.match(missing.stderr, /apt-get install firefox-esr.*KGAUGE_FIREFOX/);
  assert.match((await devices({ KGAUGE_FIREFOX: "./absent" })).stderr, /cannot start \.\/absent/);
  const broken = await devices({ KGAUGE_FIREFOX: "false" });
  assert.equal(broken.code, 3);
  assert.match(broken.stderr, /firefox did not start: .*Code: 1/);
  await untilNothingIsLeft(folder.path);
});

Deno.test("Ctrl-C while the last runtime of a list starts marks the file interrupted", async () => {
  using folder = temporaryFolder();
  const [browser, output] = ["browser", "run.json"].map((name) => `${folder.path}/${name}`);
  Deno.writeTextFileSync(browser, '#!/bin/sh\ntouch "$0.started"; sleep 60', { mode: 0o700 });
  const line = "check leaky-relu --group=small --on=deno,firefox -o".split(" ");
  const child = start([...line, output], { KGAUGE_FIREFOX: browser });
  await until("the browser started", () => existsSync(`${browser}.started`));
  child.kill("SIGINT");
  assert.equal((await outcomeOf(child)).code, 130);
  const { runs } = JSON.parse(Deno.readTextFileSync(output));
  assert.deepEqual([runs.length, runs[0].interrupted], [1, true]);
});

/** The status of a request to the server under test, with headers that `fetch` would not send. */
async function statusOf(url: string, headers: Record<string, string> = {}) {
  const sent = request(url, { headers, agent: false }).end();
  const [response] = await Promise.race([once(sent, "response"), once(sent, "upgrade")]);
  response.socket.destroy();
  return response.statusCode;
}

Deno.test("the server answers only its own page, and only until that has connected", async () => {
  using owner = new DisposableStack();
  const server = servePage(owner);
  const { origin, hostname, port } = new URL(server.url);
  const upgrade = {
    "connection": "upgrade",
    "upgrade": "websocket",
    "sec-websocket-version": "13",
    "sec-websocket-key": btoa("sixteen bytes..."),
  };
  const socket = `${server.url}socket`;
  assert.equal(hostname, "127.0.0.1");
  assert.equal(await statusOf(server.url), 200);
  assert.equal(await statusOf(`${origin}/`), 403);
  assert.equal(await statusOf(server.url, { host: `other.invalid:${port}` }), 403);
  assert.equal(await statusOf(`${origin}/socket`, { ...upgrade, origin }), 403);
  assert.equal(await statusOf(socket, upgrade), 403);
  assert.equal(await statusOf(socket, { ...upgrade, origin: "http://other.invalid" }), 403);
  assert.equal(await statusOf(socket, { ...upgrade, origin }), 101);
  assert.equal(await statusOf(socket, { ...upgrade, origin }), 403);
  assert.equal(await statusOf(server.url), 403);
});
