import assert from "node:assert/strict";
import { reflect, sanitize, tokenize, WgslError } from "../../wgsl/mod.ts";
import { seededRandom } from "../../wgsl/run/sampling.ts";
import { randomProgram } from "./random_program.ts";
import { BINDINGS, shaderOf } from "./support.ts";

const SMALL = shaderOf(
  `var m = mat2x2(1, 2.5, 3, N); let p = &t[l % 2]; const k = array(vec2(1), vec2(2, 3));
  for (var i = 0; i < 2; i++) { if i == 1 && l > 0 { continue; } m[i].x += f32(k[i].y); }
  switch l { case 0, 1: { atomicAdd(p, 1u << l); } default { _ = frexp(x[l]).exp; } }
  workgroupBarrier();
  y[l] = subgroupShuffle(select(m[0], m * m[1], true).y, 1) + get(&m) + f32(bitcast<vec2h>(g).x);`,
  {
    before: `override N = 2f; alias A = array<atomic<u32>, 2>; var<workgroup> t: A;
    fn get(p: ptr<function, mat2x2f>) -> f32 { return (*p)[1][0]; }`,
  },
);
const STRANGERS = [
  "`",
  "${",
  "\\",
  '"',
  "/*",
  "\0",
  "😀",
  "1e999",
  "0x",
  "1lu",
  "array",
  "bool",
  "__proto__",
];

/** Drops, repeats or replaces a few tokens. A name mostly becomes a name, to get past the parser. */
function mutated(code: string, random: () => number) {
  const tokens = tokenize(code);
  const texts = tokens.map((it) => it.text);
  const pick = <T>(list: T[]) => list[Math.floor(random() * list.length)];
  do {
    const at = Math.floor(random() * tokens.length);
    const alike = () => pick(tokens.filter((it) => it.kind === tokens[at].kind)).text;
    texts[at] = pick([
      alike(),
      alike(),
      alike(),
      "",
      `${texts[at]} ${pick(texts)}`,
      pick(STRANGERS),
    ]);
  } while (random() < 0.3);
  return texts.join(" ");
}

Deno.test("a damaged shader is run or refused, and never crashes", () => {
  const random = seededRandom(1);
  const buffers = {
    x: { role: "input", size: 2048 },
    y: { role: "output", size: 2048 },
    s: { role: "scratch", size: 16 },
  } as const;
  const outcomes = new Set<boolean>();
  for (let i = 0; i < 600; i++) {
    const code = mutated(i % 30 ? SMALL : randomProgram(i), random);
    try {
      outcomes.add(
        sanitize({ dispatches: [{ code, grid: [1], bindings: BINDINGS }], buffers }, {
          stepBudget: 2000,
        }).ran,
      );
      for (const entry of reflect(code).entryPoints) entry.workgroupBytes();
    } catch (error) {
      assert.ok(error instanceof WgslError, `${(error as Error).stack}\n${code}`);
    }
  }
  assert.equal(outcomes.size, 2);
});
