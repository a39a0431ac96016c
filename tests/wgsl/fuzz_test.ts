import assert from "node:assert/strict";
import { sanitize } from "../../wgsl/mod.ts";
import { reflect } from "../../wgsl/read/reflect.ts";
import { WgslError } from "../../wgsl/read/syntax/error.ts";
import { tokenize } from "../../wgsl/read/syntax/tokens.ts";
import { seededRandom } from "../../wgsl/run/sampling.ts";
import { randomProgram } from "./random_program.ts";
import { launchesOf, shaderOf } from "./support.ts";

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
const NEWER = shaderOf(
  `let a = subgroupMatrixLoad<subgroup_matrix_left<f16, 8, 8>, row_major>(&x, 0, 8);
  let c = subgroupMatrixMultiply<subgroup_matrix_result<f32, 8, 8>>(a, subgroup_matrix_right<f16, 8, 8>(1));
  subgroupMatrixStore<col_major>(&y, 0, subgroupMatrixScalarAdd(c, 2), 8);
  var v = textureSampleLevel(image, near, vec2(0.5), 0) + textureLoad(image, vec2(l), 0);
  v.zx[l % 2] = sqrt(textureGather(1, image, near, v.xy).x - 1);
  y[99 + l] = v.x + bufferArrayView<array<f32>>(&raw, 4 * l, 16)[1];`,
  {
    before:
      `@group(1) @binding(0) var image: texture_2d<f32>; @group(1) @binding(1) var near: sampler;
    @group(1) @binding(2) var<storage> raw: buffer;`,
  },
);
const NEWER_BINDINGS = {
  image: { tensor: "x", format: "rgba8unorm", extent: [4, 4, 1] },
  near: { sampler: {} },
  raw: new Uint8Array(64),
} as const;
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
  const { dispatches: [dispatch], buffers } = launchesOf("", { length: 512 });
  const outcomes = new Set<boolean>();
  for (let i = 0; i < 600; i++) {
    const code = mutated(i % 30 ? [SMALL, NEWER][i % 2] : randomProgram(i), random);
    const bindings = { ...dispatch.bindings, ...NEWER_BINDINGS };
    const dispatches = [{ ...dispatch, shader: { label: "damaged", code }, bindings }];
    const attempts = [
      () => sanitize({ dispatches, buffers }, { loopLimit: 2000 }),
      () => reflect(code).entryPoints.map((it) => it.workgroupBytes()),
    ];
    for (const attempt of attempts) {
      try {
        attempt();
        outcomes.add(true);
      } catch (error) {
        assert.ok(error instanceof WgslError, `${(error as Error).stack}\n${code}`);
        outcomes.add(false);
      }
    }
  }
  assert.equal(outcomes.size, 2);
});
