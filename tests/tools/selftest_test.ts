import assert from "node:assert/strict";
import type { Results } from "../../bench/results/results.ts";
import { isKnownFault } from "../../bench/probes/mod.ts";
import { selftestReport } from "../../tools/output/selftest_report.ts";
import { kgauge } from "../support/cli.ts";

async function selftest(...args: string[]) {
  const { code, stdout } = await kgauge(["selftest", "--json", "-n", "1", ...args]);
  return { code, run: JSON.parse(stdout) as Results };
}

Deno.test("selftest runs every check, and reports behaviour apart", async () => {
  const { code, run } = await selftest("-b", "300", "-t", "128");
  assert.equal(run.results.length, 99);
  assert.deepEqual(run.results.filter((it) => it.status === "fail" && !isKnownFault(it)), []);
  assert.equal(code, 0);
  for (const { id, status, route, lanes } of run.results) {
    assert.equal(status === "bypassed", route === "bypassed" || id.includes("matrix-subgroup"), id);
    assert(status === "bypassed" || lanes! >= 384, id);
  }
  assert.equal(run.behaviour!.filter(({ name }) => name.startsWith("worst error")).length, 7);
  assert.match(run.behaviour![0].value, /^(kept|flushed to zero)$/);
});

Deno.test("a known fault fails its check, but gives status 1 only with --strict", async () => {
  const args = ["selftest", "variables-in-loops", "-n", "1"];
  const [plain, strict] = [await kgauge(args), await kgauge([...args, "--strict"])];
  // Deno 2.9.6 has this fault. Once the pinned version is free of it, both statuses are 0.
  assert.deepEqual([plain.code, strict.code], [0, 1]);
  assert.match(plain.stdout, /FAIL[^]*not the card.*wgpu 9489[^]*\n0 passed, 1 failed\n.*--strict/);
});

Deno.test("a missing feature and asm mode bypass, with their reasons", async () => {
  const { code, run } = await selftest("/vote", "mfma/f32", "--without", "subgroups", "-m", "asm");
  assert.equal(code, 0);
  assert.deepEqual(run.results.map(({ status }) => status), ["bypassed", "bypassed"]);
  assert.match(run.results[0].reason!, /needs subgroups/);
  assert.match(run.results[1].reason!, /no inline assembly/);
});

Deno.test("the report has the configuration, rows, failures, counts and times", async () => {
  const { run } = await selftest("/sine", "async-copy/u32/into");
  const reason = "y: with x = 1, got 2, wanted 3";
  const results = run.results.with(0, {
    ...run.results[0],
    status: "fail",
    reason,
    elapsedNs: 2e9,
  });
  const report = selftestReport({ ...run, results });
  assert.match(report, /\nbatch size 1024, block size 256, iterations 1, MFMA mode both/);
  assert.match(report, /\nMaths functions +Sine +.*FAIL.* +native\n.*BYPASSED.* WGSL has no async/);
  assert(report.includes(`FAIL probes/maths-functions/f32/sine/native\n  ${reason}\n`));
  assert.match(report, /\n0 passed, 1 failed, 1 bypassed\n1024 lanes judged in 2.00 s/);
});

Deno.test("--shader prints one check's WGSL", async () => {
  const { code, stdout } = await kgauge(["selftest", "--shader", "integers/i32", "-t", "64"]);
  assert.equal(code, 0);
  assert.match(
    stdout,
    /^\/\/ probes\/integers\/i32\/32-bit\/native\n[^]*BLOCK_SIZE = 64u[^]*a % b/,
  );
});

Deno.test("bad usage names the remedy", async () => {
  const refusals: [string[], RegExp][] = [
    [["-b", "63"], /64 to 16777216/],
    [["-t", "96"], /64, 128, 256/],
    [["-n", "10001"], /1 to 10000/],
    [["-m", "fast"], /both, asm, builtin/],
    [["shufle"], /nearest are:\n.*shuffle/],
    [["--shader", "integers"], /takes one check[^]*64-bit/],
    [["--shader", "flat-integer"], /has no shader/],
  ];
  for (const [args, message] of refusals) {
    const { code, stdout, stderr } = await kgauge(["selftest", ...args]);
    assert.deepEqual([code, stdout], [2, ""]);
    assert.match(stderr, message);
  }
});
