import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";
import type { Results } from "../../bench/results/results.ts";
import { spawnKgauge, temporaryFolder } from "../support/cli.ts";

const OLD = { schema: 1, device: { name: "old", software: true }, results: [] };

/** Blocks the main thread in a case's planning, as a slow shader or reference does. */
const blocking = (index: number, release = "") =>
  `const { variants } = CASES[${index}], { tuned } = variants;
  variants.tuned = (gpu) => {
    Deno.stderr.writeSync(new TextEncoder().encode("blocked\\n"));
    const pause = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
    const isReleased = () => [...Deno.readDirSync(".")].some(({ name }) => name === "${release}");
    for (let turn = 0; turn < 1200 && !isReleased(); turn++) pause();
    Deno.stderr.writeSync(new TextEncoder().encode("released\\n"));
    pause();
    return tuned(gpu);
  };`;

/** Starts a check of three cases, over an old file. */
function start(prelude: string, flags: string[], script?: string) {
  const folder = temporaryFolder();
  const path = `${folder.path}/run.json`;
  Deno.writeTextFileSync(path, JSON.stringify(OLD), { mode: 0o600 });
  const line = "check leaky-relu --group=small --kernel=tuned".split(" ");
  const child = spawnKgauge([...line, ...flags], { cwd: folder.path, prelude, script });
  const reader = child.stderr.pipeThrough(new TextDecoderStream()).getReader();
  let stderr = "";
  const readUntil = async (text?: string) => {
    while (!text || !stderr.includes(text)) {
      const { done, value } = await reader.read();
      if (done) return assert.ok(!text, stderr);
      stderr += value;
    }
  };
  const saved = (): Results => JSON.parse(Deno.readTextFileSync(path));
  const release = () => Deno.writeTextFileSync(`${folder.path}/go`, "");
  const end = async () => {
    const [stdout] = await Promise.all([new Response(child.stdout).text(), readUntil()]);
    const names = Array.from(Deno.readDirSync(folder.path), ({ name }) => name);
    assert.deepEqual(names.filter((name) => name !== "go"), ["run.json"]);
    assert.equal(Deno.statSync(path).mode! & 0o777, 0o600);
    return { code: (await child.status).code, stdout, stderr };
  };
  return { ...folder, child, readUntil, saved, release, end };
}

const summary = ({ interrupted, results }: Results) => [interrupted, results.length];

for (const [signal, status] of [["SIGINT", 130], ["SIGTERM", 143]] as const) {
  Deno.test(`${signal} keeps the finished results, on stdout and in the file`, async () => {
    using run = start(blocking(1, "go"), ["--json", "-o", "run.json"]);
    await run.readUntil("blocked");
    run.child.kill(signal);
    run.release();
    const { code, stdout, stderr } = await run.end();
    assert.equal(code, status, stderr);
    assert.deepEqual(JSON.parse(stdout), run.saved());
    assert.deepEqual(summary(run.saved()), [true, 1]);
  });
}

Deno.test("Ctrl-C before the first result keeps the old file", async () => {
  using run = start(blocking(0, "go"), ["-o", "run.json"]);
  await run.readUntil("blocked");
  run.child.kill("SIGINT");
  run.release();
  assert.deepEqual([(await run.end()).code, run.saved()], [130, OLD]);
});

Deno.test("finished results are on disk while the next case blocks, and survive SIGKILL", async () => {
  using run = start(blocking(2), ["-o", "run.json"]);
  await run.readUntil("blocked");
  assert.deepEqual(summary(run.saved()), [true, 2]);
  run.child.kill("SIGKILL");
  await run.end();
  assert.deepEqual(summary(run.saved()), [true, 2]);
});

Deno.test("a second Ctrl-C ends a blocked command, and stdout gets the finished results", async () => {
  using run = start(blocking(2), ["--json"]);
  await run.readUntil("blocked");
  run.child.kill("SIGINT");
  await run.readUntil("Ctrl-C again");
  await pause(400);
  run.child.kill("SIGINT");
  const { code, stdout, stderr } = await run.end();
  assert.deepEqual([code, ...summary(JSON.parse(stdout))], [130, true, 2]);
  assert.doesNotMatch(stderr, /released/);
});

Deno.test("SIGTERM alone ends a blocked command", async () => {
  using run = start(blocking(2), ["-o", "run.json"]);
  await run.readUntil("blocked");
  run.child.kill("SIGTERM");
  const { code, stderr } = await run.end();
  assert.deepEqual([code, ...summary(run.saved())], [143, true, 2]);
  assert.doesNotMatch(stderr, /released/);
});

Deno.test("SIGHUP stops a command that writes to a terminal", async () => {
  const terminal = "Deno.stdout.isTerminal = () => true;";
  using run = start(terminal + blocking(1, "go"), ["-o", "run.json"]);
  await run.readUntil("blocked");
  run.child.kill("SIGHUP");
  run.release();
  assert.deepEqual([(await run.end()).code, ...summary(run.saved())], [129, true, 1]);
});

Deno.test("a lost device is status 3, and keeps the finished results", async () => {
  using run = start(
    `const { variants } = CASES[1], { tuned } = variants;
    variants.tuned = (gpu) => (gpu.device.destroy(), tuned(gpu));`,
    ["-o", "run.json"],
  );
  const { code, stdout, stderr } = await run.end();
  assert.equal(code, 3);
  assert.match(stderr, /^error: the GPU device was lost/);
  assert.match(stdout, /1 passed, 0 failed \(interrupted\)/);
  assert.deepEqual(summary(run.saved()), [true, 1]);
});

Deno.test("under nohup, SIGHUP stops nothing", async () => {
  using run = start(blocking(1, "go"), ["-o", "run.json"], 'exec nohup "$@"');
  await run.readUntil("blocked");
  run.child.kill("SIGHUP");
  run.release();
  const { code, stderr } = await run.end();
  assert.deepEqual([code, run.saved().interrupted], [0, undefined], stderr);
});
