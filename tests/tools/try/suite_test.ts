import assert from "node:assert/strict";
import { OPERATIONS } from "../../../bench/families.ts";
import { parseSuite } from "../../../bench/try/mod.ts";
import { kgauge, temporaryFolder } from "../../support/cli.ts";
import { elementwise, RELU } from "./support.ts";

const parsed = (text: string) => parseSuite(text, "dir/s.toml", OPERATIONS);

const TWO_PASSES = `
@group(0) @binding(0) var<storage> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> squares: array<f32>;
@group(0) @binding(2) var<storage> terms: array<f32>;
@group(0) @binding(3) var<storage, read_write> y: array<f32>;
@compute @workgroup_size(1) fn square(@builtin(global_invocation_id) id: vec3u) {
  squares[id.x] = x[id.x] * x[id.x];
}
@compute @workgroup_size(1) fn total() {
  var sum = 0.0;
  for (var i = 0u; i < arrayLength(&terms); i++) { sum += terms[i]; }
  y[0] = sum;
}`;

const SUITE = `timing-repeats = 4

[[kernel]]
name = "energy"
in = { x = "f32[N]" }
out = { y = "f32[1]" }
size = [{ N = 33 }, { N = 200 }]
ref = "energy.ts"
scratch = { squares = "4*N" }

[[kernel.pass]]
file = "two.wgsl"
entry = "square"
workgroups = "N"

[[kernel.pass]]
file = "two.wgsl"
entry = "total"
bind = { terms = "squares" }

[[kernel]]
shader = "relu.wgsl"
op = "leaky-relu"
slope = 0
shape = [9, 11]
`;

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

Deno.test("a fault in a suite names its line, and the nearest key", () => {
  const faults: [string, string, RegExp][] = [
    [
      'workgroups = "N"',
      'workgrups = "N"',
      /^dir\/s.toml:14: unknown key "workgrups"; the nearest is "workgroups"/,
    ],
    ['shader = "relu', 'shaders = "relu', /:22: .*nearest is "shader"/],
    ["slope = 0", "slop = 0", /:24: .*nearest is "slope"/],
    ["slope = 0", "strict = true", /:24: strict is for the whole suite/],
    ["[[kernel]]\nshader", "[[kernal]]\nshader", /:21: .*nearest is "kernel"/],
    ['entry = "total"', 'op = "sum"', /:18: op belongs directly in a \[\[kernel\]\]/],
    ["[9, 11]", '"9y11"', /:25: shape: it must be sizes/],
    ["N = 200", 'N = "many"', /:7: N: expected number/],
    ["repeats = 4", "repeats = 0", /:1: timing-repeats: expected >=1/],
    ['name = "energy"', 'name = "energy', /:4: Invalid TOML/],
    ["timing-repeats = 4", "format = 2\nnovel = 1", /:1: format: this kgauge reads format 1/],
    ['shader = "relu.wgsl"', "", /:21: .*either a shader or passes/],
  ];
  for (const [from, to, message] of faults) {
    assert.throws(() => parsed(SUITE.replace(from, to)), { name: "InputError", message });
  }
  assert.throws(() => parsed(""), /it has no \[\[kernel\]\]/);
});

Deno.test("a suite's paths are relative to it, and dotted keys are dotted names", () => {
  const { experiments: [{ name, shaders, case: cases, set }] } = parsed(
    `[[kernel]]\nshader = "../k.wgsl"\ncase = ["x=w.safetensors:a.b", "/y.npy"]\nset.p.n = [1, "numel"]`,
  );
  assert.deepEqual({ name, shaders, cases, set }, {
    name: "k",
    shaders: [{ file: "k.wgsl" }],
    cases: ["x=dir/w.safetensors:a.b", "/y.npy"],
    set: { "p.n": "1,numel" },
  });
});
