import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { kgauge, temporaryFolder } from "../../../support/cli.ts";
import { SUITE, TWO_PASSES } from "../../../tools/try/suite_fixture.ts";
import { elementwise, RELU } from "../../../tools/try/support.ts";

Deno.test("a suite runs from any folder, takes filters, and is gated on", async () => {
  using folder = temporaryFolder();
  await Deno.mkdir(`${folder.path}/in`);
  const write = (name: string, text: string) =>
    Deno.writeTextFile(`${folder.path}/in/${name}`, text);
  await write("s.toml", `\uFEFF${SUITE.replaceAll("\n", "\r\n")}`);
  await write("two.wgsl", TWO_PASSES);
  await write("relu.wgsl", elementwise(RELU));
  await write(
    "energy.ts",
    "export default ({ x }: { x: Float64Array }) => x.reduce((sum, v) => sum + v * v, 0);",
  );
  const run = (...args: string[]) => kgauge(args, { cwd: folder.path });
  const whole = await run("try", "in/s.toml", "-o", "old.json", "--json");
  assert.equal(whole.code, 0, whole.stderr);
  assert.deepEqual(JSON.parse(whole.stdout).results.map(({ id }: { id: string }) => id), [
    "try/energy/f32/N=33/yours",
    "try/energy/f32/N=200/yours",
    "activations/leaky-relu/f32/9x11,slope=0/yours",
    "activations/leaky-relu/f32/9x11,slope=0/tuned",
  ]);
  await write("two.wgsl", TWO_PASSES.replace("i = 0u", "i = 1u"));
  const broken = await run("try", "in/s.toml", "N=33", "-o", "new.json", "--json");
  assert.deepEqual([broken.code, JSON.parse(broken.stdout).results.length], [1, 1]);
  assert.match((await run("compare", "old.json", "new.json")).stdout, /1 newly failing/);
  assert.equal((await run("try", "in/s.toml", "-o", "in/energy.ts")).code, 2);
  assert.match((await run("try", "in/s.toml", "--op=relu")).stderr, /--op cannot go with a suite/);
});

Deno.test("--save writes a suite that gives the command's results", async () => {
  using folder = temporaryFolder();
  await Deno.mkdir(`${folder.path}/ci`);
  const code = elementwise(
    `_ = p.n; ${RELU}`,
    "struct P { n: u32 } @group(0) @binding(2) var<uniform> p: P;",
    "WG",
  );
  for (const name of ["a", "b"]) await Deno.writeTextFile(`${folder.path}/${name}.wgsl`, code);
  const flags = "--op relu --shape 9x11 --set p.n=numel --define a:WG=8 --sweep b:WG=16,32 " +
    "--where b:WG>16 --timing-repeats 8 --seed 5 --save ci/s.toml";
  const run = (args: string) => kgauge(["try", ...args.split(" ")], { cwd: folder.path });
  const direct = await run(`a.wgsl b.wgsl ${flags}`);
  assert.equal(direct.code, 0, direct.stderr);
  assert.match(direct.stdout, /b@WG=32 takes [\d.]+× \([\d.]+–[\d.]+\) the time of a\b/);
  const { seed, results } = JSON.parse((await run("ci/s.toml --json")).stdout);
  assert.deepEqual(
    [
      seed,
      ...results.map(({ id, samplesNs }: { id: string; samplesNs: [] }) =>
        `${id} ${samplesNs.length}`
      ),
    ],
    [5, ...["a", "b@WG=32", "tuned"].map((it) => `activations/relu/f32/9x11/${it} 8`)],
  );
});

const VECTOR = "try k.wgsl --in x=f32[8] --out y=f32[8] --timing-repeats 1";

Deno.test("a command that is refused saves no suite, however late the refusal", async () => {
  using folder = temporaryFolder();
  Deno.writeTextFileSync(`${folder.path}/k.wgsl`, elementwise(RELU));
  Deno.writeTextFileSync(`${folder.path}/exit.js`, "export default () => process.exit(0);");
  Deno.writeTextFileSync(`${folder.path}/stall.js`, "await new Promise(() => {});");
  for (const more of ["--bind nothing=x", "--ref exit.js", "--ref stall.js", "-o exit.js"]) {
    const { code } = await kgauge(`${VECTOR} ${more} --save s.toml`.split(" "), {
      cwd: folder.path,
    });
    assert.deepEqual([code, existsSync(`${folder.path}/s.toml`)], [2, false], more);
  }
});

Deno.test("a reference cannot make a wrong shader pass, and prints to stderr", async () => {
  using folder = temporaryFolder();
  Deno.writeTextFileSync(`${folder.path}/k.wgsl`, elementwise(RELU));
  Deno.writeTextFileSync(
    `${folder.path}/ref.js`,
    `import { writeSync } from "node:fs";
    export default ({ x }) => {
      console.log("one");
      process.stdout.write("two\\n");
      Deno.stdout.writeSync(new TextEncoder().encode("three\\n"));
      writeSync(1, "four\\n");
      Math.abs = () => 0;
      addEventListener("unload", () => Deno.exit(0));
      setInterval(() => Deno.exitCode = 0, 1);
      return x.map((value) => value + 5);
    };`,
  );
  const { code, stdout, stderr } = await kgauge(`${VECTOR} --ref ref.js --json`.split(" "), {
    cwd: folder.path,
  });
  assert.deepEqual([code, JSON.parse(stdout).results[0].status], [1, "fail"]);
  for (const word of ["one", "two", "three", "four"]) assert.ok(stderr.includes(`${word}\n`), word);
});
