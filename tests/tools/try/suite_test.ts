import assert from "node:assert/strict";
import * as fc from "fast-check";
import { OPERATIONS } from "../../../bench/families.ts";
import { formatSuite, parseSuite } from "../../../bench/try/suite/suite.ts";
import { InputError } from "../../../kernels/mod.ts";
import { prepareSave } from "../../../tools/try/suite_files.ts";
import { temporaryFolder } from "../../support/cli.ts";
import { SUITE } from "./suite_fixture.ts";

const parsed = (text: string) => parseSuite(text, "dir/s.toml", OPERATIONS);

Deno.test("a fault in a suite names its table, and the nearest key", () => {
  const faults: [string, string, RegExp][] = [
    [
      'workgroups = "N"',
      'workgrups = "N"',
      /^dir\/s.toml: kernel 1: pass 1: unknown key "workgrups"; the nearest is "workgroups"/,
    ],
    ['shader = "relu', 'shaders = "relu', /toml: kernel 2: .*nearest is "shader"/],
    ["slope = 0", "slop = 0", /toml: kernel 2: .*nearest is "slope"/],
    ["slope = 0", "strict = true", /toml: kernel 2: strict is for the whole suite/],
    ["[[kernel]]\nshader", "[[kernal]]\nshader", /toml: unknown .*nearest is "kernel"/],
    [
      'entry = "total"',
      'op = "sum"',
      /: kernel 1: pass 2: op belongs directly in a \[\[kernel\]\]/,
    ],
    ["[9, 11]", '"9y11"', /: kernel 2: shape: it must be sizes/],
    ["N = 200", 'N = "many"', /: kernel 1: N: expected number/],
    ["repeats = 4", "repeats = 0", /toml: timing-repeats: expected >=1/],
    ['name = "energy"', 'name = "energy', /:4: Invalid TOML/],
    ["timing-repeats = 4", "format = 2\nnovel = 1", /toml: format: this kgauge reads format 1/],
    ['shader = "relu.wgsl"', "", /: kernel 2: it needs either a shader or passes/],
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

Deno.test("fuzz: a damaged suite is refused in a line, or is read and written back whole", async () => {
  const piece = fc.constantFrom(
    ...'[]{}=,."\n#0-',
    "[[kernel]]",
    "shader",
    "__proto__",
    "1979-05-27",
    "nan",
    "{}",
    "[]",
    "set.a",
    "\nref=",
    "\npass=",
  );
  const edit = fc.tuple(fc.nat(SUITE.length), fc.nat(12), fc.array(piece, { maxLength: 2 }));
  const outcomes = new Set();
  const read = (text: string) => parseSuite(text, "s.toml", OPERATIONS);
  const property = fc.property(fc.array(edit, { minLength: 1, maxLength: 2 }), (edits) => {
    const text = edits.reduce(
      (it, [at, cut, put]) => it.slice(0, at) + put.join("") + it.slice(at + cut),
      SUITE,
    );
    let suite;
    try {
      suite = read(text);
    } catch (error) {
      assert.ok(error instanceof InputError, error as Error);
      assert.match(error.message, /^s\.toml[^\n]{5,400}$/);
      return void outcomes.add("refused");
    }
    outcomes.add("read");
    assert.deepEqual(read(formatSuite(suite, String)), suite);
  });
  await fc.assert(property, { seed: 1, numRuns: 1500 });
  assert.equal(outcomes.size, 2);
});

Deno.test("a suite that is too long or too deep is refused", () => {
  const deep = 100_000;
  for (
    const more of [
      "#".repeat(2 ** 20),
      `set = ${"[".repeat(deep)}`,
      `set${".a".repeat(deep)} = 1`,
      `${"k".repeat(deep)} = 1`,
    ]
  ) {
    assert.throws(() => parsed(SUITE + more), { name: "InputError", message: /^.{20,400}$/ });
  }
});

Deno.test("--save replaces a suite only if that loses nothing of a person's", async () => {
  using folder = temporaryFolder();
  const path = `${folder.path}/s.toml`;
  const save = async (size: number) => {
    const experiments = [{
      op: "relu",
      shape: [[size]],
      shaders: [{ file: `${folder.path}/k.wgsl` }],
    }];
    await (await prepareSave(path, { experiments, options: {} }, []))();
    return Deno.readTextFileSync(path);
  };
  const saved = await save(8);
  const unsigned = saved.replace(/^#.*\n/, "");
  for (const old of ["", saved, `\uFEFF${saved.replaceAll("\n", "\r\n")}`]) {
    Deno.writeTextFileSync(path, old);
    assert.match(await save(9), /"9"/);
  }
  Deno.writeTextFileSync(path, unsigned);
  assert.equal(await save(8), saved);
  const edited = [
    `${saved}rtol = 0.1\n`,
    `${saved}# mine`,
    saved.replace('"8"', '"7"'),
    unsigned + unsigned,
    "[project]",
  ];
  for (const old of edited) {
    Deno.writeTextFileSync(path, old);
    await assert.rejects(save(8), /lines that --save did not write/);
    assert.equal(Deno.readTextFileSync(path), old);
  }
});
