/** Faults from public bug reports, each written again as a small shader, and then mended. */

import assert from "node:assert/strict";
import { run, type Setup } from "./support.ts";

const BEFORE =
  `var<workgroup> t: array<f32, 8>; var<workgroup> bits: array<atomic<u32>, 8>; var<workgroup> n: u32;
  @group(1) @binding(0) var<storage, read_write> c: array<atomic<u32>, 8>;
  @group(1) @binding(1) var image: texture_2d<f32>; @group(1) @binding(2) var near: sampler;
  alias Tile = subgroup_matrix_result<f32, 2, 2>;`;

/** In a body, `«faulty|mended»` has the two forms of what the fix changed. */
const REPORTS: [source: string, verdict: string, body: string, setup?: Setup][] = [
  [
    "Math2Model 22: a count is read while other workgroups still add to it",
    "error race",
    `let own = atomicAdd(&c[0], 1) + 1; storageBarrier();
     «if g == 0 { y[0] = f32(atomicLoad(&c[0])); }|atomicMax(&c[1], own);»`,
    { grid: [2] },
  ],
  [
    "vello 223: bitmaps are cleared among the atomicOrs",
    "error race",
    `atomicStore(&bits[l], 0); «|workgroupBarrier();» atomicOr(&bits[u32(x[l]) % 3], 1u << l);
     workgroupBarrier(); y[l] = f32(countOneBits(atomicLoad(&bits[l])));`,
  ],
  [
    "DirectX-Graphics-Samples 871: a blur overwrites pixels that its neighbours still read",
    "error race",
    `t[l] = x[l]; workgroupBarrier(); let sum = t[max(l, 1) - 1] + t[l] + t[min(l + 1, 7)];
     «|workgroupBarrier();» t[l] = sum; workgroupBarrier(); y[l] = t[7 - l];`,
  ],
  [
    "compute-shader-101 11: plain data is passed under an atomic flag",
    "error race",
    `if g == 0 { «y[0] = 1|atomicStore(&c[1], 1)»; atomicStore(&c[0], 1); }
     if g == 8 && atomicLoad(&c[0]) == 1 { y[1] = «y[0]|f32(atomicLoad(&c[1]))»; }`,
    { grid: [2] },
  ],
  [
    "wgpu 4006: a scan's barriers are inside a branch",
    "error non-uniform",
    `t[l] = x[l]; «if l < 4|» { for (var d = 1u; d < 4; d *= 2) {
       workgroupBarrier(); let v = select(0, t[(l - d) % 8], l >= d); workgroupBarrier(); t[l] += v;
     } } y[l] = t[l];`,
  ],
  [
    "vello 237: a loop with a barrier ends on a workgroup variable",
    "error non-uniform",
    `for (var i = 1u;; i++) { if l == 0 { n = i; }
       «workgroupBarrier(); let count = n; workgroupBarrier();|let count = workgroupUniformLoad(&n);»
       if count > 2 { break; } }`,
  ],
  [
    "slang 8385: a subgroup function follows an early return",
    "warning non-uniform",
    "«if l < 3 { return; }|» y[l] = subgroupMul(select(1, x[l], l >= 3));",
  ],
  [
    "webgpu-torch 11: a square is taken with pow",
    "error undefined-value",
    "let v = x[l] - 4; y[l] = pow(«v|abs(v)», 2);",
  ],
  [
    "playcanvas 8438: pow of a distance from the centre shifts a sample",
    "error undefined-value",
    `let uv = vec2(f32(l) / 8); let d = uv - 0.5;
     y[l] = textureSampleLevel(image, near, uv + «pow(d, vec2(2))|d * d», 0).x;`,
  ],
  [
    "world-of-claudecraft 2790: a cosine passes 1 by a rounding error",
    "error undefined-value",
    `for (var i = 0.0; i < 9; i += 1) { let v = normalize(vec3(x[l], i, 3));
       let base = 1 - abs(dot(v, v)); y[l] += pow(«base|max(base, 0)», 2.6); }`,
  ],
  [
    "WebGL 3697: a vector of no length is normalized",
    "error undefined-value",
    "let v = vec3(x[l] - 2); y[l] = «normalize(v)|select(normalize(v), v, all(v == vec3(0)))».x;",
  ],
  [
    "onnxruntime 32527: whole tiles are stored to a ragged output",
    "error out-of-bounds",
    "«|if w == 0» { subgroupMatrixStore<row_major>(&y, 4 * w, Tile(1), 2); }",
    { grid: [2], length: 6 },
  ],
  [
    "onnxruntime 32364: the last tile is loaded past the end, though only its first row is kept",
    "error out-of-bounds",
    `let start = «4u|2u»;
     subgroupMatrixStore<row_major>(&t, 0, subgroupMatrixLoad<Tile, row_major>(&x, start, 2), 2);
     workgroupBarrier(); if l < 2 { y[l] = t[4 - start + l]; }`,
    { length: 6 },
  ],
  [
    "onnxruntime 32306: a tile's place assumes the width of a subgroup",
    "error non-uniform",
    `let tile = «l / 4|subgroupBroadcastFirst(l) / 4»;
     subgroupMatrixStore<row_major>(&y, 4 * tile, Tile(1), 2);`,
    { subgroupSize: 8 },
  ],
  [
    "cts 4422: an input is indexed by more invocations than it has elements",
    "error out-of-bounds",
    "y[l] = subgroupShuffle(x[«l|l % 4»], l ^ 1);",
    { bindings: { x: new Float32Array(4) } },
  ],
  [
    "gaussian-splatting-webgpu 10: a one-pass sort looks back at earlier workgroups until they publish",
    "warning forward-progress",
    `if l > 0 { return; }
     let own = atomicAdd(&c[7], 1); atomicStore(&c[own], 1u << 2 | select(1u, 2u, own == 0));
     var sum = 0u; var misses = 0;
     for (var i = own; i > 0;) {
       var state = atomicLoad(&c[i - 1]);
       «|misses++; if state == 0 && misses > 4 { state = 1u << 2 | 1; }»
       sum += state >> 2;
       if (state & 3) == 2 { break; }
       if state != 0 { i--; }
     }
     atomicStore(&c[own], (sum + 1) << 2 | 2); y[own] = f32(sum);`,
    { grid: [4] },
  ],
];

for (const [source, verdict, body, setup] of REPORTS) {
  Deno.test(source, () => {
    const bindings = {
      c: new Uint32Array(8),
      image: { tensor: "x", format: "r32float", extent: [2, 2, 1] },
      near: { sampler: {} },
      ...setup?.bindings,
    } as const;
    const verdicts = ["$1", "$2"].map((form) =>
      run(body.replace(/«([^|]*)\|([^»]*)»/g, form), {
        before: BEFORE,
        size: 8,
        length: 8,
        ...setup,
        bindings,
      }).verdicts
    );
    assert.deepEqual(verdicts, [verdict, ""]);
  });
}
