/** Faults from public bug reports, each written again as a small shader, and then mended. */

import assert from "node:assert/strict";
import { run, type Setup } from "./support.ts";

const BEFORE =
  `var<workgroup> t: array<f32, 8>; var<workgroup> bits: array<atomic<u32>, 8>; var<workgroup> n: u32;
  @group(1) @binding(0) var<storage, read_write> c: array<atomic<u32>, 8>;
  @group(1) @binding(1) var image: texture_2d<f32>; @group(1) @binding(2) var near: sampler;
  var<private> own: u32; alias Tile = subgroup_matrix_result<f32, 2, 2>;`;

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
    "gpuweb 2229: plain data is passed under an atomic flag",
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
    "gpuweb 3554: a loop with a barrier ends on a workgroup variable",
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
    "playcanvas 8620: a one-pass sort looks back at earlier workgroups until they publish",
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
  [
    "bevy 13283: a histogram in workgroup memory is guarded by a storageBarrier",
    "error race",
    `atomicAdd(&bits[u32(x[l]) % 4], 1); «storageBarrier|workgroupBarrier»();
     if l < 4 { atomicAdd(&c[l], atomicLoad(&bits[l])); }`,
    { grid: [2] },
  ],
  [
    "bevy 13283: more invocations clear a histogram than it has bins",
    "error out-of-bounds",
    "«|if l < 8» { atomicStore(&bits[l], 0); }",
    { size: 16 },
  ],
  [
    "bevy 9353: a barrier is meant to keep other workgroups from overwriting a cell's neighbours",
    "error race",
    `let next = «y|x»[(g + 15) % 16] + «y|x»[(g + 1) % 16] == 3; storageBarrier();
     y[g] = f32(next);`,
    { grid: [2], length: 16 },
  ],
  [
    "bevy 25252: invocations past the end stay for the barriers, and go on reading",
    "error out-of-bounds",
    `var count = 0u; «|if l < 6» { count = u32(x[l]); } workgroupBarrier();
     for (var i = 0u; i < count; i++) { atomicAdd(&c[i], 1); }`,
    { length: 6 },
  ],
  [
    "tour-of-wgsl 86: a reduction packs its sums over the pairs that others still read",
    "error race",
    `t[l] = x[l]; workgroupBarrier();
     for (var half = 4u; half > 0; half /= 2) {
       let pair = t[2 * l % 8] + t[(2 * l + 1) % 8]; «|workgroupBarrier();»
       if l < half { t[l] = pair; } workgroupBarrier();
     } y[l] = t[0];`,
  ],
  [
    "llama.cpp 5853: a softmax reuses its scratch for the sum while the maximum is still read",
    "error race",
    `t[l] = x[l]; workgroupBarrier(); var top = t[0]; for (var i = 1; i < 8; i++) { top = max(top, t[i]); }
     «|workgroupBarrier();» t[l] = exp(x[l] - top); workgroupBarrier(); y[l] = t[l] / t[7];`,
  ],
  [
    "llama.cpp 19790: every lane stores its subgroup's count",
    "warning race",
    `let count = subgroupAdd(x[l]); «|if subgroupElect()» { t[0] = count; }
     workgroupBarrier(); y[l] = t[0];`,
  ],
  [
    "llama.cpp 20084: a subgroup reads back its own stored matrix with no barrier",
    "error race",
    "subgroupMatrixStore<row_major>(&t, 0, Tile(2), 2); «|workgroupBarrier();» y[l] = t[l % 4];",
  ],
  [
    "llama.cpp 20084, where the subgroup's first lane alone reads",
    "error race",
    "subgroupMatrixStore<row_major>(&t, 0, Tile(2), 2); «|workgroupBarrier();» if l == 0 { y[0] = t[3]; }",
  ],
  [
    "llama.cpp 28358: spare lanes write their padding over the scales that follow the values",
    "error race",
    `«|if l < 4» { t[l] = select(0, x[l], l < 4); } if l == 0 { t[4] = 0.5; }
     workgroupBarrier(); y[l] = t[l % 4] * t[4];`,
  ],
  [
    "llama.cpp 27008: the next head's products overwrite partial sums that are still read",
    "error race",
    `var score = 0.0;
     for (var head = 1.0; head < 3; head += 1) {
       t[l] = head * x[l]; workgroupBarrier();
       if l == 0 { score += max(t[0] + t[7], 0); } «|workgroupBarrier();»
     } if l == 0 { y[0] = score; }`,
  ],
  [
    "onnxruntime 29593: a sum is guarded by the tile's size, and not by the head's",
    "error out-of-bounds",
    "for (var k = 0u; k < 8; k += 16) { if l < 16 «|&& k + l < 8» { t[k + l] += 1; } }",
    { size: 16 },
  ],
  [
    "onnxruntime 23696: a grid that was folded into two axes is indexed by x alone",
    "warning race",
    "let row = «w|w + 2 * group.y»; y[8 * row + l] = x[8 * row + l];",
    { grid: [2, 2], length: 32 },
  ],
  [
    "onnxruntime 31703: a lane's number indexes a tile that is narrower than the subgroup",
    "note out-of-bounds",
    `if l < 8 { t[l] = x[l]; } workgroupBarrier();
     y[l] = subgroupShuffle(t[«l|min(l, 7)»], 3);`,
    { size: 16, length: 16 },
  ],
  [
    "vello 1686: a large target has more bins than the bitmaps",
    "error out-of-bounds",
    "let bin = 3 * (l / 3) + l % 3 + 2; «|if bin < 8» { atomicOr(&bits[bin], 1u << l); }",
  ],
  [
    "vello 1816: select reads the element before the first",
    "note out-of-bounds",
    "t[l] = x[l]; workgroupBarrier(); y[l] = select(0, t[«l|max(l, 1)» - 1], l > 0);",
  ],
  [
    "vello 269: a uniformly loaded variable is reused while it is still read",
    "error race",
    `if l == 0 { n = atomicLoad(&c[0]); }
     «workgroupBarrier(); let failed = n;|let failed = workgroupUniformLoad(&n);»
     if l == 0 { n = 5; } if failed == 0 { if x[l] > 2 { y[l] = 1; } }`,
  ],
  [
    "vello 106: a loop waits for a float sum to reach a total that it misses",
    "error endless-loop",
    `var done = 0.0; var step = 0.5;
     for (var i = 0; done < x[0] + 1e-6 «|&& i < 30»; «|i++») { done += step; step /= 2; } y[l] = done;`,
  ],
  [
    "slang 8774: the subgroup's size goes through a private variable, and then bounds a loop",
    "warning non-uniform",
    `own = 8u; var sum = x[l]; for (var i = 0u; i < 16 / «own|8u»; i++) { sum = subgroupAdd(sum); } y[l] = sum;`,
  ],
  [
    "gpuweb 5277: a barrier's loop ends with a break if on the invocation's index",
    "error non-uniform",
    "loop { workgroupBarrier(); continuing { break if «l|w» < 99; } }",
  ],
  [
    "tfjs 5707: a float is added until the old value is the expected one, though the swap may fail",
    "warning race",
    `var old = atomicLoad(&c[0]);
     loop {
       let swap = atomicCompareExchangeWeak(&c[0], old, bitcast<u32>(bitcast<f32>(old) + x[l]));
       if «swap.old_value == old|swap.exchanged» { break; }
       old = swap.old_value;
     }`,
  ],
  [
    "MoltenVK 152: the second child to reach a node of a tree reads what the first wrote",
    "error race",
    `if l > 0 { return; } «y[w] = x[w]|atomicStore(&c[1 + w], u32(x[w]))»;
     if atomicAdd(&c[0], 1) == 1 { y[2] = «y[0] + y[1]|f32(atomicLoad(&c[1]) + atomicLoad(&c[2]))»; }`,
    { grid: [2] },
  ],
  [
    "WorkSphere 1483: agents add to a grid of densities with no atomics",
    "error race",
    "let cell = u32(x[l]) % 3; «y[cell] += 1|atomicAdd(&c[cell], 1)»;",
  ],
  [
    "WorkSphere 1483, with an atomic load and store in place of the add",
    "error race",
    "let cell = &c[u32(x[l]) % 3]; «atomicStore(cell, atomicLoad(cell) + 1)|atomicAdd(cell, 1)»;",
  ],
  [
    "MaterialX 2915: smoothstep's edges are equal",
    "error undefined-value",
    "let high = «x[1]|x[1] + 0.01»; y[l] = smoothstep(2, high, x[l]);",
  ],
  [
    "citra 16: a table of uniforms is indexed past its end, and decides whether a face is drawn",
    "error out-of-bounds",
    "if x[«l + 1|min(l + 1, 7)»] > 0 { put(l, 1); }",
    { before: `${BEFORE} fn put(i: u32, v: f32) { y[i] = v; }` },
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
