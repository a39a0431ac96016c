import assert from "node:assert/strict";
import { reflect } from "../../wgsl/read/reflect.ts";
import { seededRandom } from "../../wgsl/run/sampling.ts";
import { gpuTest } from "../support/gpu.ts";
import { onBoth } from "./on_gpu.ts";
import { INVOCATIONS, randomProgram, WORDS_EACH } from "./random_program.ts";

const EDGES = [0, 1, 0x7fffffff, 0x80000000, 0xffffffff];

gpuTest("random programs give the GPU's bits", async ({ device }) => {
  for (let seed = 1; seed <= 4; seed++) {
    const [code, random] = [randomProgram(seed), seededRandom(seed)];
    const x = Uint32Array.from({ length: 32 }, (_, i) => EDGES[i] ?? random() * 2 ** 32);
    const size = 2 * INVOCATIONS * WORDS_EACH * 4;
    const { cpu, gpu } = await onBoth(device, code, new Uint8Array(x.buffer), size, 2);
    assert.deepEqual(new Uint32Array(cpu), new Uint32Array(gpu), `seed ${seed}`);
  }
});

/** Each is a vec4f, of the vectors a, b and c, whose components lie between 0 and 1. */
const FORMULAS = [
  ...("abs acos asin asinh atan atanh ceil cos cosh degrees exp exp2 floor fract inverseSqrt log log2 " +
    "normalize quantizeToF16 radians round sin sinh sqrt tan tanh trunc").split(" ").map((it) =>
      `${it}(a)`
    ),
  ..."atan2 pow step min max reflect".split(" ").map((it) => `${it}(a, b)`),
  ..."fma mix".split(" ").map((it) => `${it}(a, b, c)`),
  ...["4x8snorm", "4x8unorm"].map((it) => `unpack${it}(pack${it}(3 * a - 1.5))`),
  ...["2x16snorm", "2x16unorm", "2x16float"].map((it) =>
    `unpack${it}(pack${it}(3 * a.xy - 1.5)).xyxy`
  ),
  "acosh(a + 1)",
  "saturate(3 * a - 1) + sign(b - 0.5)",
  "clamp(a, b / 2, b)",
  "(a - 4) % (b + 1)",
  "smoothstep(b / 4, b + 0.5, a)",
  "faceForward(a, b - 0.5, c)",
  "refract(normalize(a), normalize(b - 0.5), 2 * c.x)",
  "vec4(cross(a.xyz, b.xyz), distance(a, b))",
  "vec4(length(a), length(a.x - 1), dot(a, b), determinant(mat2x2(a.xy, b.xy)))",
  "vec4(determinant(mat4x4(a, b, c, a.wxzy)), determinant(mat3x3(a.xyz, b.xyz, c.xyz)), 0, 0)",
  "ldexp(a, vec4i(b * 9) - 4)",
  "frexp(a * 99).fract + vec4f(frexp(a * 99).exp)",
  "modf(a * 9 - 4).fract * modf(a * 9 - 4).whole",
  "mat3x4(a, b, c) * c.zyx",
  "(a * mat2x4(b, c)).xyyx",
  "(mat2x4(a, b) * transpose(mat4x2(c.xy, c.zw, a.xy, b.zw) * mat2x4(b, c)))[1]",
  "(mat2x4(a, b) * 2.0 - mat2x4(c, a))[1]",
];

gpuTest("built-ins on floats agree with the GPU, run or folded", async ({ device }) => {
  const random = seededRandom(1);
  const x = Float32Array.from({ length: 12 * 8 }, () => 0.05 + 0.9 * random());
  const code = `@group(0) @binding(0) var<storage> x: array<mat3x4f>;
    @group(0) @binding(1) var<storage, read_write> y: array<array<vec4f, ${FORMULAS.length}>>;
    @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) l: u32) {
      let a = x[l][0]; let b = x[l][1]; let c = x[l][2];
      ${FORMULAS.map((it, i) => `y[l][${i}] = ${it};`).join("\n")}
    }`;
  const both = await onBoth(device, code, new Uint8Array(x.buffer), 8 * FORMULAS.length * 16);
  const [cpu, gpu] = [new Float32Array(both.cpu), new Float32Array(both.gpu)];
  cpu.forEach((value, i) => {
    // The loosest bound that WGSL sets for any of these is about 2 ** -10.
    const isNear = Math.abs(value - gpu[i]) <= 2 ** -10 * Math.max(Math.abs(value), 1);
    assert.ok(
      isNear,
      `${FORMULAS[(i >> 2) % FORMULAS.length]}: ${value}, but the GPU has ${gpu[i]}`,
    );
  });

  const inputs = [..."abc"].map((name, i) =>
    `const ${name} = vec4f(${x.subarray(4 * i, 4 * i + 4)});`
  );
  const folded = reflect(`${inputs.join("")} const y = array(${FORMULAS});`).valueOf(
    "y",
  ) as number[][];
  assert.deepEqual(folded.flat(), [...cpu.subarray(0, 4 * FORMULAS.length)]);
});

gpuTest("padded structs are read and written where the GPU has them", async ({ device }) => {
  const code = `struct Inner { a: vec3u, b: u32, m: mat2x3f, @size(12) c: u32 }
    struct Outer { n: u32, @align(32) pair: vec2u, inner: array<Inner, 2>, m: mat3x2f, tail: array<vec3u> }
    @group(0) @binding(0) var<storage> x: Outer;
    @group(0) @binding(1) var<storage, read_write> y: Outer;
    @compute @workgroup_size(1) fn main() {
      y.n = arrayLength(&x.tail);
      y.pair = x.tail[y.n - 1].zx;
      y.inner[0].a = x.inner[1].a; y.inner[0].c = x.inner[1].b;
      y.inner[1].m[1].y = x.inner[0].m[1].z;
      y.m = x.m;
      y.tail[1].y = x.inner[1].c;
    }`;
  const x = Float32Array.from({ length: 72 }, (_, i) => i + 1);
  const { cpu, gpu } = await onBoth(device, code, new Uint8Array(x.buffer), x.byteLength);
  assert.deepEqual(new Uint32Array(cpu), new Uint32Array(gpu));
});
