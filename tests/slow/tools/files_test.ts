import assert from "node:assert/strict";
import { runOf, save, timedResult } from "../../fixtures/results/runs.ts";
import { kgauge, ROOT, temporaryFolder } from "../../support/cli.ts";

const namesIn = (path: string) => Array.from(Deno.readDirSync(path), ({ name }) => name);

Deno.test("commands write to stdout and /dev/null, and never over what they read", async () => {
  using folder = temporaryFolder();
  const check = (...args: string[]) =>
    kgauge(["check", "3x1,slope", "--kernel=tuned", ...args], { cwd: folder.path });
  const { stdout: saved } = await check("-o", "-");
  assert.equal(JSON.parse(saved).results.length, 1);
  assert.equal((await check("-o", "/dev/null")).code, 0);
  assert.equal((await check("-o", "")).code, 2);
  assert.deepEqual(namesIn(folder.path), []);

  Deno.writeTextFileSync(`${folder.path}/mine`, saved);
  for (
    const line of [
      "check --tuning mine -o ./mine",
      "try mine --op relu -o mine",
      "report mine -o mine",
    ]
  ) {
    const { code, stderr } = await kgauge(line.split(" "), { cwd: folder.path });
    assert.deepEqual([code, Deno.readTextFileSync(`${folder.path}/mine`)], [2, saved], line);
    assert.match(stderr, /this command reads it/);
  }
});

Deno.test("a full disk on stdout is one message and status 2, and -o is still saved", async () => {
  using folder = temporaryFolder();
  const prelude = `Deno.stdout.writeSync = () => {
    throw new Error("No space left on device (os error 28)");
  };`;
  for (const line of ["--help", "check 3x1,slope -o run.json"]) {
    const { code, stderr } = await kgauge(line.split(" "), { cwd: folder.path, prelude });
    assert.deepEqual([code, stderr], [
      2,
      "error: cannot write to stdout: No space left on device\n",
    ]);
  }
  assert.deepEqual(namesIn(folder.path), ["run.json"]);
});

Deno.test("a file on stdin is an input too", async () => {
  using folder = temporaryFolder();
  Deno.writeTextFileSync(`${folder.path}/mine`, "old");
  const kgauge = ["run", "-q", "-P", "-c", `${ROOT}deno.json`, `${ROOT}tools/cli.ts`];
  const { code, stderr } = await new Deno.Command("sh", {
    args: ["-c", '"$@" try - --op relu -o mine < mine', "sh", Deno.execPath(), ...kgauge],
    cwd: folder.path,
  }).output();
  assert.deepEqual([code, Deno.readTextFileSync(`${folder.path}/mine`)], [2, "old"]);
  assert.match(new TextDecoder().decode(stderr), /reads it as stdin/);
});

Deno.test("input with no end is refused", async () => {
  using folder = temporaryFolder();
  Deno.writeTextFileSync(`${folder.path}/k.wgsl`, '#include "/dev/zero"');
  const refusals = {
    "try - --op relu": /<stdin> is over the 16 MiB/,
    "try k.wgsl --op relu": /k.wgsl:1:1: cannot read .dev.zero: it is a pipe or device/,
    "compare /dev/zero /dev/zero": /over the 256 MiB/,
  };
  for (const [line, message] of Object.entries(refusals)) {
    const { code, stderr } = await kgauge(line.split(" "), {
      cwd: folder.path,
      script: 'yes | "$@"',
    });
    assert.match(stderr, message);
    assert.equal(code, 2);
  }
});

Deno.test("escape sequences in names and sources never reach the terminal", async () => {
  using folder = temporaryFolder();
  Deno.writeTextFileSync(
    `${folder.path}/s.toml`,
    '[[kernel]]\nop = "relu"\nshader = "\\u001b[2J\\u009b.wgsl"',
  );
  for (const args of [["try", "s.toml"], ["page", "s.toml"], ["try", "--\x1b[2J\x9b"]]) {
    const { stderr } = await kgauge(args, { cwd: folder.path });
    assert.ok(stderr.includes("\\x1b[2J\\u009b"), stderr);
    assert.doesNotMatch(stderr, /[^\P{Cc}\n]/u);
  }
});

Deno.test("a file that is written to the terminal is cleaned too, and to a pipe is not", async () => {
  using folder = temporaryFolder();
  const path = save(folder, "run.json", runOf([timedResult("a/b/f32/\x1b[2J/tuned", 5)]));
  for (const isTerminal of [true, false]) {
    const prelude = `Deno.stdout.isTerminal = () => ${isTerminal};`;
    const { stdout } = await kgauge(["report", path, "-o", "-"], { prelude });
    assert.ok(stdout.includes(isTerminal ? "\\x1b[2J" : "\x1b[2J"));
    assert.equal(stdout.includes("\x1b"), !isTerminal);
  }
});
