import assert from "node:assert/strict";
import { runOf, save, stored, timedResult } from "../fixtures/results/runs.ts";
import { kgauge, outcomeOf, ROOT, temporaryFolder } from "../support/cli.ts";

const OLD = runOf([timedResult("a/x/f32/1/tuned", 1000), timedResult("a/y/f32/1/tuned", 1000)]);
const NEW = runOf([timedResult("a/x/f32/1/tuned", 1000), timedResult("a/y/f32/1/tuned", 1200)]);

async function compare(before: unknown, after: unknown, ...args: string[]) {
  using folder = temporaryFolder();
  const paths = [save(folder, "old.json", before), save(folder, "new.json", after)];
  // With no driver to load, a command that opened a GPU would fail.
  return await kgauge(["compare", ...paths, ...args], { env: { VK_DRIVER_FILES: folder.path } });
}

Deno.test("a slowdown exits with 1, unless the threshold or a filter excludes it", async () => {
  const { code, stdout } = await compare(OLD, NEW);
  assert.equal(code, 1);
  assert.match(stdout, /a\/y\/f32\/1\/tuned +1.00 µs +1.20 µs +1.20 +<0.001 +slower/);
  assert.match(stdout, /1 slower, 1 same \(threshold 5%\)\. Geometric mean of the ratios: 1.10/);
  assert.equal((await compare(OLD, NEW, "--threshold", "25%")).code, 0);
  assert.equal((await compare(OLD, NEW, "a/x")).code, 0);
});

Deno.test("--json is one document, with warnings on stderr", async () => {
  const device = { name: "B", software: false };
  const { stdout, stderr } = await compare(OLD, { ...NEW, device }, "--json");
  const { regressed, cases: [, { verdict, ratio, old }] } = JSON.parse(stdout);
  assert.deepEqual([regressed, verdict, ratio, old.medianNs], [true, "slower", 1.2, 1000]);
  assert.match(stderr, /^warning: the devices differ/);
});

Deno.test("--variants takes the first from OLD and the second from NEW", async () => {
  const peer = runOf([
    timedResult("a/x/f32/1/torch", 2000),
    timedResult("a/x/f32/1/tuned", 1),
    timedResult("a/y/f32/1/torch", 1, { status: "unchecked" }),
    timedResult("a/z/f32/1/torch", 1),
  ]);
  const { code, stdout } = await compare(peer, NEW, "--variants", "torch,tuned", "--markdown");
  assert.equal(code, 0);
  assert.deepEqual(stdout.trim().split("\n"), [
    "| case | torch | tuned | tuned / torch |",
    "| --- | --: | --: | --: |",
    "| a/x/f32/1 | 2.00 µs | 1.00 µs | 0.500 |",
    "| a/y/f32/1 | unchecked | 1.20 µs |  |",
    "",
    "On Test device: 1 faster, 1 not timed, 1 unpaired (threshold 5%). " +
    "Geometric mean of the ratios: 0.500.",
  ]);
});

Deno.test("--variants works within one stored file, a sweep's too", async () => {
  const cells = "basic@workgroupSize=64,workgroups=8,float4@workgroupSize=64,workgroups=cover";
  for (const [command, variants] of [["bench", "basic,tuned"], ["sweep", cells]]) {
    const path = stored(`schema1_${command}.json`);
    const { stdout } = await kgauge(["compare", path, "--variants", variants, "--json"]);
    const [{ ratio, old, new: now }] = JSON.parse(stdout).cases;
    assert.equal(ratio, now.medianNs / old.medianNs);
    assert.notEqual(ratio, 1);
  }
});

Deno.test("names stay text in Markdown and in a terminal", async () => {
  const name = "<img src=x>|[a](b)\n\x1b[2J";
  const run = runOf([{ id: name, status: "fail", reason: name }], {
    device: { name, software: false },
  });
  const markdown = await compare(OLD, run, "--markdown");
  assert.ok(markdown.stdout.includes("| \\<img src=x\\>\\|\\[a\\](b)"));
  assert.doesNotMatch(markdown.stdout, /(?<!\\)<img/);
  const { stdout, stderr } = await compare(OLD, run);
  assert.ok(!(stdout + stderr + markdown.stdout).includes("\x1b"));
});

Deno.test("bad usage exits with 2 and says why", async () => {
  const outcomes = [
    [await compare(OLD, NEW, "--variants", "torch,tuned"), /no variant "torch"; it has tuned/],
    [await compare(OLD, NEW, "--variants", "torch"), /two names/],
    [await compare(OLD, NEW, "--threshold", "-1"), /a percentage/],
    [await compare(OLD, NEW, "a/q"), /no id contains "a\/q"/],
    [await compare(OLD, { ...NEW, schema: 7 }), /new.json has schema 7/],
    [await kgauge(["compare", stored("schema1_bench.json")]), /give a second file/],
  ] as const;
  for (const [{ code, stdout, stderr }, cause] of outcomes) {
    assert.deepEqual([code, stdout], [2, ""]);
    assert.match(stderr, cause);
  }
});

Deno.test("the false-alarm script counts each case in each ordered pair", async () => {
  using folder = temporaryFolder();
  const paths = [OLD, OLD, NEW].map((run, index) => save(folder, `${index}.json`, run));
  const { stdout } = await outcomeOf(new Deno.Command(Deno.execPath(), {
    args: ["run", "-q", "-P", "tools/compare/false_alarms.ts", ...paths],
    cwd: ROOT,
    stdout: "piped",
    stderr: "piped",
  }).spawn());
  assert.match(stdout, /false alarms: 2 of 12 \(16.67%\)/);
  assert.match(stdout, /ordered pairs with an alarm: 2 of 6/);
});
