import assert from "node:assert/strict";
import { outcomeOf, ROOT, temporaryFolder } from "../support/cli.ts";
import { assertAllPass, SMALL_BENCH, succeed } from "./support.ts";

/** Runs a copy of tools/task with stand-ins for other programs, which say how they were called. */
function taskAmong(scripts: Record<string, string>, ...args: string[]) {
  return copyAmong(Deno.readTextFileSync(`${ROOT}tools/task`), scripts, args);
}

async function copyAmong(text: string, scripts: Record<string, string>, args: string[]) {
  using root = temporaryFolder();
  for (const name of ["bin", "tools"]) Deno.mkdirSync(`${root.path}/${name}`);
  Deno.writeTextFileSync(`${root.path}/tools/task`, text, { mode: 0o755 });
  const standIns = {
    "deno": `[ "$1" = --version ] && echo "deno 2.10.0" || { shift 3; printf '<%s>' "$@"; }`,
    "uname": `[ "$1" = -s ] && echo Linux || echo Linux x86_64`,
    "id": "echo 0",
    "ldconfig": "",
    "apt-get": `echo "apt-get $*"`,
    ...scripts,
  };
  for (const [name, script] of Object.entries(standIns)) {
    Deno.writeTextFileSync(`${root.path}/bin/${name}`, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
  const child = new Deno.Command(`${root.path}/tools/task`, {
    args,
    clearEnv: true,
    env: { PATH: `${root.path}/bin:/usr/bin:/bin` },
    stdin: "null",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  return await outcomeOf(child);
}

Deno.test("tools/task: paths are relative to the caller's folder", async () => {
  using folder = temporaryFolder();
  await succeed([`${ROOT}tools/task`, ...SMALL_BENCH, "-o", "my $run.json"], folder.path);
  assertAllPass(Deno.readTextFileSync(`${folder.path}/my $run.json`));
  await succeed([`${ROOT}tools/task`, "kgauge", "report", "my $run.json"], folder.path);
});

Deno.test("tools/task: installs lavapipe where Vulkan is missing, off stdout", async () => {
  const { stdout, stderr } = await taskAmong({}, "test", "two words");
  assert.match(stderr, /no Vulkan driver[^]*apt-get .*install .*mesa-vulkan-drivers/);
  assert.equal(stdout, "<test><two words>");
});

Deno.test("tools/task: goes on if the driver cannot be installed", async () => {
  const { stdout, stderr } = await taskAmong({ "apt-get": "exit 100" }, "test");
  assert.match(stderr, /going on with no Vulkan driver/);
  assert.equal(stdout, "<test>");
});

Deno.test("tools/task: installs nothing for a task that needs no GPU", async () => {
  assert.deepEqual(await taskAmong({}, "verify"), { code: 0, stdout: "<verify>", stderr: "" });
});

Deno.test("tools/task: keeps the tests to Vulkan on Linux, and the command free", async () => {
  const deno = `[ "$1" = --version ] && echo "deno 2.10.0" || printf "$DENO_WEBGPU_BACKEND"`;
  for (const [task, backEnd] of [["test", "vulkan"], ["test:slow", "vulkan"], ["kgauge", ""]]) {
    assert.equal((await taskAmong({ deno }, task)).stdout, backEnd);
  }
});

Deno.test("tools/task: fetches the pinned Deno in place of an old one", async () => {
  const { stdout } = await taskAmong({
    deno: "echo deno 2.8.9",
    npm:
      `mkdir package; printf '#!/bin/sh\\necho %s\\n' "$3" >package/deno; tar -czf a.tgz package`,
  }, "verify");
  assert.equal(stdout, "@deno/linux-x64-glibc@2.9.6\n");
});

Deno.test("tools/task: stops if Deno cannot be fetched", async () => {
  const { code, stdout } = await taskAmong({ deno: "echo deno 1.46.3", npm: "exit 1" }, "verify");
  assert.notEqual(code, 0);
  assert.equal(stdout, "");
});

Deno.test("tools/task: a copy with CRLF line ends works", async () => {
  const text = Deno.readTextFileSync(`${ROOT}tools/task`).replace(/\r?\n/g, "\r\n");
  assert.deepEqual(
    await copyAmong(text, {}, ["verify", "two words"]),
    { code: 0, stdout: "<verify><two words>", stderr: "" },
  );
});

Deno.test("tools/task: grants more only to the runtimes that --on names", async () => {
  const deno = `[ "$1" = --version ] && echo "deno 2.10.0" || echo $KGAUGE_ALLOW`;
  const granted = async (...args: string[]) =>
    (await taskAmong({ deno }, "kgauge", "try", ...args)).stdout.trim();
  assert.equal(await granted("chrome.wgsl", "--on", "deno", "dawn.wgsl"), "");
  assert.equal(await granted("--on", "deno,dawn"), "--allow-ffi");
  assert.equal(await granted("--on=firefox"), "--allow-run --allow-net=127.0.0.1");
  assert.equal(
    await granted("--on=chrome", "--on", "firefox,dawn"),
    "--allow-ffi --allow-run --allow-net=127.0.0.1",
  );
});
