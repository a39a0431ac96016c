import assert from "node:assert/strict";
import type { Results } from "../../../bench/results/results.ts";
import { outcomeOf, ROOT, temporaryFolder } from "../../support/cli.ts";

const EXAMPLE = Deno.readTextFileSync(`${ROOT}examples/inspect/brighten.mjs`);
const MENDED = EXAMPLE.replace("  pixels[id.x] =", "if id.x >= 1000u { return; } $&");

/** A folder with `app.mjs`, and a temporary folder of its own, which must end up empty. */
function project(app: string, TMPDIR = "relative tmp") {
  const folder = temporaryFolder();
  Deno.mkdirSync(`${folder.path}/${TMPDIR}`);
  const write = (name: string, text: string) =>
    Deno.writeTextFileSync(`${folder.path}/${name}`, text);
  write("app.mjs", app);
  const start = (...args: string[]) =>
    new Deno.Command(Deno.execPath(), {
      args: ["run", "-qP", "--allow-run", "-c", `${ROOT}deno.json`, `${ROOT}tools/cli.ts`, ...args],
      cwd: folder.path,
      env: { TMPDIR, NO_COLOR: "1" },
      stdin: "null",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
  const kgauge = async (...args: string[]) => {
    const outcome = await outcomeOf(start(...args));
    assert.deepEqual([...Deno.readDirSync(`${folder.path}/${TMPDIR}`)], []);
    return outcome;
  };
  const inspect = (...flags: string[]) =>
    kgauge("inspect", ...flags, "--", Deno.execPath(), "run", "-R", "app.mjs", "--json");
  return { ...folder, write, start, kgauge, inspect };
}

const countsOf = (json: string) =>
  (JSON.parse(json) as Results).results.map((it) => [it.status, it.calls]);

Deno.test("a fault is found, extracted, accepted and mended", async () => {
  using it = project(`${EXAMPLE}\nconsole.log("own output", Deno.args.join());`);
  const found = await it.inspect("--no-time", "--extract", "brighten");
  assert.equal(found.code, 1, found.stderr);
  assert.match(found.stdout, /^own output --json\n[^]*brighten\/main:5:3: error: out-of-bounds/);
  assert.match(found.stdout, /dispatched at .*app\.mjs:24:/);
  const tried = await it.kgauge("try", "brighten-main/suite.toml");
  assert.match(tried.stdout, /kernel\.wgsl:5:3: error: out-of-bounds/, tried.stderr);

  assert.equal((await it.inspect("--no-time", "--accepted", "known.json", "--accept-all")).code, 0);
  assert.equal((await it.inspect("--no-time", "--accepted", "known.json")).code, 0);
  assert.equal((await it.inspect("--accepted", "app.mjs", "--accept-all")).code, 2);

  it.write("app.mjs", MENDED);
  Deno.removeSync(`${it.path}/brighten-main`, { recursive: true });
  const mended = await it.inspect("-o", "run.json", "--extract", "brighten");
  assert.equal(mended.code, 0, mended.stderr);
  assert.match(mended.stdout, /inspect\/brighten\/main\/yours +pass +10 +[\d.]+ .s/);
  assert.equal((await it.kgauge("try", "brighten-main/suite.toml", "--timing-repeats=3")).code, 0);
  assert.match((await it.kgauge("compare", "run.json", "run.json")).stdout, /brighten/);
  assert.match((await it.kgauge("report", "run.json")).stdout, /brighten/);
});

Deno.test("the tutorial's NaN is traced, extracted, and mended by its line", async () => {
  const tutorial = Deno.readTextFileSync(`${ROOT}docs/tutorial.md`);
  const marbles = Deno.readTextFileSync(`${ROOT}examples/inspect/marbles.mjs`);
  using it = project(marbles);
  const found = await it.inspect("--no-time", "--extract", "friction");
  assert.equal(found.code, 1, found.stderr);
  assert.ok(found.stdout.includes(/^marbles\/friction:.* non-finite: .*$/m.exec(tutorial)![0]));
  assert.doesNotMatch(found.stdout, /^marbles\/roll:/m);
  assert.match((await it.kgauge("try", "marbles-friction/suite.toml")).stdout, /undefined-value/);
  const [, guard] = /```wgsl\n(if all.*)\n/.exec(tutorial)!;
  it.write("app.mjs", marbles.replace("  velocity[id.x] = norm", `${guard}\n$&`));
  const mended = await it.inspect("--no-time", "--strict");
  assert.equal(mended.code, 0, mended.stdout);
  assert.match(mended.stdout, /stops at 14.6, 14.6/);
});

Deno.test("a Deno program keeps its own permissions, and a test's leak check finds nothing", async () => {
  using it = project(`${MENDED}\nDeno.writeTextFileSync("own.txt", "");`);
  it.write(
    "app_test.js",
    'Deno.test("app", { sanitizeOps: true }, async () => void await import("./app.mjs"));',
  );
  for (const args of ["--allow-write=own.txt app.mjs -A", "test -R app_test.js -W=own.txt"]) {
    const command = [Deno.execPath(), ...args.split(" ")];
    const { code, stdout, stderr } = await it.kgauge(
      "inspect",
      "--no-time",
      "--json",
      "--",
      ...command,
    );
    assert.equal(code, 0, stderr);
    assert.deepEqual(countsOf(stdout), [["pass", 10]]);
    assert.equal(JSON.parse(stdout).device.runtime, "deno");
  }
});

Deno.test("a process that may not write its recording is status 1, unless it runs no kernel", async () => {
  using it = project(MENDED);
  it.write("idle.mjs", "await (await navigator.gpu.requestAdapter()).requestDevice();");
  const scripts = {
    '"$0" run app.mjs; "$0" run -W app.mjs': [1, /could not be recorded/],
    '"$0" run -W app.mjs; "$0" run app.mjs 2>/dev/null': [1, /ended with status 1/],
    '"$0" run -W app.mjs && "$0" run idle.mjs': [0, /^(?![^]*cannot record)/],
  } as const;
  for (const [script, [status, message]] of Object.entries(scripts)) {
    const command = ["sh", "-c", script, Deno.execPath()];
    const { code, stdout, stderr } = await it.kgauge(
      "inspect",
      "--no-time",
      "--json",
      "--",
      ...command,
    );
    assert.deepEqual([code, countsOf(stdout)], [status, [["pass", 10]]], stderr);
    assert.match(stderr, message);
  }
});

Deno.test("a program that exits or throws keeps its results, and its failure is status 1", async () => {
  const endings = {
    "process.exit(0)": 0,
    "process.exit(3)": 1,
    "throw new Error('own')": 1,
    "device.destroy()": 0,
  };
  for (const [ending, status] of Object.entries(endings)) {
    using it = project(`${MENDED}\nconsole.log("own output");${ending}`);
    const { code, stdout, stderr } = await it.inspect("--no-time", "--json");
    assert.deepEqual([code, countsOf(stdout)], [status, [["pass", 10]]], stderr);
    assert.match(stderr, /own output/);
    assert.equal(/^it ended with status [13]$/.test(JSON.parse(stdout).failure), status === 1);
  }
});

Deno.test("a saved run says that its program failed, to report and to compare", async () => {
  using it = project(`${MENDED}\nprocess.exit(3);`);
  assert.equal((await it.inspect("--no-time", "-o", "run.json")).code, 1);
  const failed = /program failed: it ended with status 3/;
  assert.match((await it.kgauge("report", "run.json")).stdout, failed);
  await it.kgauge("report", "run.json", "-o", "run.html");
  assert.match(Deno.readTextFileSync(`${it.path}/run.html`), /The program of run.json failed/);
  const { code, stdout, stderr } = await it.kgauge("compare", "run.json", "run.json", "--strict");
  assert.equal(code, 1);
  assert.match(stderr, failed);
  assert.match(stdout, /Not compared: the rest of a program that failed\./);
});

Deno.test("a comma in TMPDIR is refused only where a permission would have to name it", async () => {
  using it = project(`console.log("it ran");\n${MENDED}`, "a,b");
  const refused = await it.inspect("--no-time");
  assert.deepEqual([refused.code, refused.stdout], [2, ""]);
  assert.match(refused.stderr, /a,b, as that path has a comma; set TMPDIR/);
  const allowed = await it.kgauge("inspect", "--no-time", "--", Deno.execPath(), "-RW", "app.mjs");
  assert.equal(allowed.code, 0, allowed.stderr);
});

Deno.test("calls in flight at an exit are listed, and do not pass", async () => {
  using it = project(MENDED.replace("await device.queue.onSubmittedWorkDone()", "process.exit(0)"));
  const { stdout, stderr } = await it.inspect("--no-time", "--json");
  assert.deepEqual(countsOf(stdout), [["unchecked", 10]]);
  assert.match(stderr, /10 calls were still in flight/);
});

Deno.test("workers' devices are recorded with the main thread's", async () => {
  using it = project(
    `${MENDED}
    import * as threads from "node:worker_threads";
    const worker = new URL("worker.mjs", import.meta.url);
    new Worker(worker, { type: "module" });
    new threads.Worker(worker);
    const blob = new Blob([Deno.readTextFileSync(worker)], { type: "text/javascript" });
    const address = URL.createObjectURL(blob);
    new Worker(address, { type: "module" });
    URL.revokeObjectURL(address);`,
  );
  it.write("worker.mjs", `${MENDED}\nglobalThis.close?.();`);
  const { stdout, stderr } = await it.inspect("--no-time", "--json");
  assert.deepEqual(countsOf(stdout), [["pass", 40]], stderr);
});

Deno.test("a program keeps its seeded numbers, and is named by its path wherever it runs", async () => {
  using it = project("");
  const name = "my app (é).mjs";
  it.write(name, `Deno.chdir("/");${EXAMPLE}\nconsole.log(Math.random(), crypto.randomUUID());`);
  const args = ["run", "-R", "--seed", "1", name];
  const alone = await new Deno.Command(Deno.execPath(), { args, cwd: it.path }).output();
  const { stdout } = await it.kgauge("inspect", "--no-time", "--", Deno.execPath(), ...args);
  assert.equal(stdout.split("\n")[0], new TextDecoder().decode(alone.stdout).trim());
  assert.ok(stdout.includes(`${name}:24:`), stdout);
});

Deno.test("Ctrl-C ends the program, and its kernels are still judged", async () => {
  using it = project(`${MENDED}\nconsole.error("ready"); setInterval(() => {}, 1000);`);
  const child = it.start("inspect", "--no-time", "--json", "--", Deno.execPath(), "run", "app.mjs");
  await child.stderr.getReader().read();
  child.kill("SIGINT");
  assert.deepEqual(countsOf(await new Response(child.stdout).text()), [["pass", 10]]);
  assert.equal((await child.status).code, 130);
});

Deno.test("no kernel, or no such program, is status 2", async () => {
  using it = project("");
  const [idle, missing] = [await it.inspect(), await it.kgauge("inspect", "--", "./absent")];
  assert.deepEqual([idle.code, missing.code], [2, 2]);
  assert.match(idle.stderr, /dispatched no kernel/);
  assert.match(missing.stderr, /cannot start \.\/absent/);
});
