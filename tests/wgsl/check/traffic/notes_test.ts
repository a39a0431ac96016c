import assert from "node:assert/strict";
import { run, type Setup } from "../../support.ts";

function notesOn(body: string, setup: Setup = {}) {
  const { findings } = run(body, { size: 256, length: 2 ** 14, explain: true, ...setup });
  assert.ok(findings.every(({ severity }) => severity === "note"), JSON.stringify(findings));
  return findings.map(({ kind, message }) => `${kind}: ${message}`);
}

function assertNote(body: string, wanted: RegExp, setup?: Setup) {
  assert.match(notesOn(body, setup)[0] ?? "no note", wanted);
}

const PARTS = { before: "var<workgroup> t: array<f32, 256>;" };
const reduction = (step: string) =>
  `t[l] = x[l]; for (var s = 1u; s < 256; s *= 2) { workgroupBarrier(); ${step} }
  if l == 0 { y[0] = t[0]; }`;

Deno.test("the rows that a note asks for remove the conflict", () => {
  const cases = [["f32", 32, 32, 33], ["f16", 32, 32, 34], ["vec2f", 16, 16, 17], [
    "vec4f",
    8,
    8,
    9,
  ]];
  for (const [type, side, row, padded] of cases as [string, number, number, number][]) {
    const forms = (row: number) => [
      [`array<array<${type}, ${row}>, ${side}>`, `t[l % ${side}][l / ${side}]`],
      [`array<${type}, ${row * side}>`, `t[l % ${side} * ${row} + l / ${side}]`],
    ];
    const notes = (row: number) =>
      forms(row).flatMap(([array, element]) =>
        notesOn(`${element} = ${type}(1);`, {
          before: `var<workgroup> t: ${array};`,
          size: side * side,
        })
      );
    assert.equal(notes(row).length, 2);
    for (const note of notes(row)) {
      assert.match(note, RegExp(`rows of ${padded} would remove that`));
    }
    assert.deepEqual(notes(padded), []);
  }
});

Deno.test("other conflicts get other cures", () => {
  assertNote(
    reduction("let i = 2 * s * l; if i < 256 { t[i] += t[i + s]; }"),
    /^bank-conflict: .*strides that vary.*consecutive elements to consecutive lanes/,
    PARTS,
  );
  assertNote("t[l].a = 1;", /^bank-conflict: .*stride of 4 words.*array for each member/, {
    before: "struct S { a: f32, b: f32, c: vec2f } var<workgroup> t: array<S, 256>;",
  });
  assertNote("atomicAdd(&n, l);", /^bank-conflict: .*one address from 32 lanes.*subgroupAdd/, {
    before: "var<workgroup> n: atomic<u32>;",
  });
});

Deno.test("the gaps that a note offers remove a scan's conflicts, which have one note", () => {
  const scan = (place: string) =>
    notesOn(
      reduction("let i = 2 * s * (l + 1) - 1; if i < 256 { t[at(i)] += t[at(i - s)]; }"),
      { before: `var<workgroup> t: array<f32, 264>; fn at(i: u32) -> u32 { return ${place}; }` },
    ).filter((it) => it.startsWith("bank-conflict"));
  assert.equal(scan("i").length, 1);
  assert.match(scan("i")[0], /keep element i at i \+ i \/ 32 .*in 3 places/);
  assert.deepEqual(scan("i + i / 32"), []);
});

Deno.test("uncoalesced access", () => {
  assertNote("y[l] = x[8 * l] + x[8 * l + 1];", /stride of 32 bytes.* one vector/);
  assertNote("y[l] = x[8 * l];", /stride of 32 bytes.* swap rows and columns/);
  assertNote("atomicAdd(&y[l * l * 37 % 251], 1);", /updates `y` at scattered.*a copy there/, {
    before: "@group(0) @binding(1) var<storage, read_write> y: array<atomic<u32>>;",
  });
  assertNote(
    "y[64 * l] = x[l];",
    /^uncoalesced: line 2 writes `y` with a stride of 256 bytes, .*32 sectors where 4 would do/,
  );
  assertNote("y[l] = x[4 * l] + x[4 * l + 1];", /reads `x`.* one vector.*in 2 places/);
  assertNote("y[l] = x[l * l * 37 % 16381];", /reads `x` at scattered places/);
  assertNote("y[l].b = 1;", /stride of 12 bytes.*array for each member/, {
    before: `struct S { a: f32, b: f32, c: f32 }
      @group(0) @binding(1) var<storage, read_write> y: array<S>;`,
  });
});

Deno.test("idle lanes", () => {
  assertNote("y[g] = x[g] + 1;", /^divergence: a workgroup of 4 leaves 28 /, {
    size: 4,
    grid: [8],
  });
  assertNote(
    "t[l] = x[l]; workgroupBarrier(); var a = 0.0;\n" +
      "if l == 0 { for (var i = 0; i < 256; i++) { a += t[i]; } y[0] = a; }",
    /^divergence: line 3 runs with 1 of 32 lanes.*tree reduction/,
    PARTS,
  );
  assertNote(reduction("if l % (2 * s) == 0 { t[l] += t[l + s]; }"), /^divergence/, PARTS);
  const serial = "var a = 0.0; for (var i = 0; i < 256; i++) { a += x[i]; } y[0] = a;";
  assertNote(serial, /^divergence: .*share that work/, { size: 1 });
  const step = (bit: number) => `if (l & ${bit}) == 0 { a = a * a * a * a + 1; } a *= 2;\n`;
  const steps = `var a = x[l]; for (var i = 0; i < 99; i++) { ${[1, 2, 4].map(step).join("")} }`;
  assert.match(notesOn(`${steps} y[l] = a;`).join(), /^divergence: [^:]*in 3 places\)$/);
  const loop = (count: string) =>
    `var a = x[l]; for (var i = 0u; i < ${count}; i++) { a = a * 0.5 + 1; } y[l] = a;`;
  assertNote(loop("select(10u, 200u, l % 4 == 0)"), /^divergence: .*loops of the same length/);
  assert.deepEqual(notesOn(loop("select(10u, 200u, l < 64)")), []);
});

Deno.test("the costliest note comes first", () => {
  const notes = notesOn("y[16 * l] = x[4 * l];");
  assert.deepEqual(notes.map((it) => /`(.)`/.exec(it)![1]), ["y", "x"]);
});

Deno.test("what costs little gets no note", () => {
  const quiet: [string, Setup?][] = [
    ["y[l] = x[l + 1];"],
    ["y[0] = x[0] + 1;", { size: 1 }],
    ["if l < 250 { y[l] = x[l]; }"],
    ["var a = 0.0; for (var k = 0u; k < 32; k++) { a += x[l / 8 * 64 + k]; } y[l] = a;"],
    ["var a = 0.0; for (var k = 0u; k < 63; k++) { a += x[256 * k + l]; } y[8 * l] = a;"],
    [reduction("let half = 128 / s; if l < half { t[l] += t[l + half]; }"), PARTS],
    ["y[l] = y[l + 256];", {
      before: "@group(0) @binding(1) var<storage, read_write> y: array<mat2x4f>;",
    }],
  ];
  for (const [body, setup] of quiet) assert.deepEqual(notesOn(body, setup), [], body);
});
