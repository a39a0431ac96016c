import assert from "node:assert/strict";
import type { Results } from "../../bench/harness/mod.ts";
import { kgauge, temporaryFolder } from "../support/cli.ts";

const SMALL = "/relu/ --shape=300x300 --kernel=tuned";

async function output(line: string) {
  const { code, stdout, stderr } = await kgauge(line.split(" "));
  assert.equal(code, 0, stderr);
  assert.ok(!(stdout + stderr).includes("\x1b"), "colour or progress off a terminal");
  return stdout;
}

async function saved(line: string): Promise<Results> {
  return JSON.parse(await output(`${line} --json`));
}

/** Runs `kgauge` after a module of the test's own, which may alter the cases. */
async function kgaugeAfter(prelude: string, line: string) {
  using folder = temporaryFolder();
  const outcome = await kgauge([...line.split(" "), "-o", `${folder.path}/run.json`], { prelude });
  const run: Results = JSON.parse(Deno.readTextFileSync(`${folder.path}/run.json`));
  return { ...outcome, run };
}

Deno.test("check verifies without timing, at any shape and seed", async () => {
  const line = "check /silu/ --shape=1003 --dtype=f16";
  const [first, again, other] = [
    await saved(line),
    await saved(line),
    await saved(`${line} --seed=9`),
  ];
  assert.deepEqual([first.schema, first.command, first.seed, other.seed], [1, "check", 1, 9]);
  assert.deepEqual(
    first.results.map(({ id, status, medianNs }) => [id, status, medianNs]),
    ["basic", "float4", "tuned"].map((
      it,
    ) => [`activations/silu/f16/1003/${it}`, "pass", undefined]),
  );
  assert.deepEqual(again.results, first.results);
  assert.notDeepEqual(other.results[0].error, first.results[0].error);
});

Deno.test("check: what the device cannot do is bypassed, with the reason", async () => {
  const text = await output("check /relu/f64/edges --kernel=tuned --without=f64");
  assert.match(text, /tuned +bypassed\n\n- .*needs f64.*\n\n0 passed, 0 failed, 1 bypassed\n$/);
});

Deno.test("a size past the device's capacity is refused quickly, and is no success", async () => {
  const { code, stdout, stderr } = await kgauge(["bench", "/relu/", "--shape=9000000x9000000"]);
  assert.equal(code, 2, stdout);
  assert.match(stderr, /passes this device's limit/);
});

Deno.test("check --verbose shows an mHC plan's grid, size and workgroup memory", async () => {
  const text = await output("check mhc-gemm --shape=5x4x64 --kernel=tuned --verbose");
  assert.match(text, /max ULP.*scratch +launch/);
  assert.match(text, /grid \d+×\d+×\d+ of \d+, [\d.]+ (Ki)?B shared/);
});

Deno.test("bench saves what it prints, with the roof of the same run", async () => {
  using folder = temporaryFolder();
  const run = await saved(`bench ${SMALL} --timing-repeats=4 -o ${folder.path}/run.json`);
  assert.deepEqual(JSON.parse(Deno.readTextFileSync(`${folder.path}/run.json`)), run);
  const [{ id, status, bytes, flops, samplesNs, cache, timer, endToEndNs }] = run.results;
  assert.deepEqual(
    [id, status, bytes, flops, samplesNs!.length, cache, timer],
    ["activations/relu/f32/300x300/tuned", "pass", 720_000, 90_000, 4, "cold", "gpu"],
  );
  assert.ok(endToEndNs! > 0 && run.roofs!.copyBytesPerSecond > 0);
});

Deno.test("bench's table, with the launch, the end-to-end time and its labels", async () => {
  const text = await output(`bench ${SMALL} --timing-repeats=2 -v --without=timestamps --skip-cpu`);
  assert.match(text, /median +min +noise +GB\/s +GFLOP\/s +of copy .* end to end +launch +notes/);
  assert.match(text, /tuned +unchecked .*grid \d+×1×1 of \d+.*host-timed/);
  assert.match(text, /\n0 passed, 0 failed, 1 unchecked\n$/);
});

Deno.test("bench --csv, with a warm cache and rates from the best time", async () => {
  const flags = "--timing-repeats=3 --csv --warm --timing=best --no-end-to-end";
  const [names, values] = (await output(`bench ${SMALL} ${flags}`)).split("\n");
  // The kernel's name may be quoted, so the rates are counted from the line's end.
  const field = (name: string, fromEnd = false) =>
    values.split(",").at(names.split(",").indexOf(name) - (fromEnd ? names.split(",").length : 0));
  assert.deepEqual([field("cache"), field("endToEndNs")], ["warm", ""]);
  assert.equal(Number(field("gbPerSecond", true)), 720_000 / Number(field("minNs")));
});

Deno.test("bench --profile takes 50 single launches", async () => {
  const [result, ...others] =
    (await saved("bench --profile --kernel=float4 --shape=64x64")).results;
  assert.deepEqual(
    [result.id, result.status, result.samplesNs!.length, result.launchesPerSample, others],
    ["activations/leaky-relu/f32/64x64/float4", "pass", 50, 1, []],
  );
});

Deno.test("by default check takes the small cases and bench the featured; --all, all", async () => {
  const three = `CASES.splice(0, Infinity, ...CASES.slice(0, 3));
    CASES[1].bytes = 1e9;
    CASES[2].featured = { gpu: ["float4"], software: ["float4"] };`;
  const names = ({ results }: Results) =>
    results.map(({ id }) => id.replace(/.*f32\/|,.*\//g, " "));
  const check = await kgaugeAfter(three, "check --kernel=basic");
  assert.deepEqual(names(check.run), [" 4x4 basic", " 3x1 basic"]);
  assert.match(check.stderr, /2 small cases of 3; --all/);
  assert.equal((await kgaugeAfter(three, "check --all")).run.results.length, 9);
  const bench = await kgaugeAfter(three, "bench --timing-repeats=1");
  assert.deepEqual(names(bench.run), [" 3x1 float4"]);
  assert.equal(
    /software renderer: using smaller shapes/.test(bench.stderr),
    bench.run.device.software,
  );
});

Deno.test("a wrong result is status 1, shown with its mismatch and no time", async () => {
  const spoil = "CASES[2].reference = () => ({ y: [6, -0.2, 1] });";
  for (const command of ["check", "bench"]) {
    const { code, stdout, run } = await kgaugeAfter(spoil, `${command} 3x1,slope --kernel=tuned`);
    assert.equal(code, 1);
    assert.match(stdout, /1 of 3 elements.*index 2 \[2, 0\]: input x = 0, got 0, wanted 1/);
    assert.match(stdout, /0 passed, 1 failed\n$/);
    assert.deepEqual([run.results[0].status, run.results[0].medianNs], ["fail", undefined]);
  }
});

Deno.test("progress shows on a terminal", async () => {
  const terminal = `Deno.stderr.isTerminal = () => true;
    Deno.consoleSize = () => ({ columns: 40, rows: 20 });`;
  const { stderr } = await kgaugeAfter(terminal, "check leaky-relu --group=small --kernel=tuned");
  const bars = stderr.split("\x1b[G\x1b[K").slice(1);
  assert.deepEqual(bars.map((bar) => /\d\/3/.exec(bar)?.[0]), ["0/3", "1/3", "2/3", undefined]);
  assert.ok(bars.every((bar) => bar.length < 40));
});
