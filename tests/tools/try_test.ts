import assert from "node:assert/strict";
import { kgauge, spawnKgauge, temporaryFolder } from "../support/cli.ts";
import { elementwise, RELU } from "./try/support.ts";

const QUICK = ["--op=relu", "--shape=1000", "--timing-repeats=2"];

Deno.test("a starter from stdin is timed beside the library's kernel", async () => {
  const { stdout: stdin } = await kgauge(["try", "--init", "--op=relu"]);
  const { code, stdout } = await kgauge(["try", "-", ...QUICK, "--flops=3*numel", "--json"], {
    stdin,
  });
  assert.equal(code, 0);
  const { roofs, results: [yours, tuned] } = JSON.parse(stdout);
  assert(roofs.copyBytesPerSecond > 0);
  assert.deepEqual(
    [yours, tuned].map(({ id, samplesNs, bytes, flops }) => [id, samplesNs.length, bytes, flops]),
    [["activations/relu/f32/1000/yours", 2, 8000, 3000], [
      "activations/relu/f32/1000/tuned",
      2,
      8000,
      1000,
    ]],
  );
});

Deno.test("a file with a BOM and CRLF runs, and is timed only within its --range", async () => {
  using folder = temporaryFolder();
  const code = elementwise("// capped\n y[i] = clamp(x[i], 0.0, 10.0);").replaceAll("\n", "\r\n");
  await Deno.writeTextFile(`${folder.path}/k.wgsl`, `\uFEFF${code}`);
  const narrow = await kgauge(["try", "k.wgsl", ...QUICK, "--range=-9,9"], { cwd: folder.path });
  assert.equal(narrow.code, 0, narrow.stderr);
  assert.match(narrow.stdout, /yours takes [\d.]+× the time of tuned/);

  const wide = await kgauge(["try", "k.wgsl", ...QUICK, "--json"], { cwd: folder.path });
  assert.equal(wide.code, 1);
  assert.equal(JSON.parse(wide.stdout).results[0].medianNs, undefined);
});

Deno.test("bad usage has status 2 and no stack trace", async () => {
  const faults: [string[], string | undefined, RegExp][] = [
    [["missing.wgsl", "--op=relu"], undefined, /cannot read missing.wgsl/],
    [["-"], undefined, /--op NAME, or --case/],
    [["-", "--op=relu"], "f\0n\0", /UTF-16/],
    [["-", "--op=relu"], "fn f() { nothing(); }", /<stdin>:1:10/],
    [["-", "--op=relu", "--print=0,0", "--on=deno,dawn"], undefined, /one runtime/],
    [["--init"], undefined, /needs --op/],
  ];
  for (const [args, stdin, message] of faults) {
    const { code, stderr } = await kgauge(["try", ...args], { stdin });
    assert.equal(code, 2);
    assert.match(stderr, message);
    assert.doesNotMatch(stderr, /\n\s+at /);
  }
});

Deno.test("--watch outlives an error, runs again when the file is replaced, and stops", async () => {
  using folder = temporaryFolder();
  const path = `${folder.path}/k.wgsl`;
  await Deno.writeTextFile(path, "fn broken(");
  const child = spawnKgauge(["try", path, ...QUICK, "--watch"]);
  const stdout = new Response(child.stdout).text();
  let [notes, handled] = ["", 0];
  for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) {
    notes += text;
    if (notes.split("Watching").length - 1 === handled) continue;
    if (++handled > 1) child.kill("SIGINT");
    else {
      await Deno.writeTextFile(`${path}.new`, elementwise(RELU));
      await Deno.rename(`${path}.new`, path);
    }
  }
  assert.equal((await child.status).code, 130);
  assert.match(notes, /k.wgsl:1:/);
  assert.match(await stdout, /2 passed, 0 failed/);
});

Deno.test("-o replaces neither the saved suite nor a reference's import", async () => {
  using folder = temporaryFolder();
  const files = {
    "k.wgsl": elementwise(RELU),
    "zero.js": "export default 0;",
    "ref.js":
      'import zero from "./zero.js"; export default ({ x }) => x.map((v) => v > 0 ? v : zero);',
  };
  for (const [name, text] of Object.entries(files)) {
    Deno.writeTextFileSync(`${folder.path}/${name}`, text);
  }
  const refusals = [
    ["--op=relu --save s.toml -o ./s.toml", /two outputs name this file/],
    ["--in x=f32[8] --out y=f32[8] --ref ref.js -o zero.js", /something other than results/],
  ] as const;
  for (const [line, message] of refusals) {
    const args = ["try", "k.wgsl", ...line.split(" ")];
    const { code, stderr } = await kgauge(args, { cwd: folder.path });
    assert.match(stderr, message);
    assert.equal(code, 2);
  }
});
