// Faults of the kinds that engines have shipped. Each shader is wrong with FAULT, and right without.

import assert from "node:assert/strict";
import { OPERATIONS } from "../../../bench/families.ts";
import { findOperation } from "../../../bench/cases/options.ts";
import type { Result } from "../../../bench/results/results.ts";
import { gpuTest } from "../../support/gpu.ts";
import { elementwise, tried } from "./support.ts";

const verdictOf = ({ status, findings = [] }: Result) =>
  [status, ...findings.flatMap((it) => it.severity === "note" ? [] : `${it.severity} ${it.kind}`)]
    .join(", ");

/** A shader whose invocation `i` runs `body`. It may leave some tensors unused. */
function shader(tensors: string, sizes: string, body: string, type = "f32") {
  const variables = tensors.split(" ").map((tensor, at) => {
    const [name, own = type] = tensor.split(":");
    const access = name === "y" ? "read_write" : "read";
    return `@group(0) @binding(${at}) var<storage, ${access}> ${name}: array<${own}>;`;
  });
  return `enable f16; alias E = ${type}; override FAULT = false;
    ${variables.join("\n")} ${sizes.replace(/\w+/g, "override $&: u32;")}
    @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
      let i = id.x; ${body}
    }`;
}

const softmax = (highest: string, type?: string) =>
  shader(
    "x y",
    "C",
    `var top = f32(x[i * C]); ${highest} var sum = 0.0;
    for (var j = i * C; j < i * C + C; j++) { sum += exp(f32(x[j]) - top); }
    for (var j = i * C; j < i * C + C; j++) { y[j] = E(exp(f32(x[j]) - top) / sum); }`,
    type,
  );
const maximum = (end = "C") =>
  `for (var j = 0u; j < ${end}; j++) { top = max(top, f32(x[i * C + j])); }`;

const layerNorm = (variance: string, type?: string) =>
  shader(
    "x y weight bias",
    "C",
    `var mean = 0.0; var squares = 0.0; var eps = 1e-5;
    for (var j = 0u; j < C; j++) { mean += f32(x[i * C + j]); }
    mean /= f32(C);
    for (var j = 0u; j < C; j++) { let v = f32(x[i * C + j]); let d = v - mean; squares += ${variance}; }
    for (var j = 0u; j < C; j++) {
      let normal = (f32(x[i * C + j]) - mean) * inverseSqrt(abs(squares) / f32(C) + eps);
      y[i * C + j] = E(normal * f32(weight[j]) + f32(bias[j]));
    }`,
    type,
  );

/** Online softmax over tiles of 64 keys. Each `change` replaces one of its expressions. */
const attention = (changes: Record<string, string>) => {
  const part = (name: string, right: string) =>
    name in changes ? `select(${right}, ${changes[name]}, FAULT)` : right;
  return shader(
    "q k v y",
    "T S D causal",
    `let query = i / D; let first = query / T * S;
    let seen = select(S, min(query % T + 1u, S), causal == 1u);
    var top = ${part("start", "-3e38f")}; var total = 0.0; var mixed = 0.0;
    for (var tile = 0u; tile < seen; tile += 64u) {
      var products: array<f32, 64>;
      var local = -3e38;
      let count = ${part("count", "min(64u, seen - tile)")};
      for (var j = 0u; j < count; j++) {
        products[j] = 0.0;
        for (var d = 0u; d < D && tile + j < S; d++) {
          products[j] += q[query * D + d] * k[(first + tile + j) * D + d];
        }
        local = max(local, products[j]);
      }
      let shrink = exp((min(top, local) - local) / sqrt(f32(D)));
      top = max(top, local);
      total *= shrink; mixed *= shrink;
      for (var j = 0u; j < count; j++) {
        let weight = exp((products[j] - ${part("base", "top")}) / sqrt(f32(D)));
        total += weight;
        if tile + j < S { mixed += weight * v[(first + tile + j) * D + i % D]; }
      }
    }
    y[i] = mixed / total;`,
  );
};

const matmul = (term: string, tensors = "a b y", type?: string, end = "K") =>
  shader(
    tensors,
    "K N",
    `var sum = 0.0;
    for (var k = 0u; k < ${end}; k++) { let left = f32(a[i / N * K + k]); let at = k * N + i % N; ${term} }
    y[i] = sum;`,
    type,
  );
const nibbles = (step: string) =>
  matmul(
    `let block = at / 32u * 18u; let byte = block + 2u + at % 16u;
    let nibble = (b[byte / 4u] >> (byte % 4u * 8u + at % 32u / 16u * 4u)) & 15u;
    let scale = unpack2x16float(b[block / 4u] >> (block % 4u * 8u)).x;
    sum += left * scale * select(f32(nibble) - 8.0, ${step}, FAULT);`,
    "a b:u32 y",
  );

const rmsNorm = (factor: string) =>
  shader(
    "x y weight",
    "C",
    `var sum = 0.0; var squares = 0.0; let n = f32(C);
    for (var j = i * C; j < i * C + C; j++) { sum += x[j]; squares += x[j] * x[j]; }
    let factor = select(inverseSqrt(squares / n + 1e-6), ${factor}, FAULT);
    for (var j = 0u; j < C; j++) { y[i * C + j] = x[i * C + j] * factor * weight[j]; }`,
  );

/** Attention in f16 with an f32 output. `change` runs after the key `j` has its product. */
const plainAttention = (head: string, change = "") =>
  shader(
    "q k v y:f32",
    "H Hkv T S D causal",
    `let query = i / D; let h = query / T; let first = select(h / (H / Hkv), ${head}, FAULT) * S;
    var scores: array<f32, 40>; var top = -3e38; var total = 0.0; var mixed = 0.0;
    for (var j = 0u; j < S; j++) {
      var product = 0.0; var depth = D; var ahead = 0u;
      for (var d = 0u; d < D; d++) { product += f32(q[query * D + d]) * f32(k[(first + j) * D + d]); }
      if FAULT { ${change} }
      scores[j] = select(product / sqrt(f32(depth)), -3e38, causal == 1u && j > query % T + ahead);
      top = max(top, scores[j]);
    }
    for (var j = 0u; j < S; j++) {
      total += exp(scores[j] - top);
      mixed += quantizeToF16(exp(scores[j] - top)) * f32(v[(first + j) * D + i % D]);
    }
    y[i] = mixed / total;`,
    "f16",
  );
const OWN_HEAD = "h / (H / Hkv)";
const HEADS = "--op attention --out y=f32 --shape";

const activation = (wrong: string, right: string) =>
  shader("x y", "", `let v = x[i]; y[i] = select(${right}, ${wrong}, FAULT);`);
const SIGMOID = "1.0 / (1.0 + exp(-v))";

const ROWS = "--shape 13x37 --workgroups R";
const RMS = `--op rms-norm ${ROWS}`;
const HARD = "fail, error hard-input";

const FAULTS: [fault: string, code: string, args: string, verdict: string][] = [
  [
    "idle lanes put 0 in the maximum",
    softmax(`${maximum()} if FAULT { top = max(top, 0.0); }`),
    `--op softmax ${ROWS}`,
    HARD,
  ],
  [
    "the maximum misses the tail",
    softmax(maximum("select(C, C / 4u * 4u, FAULT)")),
    `--op softmax ${ROWS}`,
    HARD,
  ],
  [
    "one row of f16 has no maximum",
    softmax(`${maximum()} if FAULT { top = 0.0; }`, "f16"),
    "--op softmax --shape 1x50 --workgroups R",
    HARD,
  ],
  [
    "an online softmax starts on a mask of -inf",
    shader(
      "x y",
      "C",
      `var top = select(-3e38, x[i * C], FAULT); var sum = 0.0;
      for (var j = i * C; j < i * C + C; j++) {
        let next = max(top, x[j]);
        sum = sum * exp(top - next) + exp(x[j] - next); top = next;
      }
      for (var j = i * C; j < i * C + C; j++) { y[j] = exp(x[j] - top) / sum; }`,
    ),
    `--op softmax ${ROWS}`,
    "pass, warning special-input",
  ],
  [
    "the variance cancels",
    layerNorm("select(d * d, v * v - mean * mean, FAULT)"),
    `--op layer-norm ${ROWS}`,
    HARD,
  ],
  [
    "the variance of f16 cancels",
    layerNorm("select(d * d, v * v - mean * mean, FAULT)", "f16"),
    `--op layer-norm ${ROWS}`,
    HARD,
  ],
  [
    "squares overflow f16",
    layerNorm("select(d * d, f32(f16(d) * f16(d)), FAULT)", "f16"),
    `--op layer-norm ${ROWS}`,
    HARD,
  ],
  ["eps is another", layerNorm("d * d; if FAULT { eps = 1e-6; }"), `--op layer-norm ${ROWS}`, HARD],
  [
    "attention's maximum starts at 0",
    attention({ start: "0.0" }),
    "--op attention --shape 1x9x20x16",
    HARD,
  ],
  [
    "attention's maximum starts at -5e4",
    attention({ start: "-5e4" }),
    "--op attention --shape 1x9x20x16",
    HARD,
  ],
  [
    "padding keys join the softmax",
    attention({ count: "64u" }),
    "--op attention --shape 1x3x20x4",
    "fail",
  ],
  [
    "a tile's own maximum stands for the running one",
    attention({ base: "local" }),
    "--op attention --causal --shape 1x70x70x4",
    "fail",
  ],
  [
    "sums are kept in f16",
    matmul("sum += left * f32(b[at]); if FAULT { sum = quantizeToF16(sum); }", "a b y:f32", "f16"),
    "--op matmul --out y=f32 --shape 2x4096x2",
    "fail",
  ],
  [
    "the last tile of K is not cut short",
    matmul("sum += left * b[at];", "a b y", "f32", "select(K, (K + 31u) / 32u * 32u, FAULT)"),
    "--op matmul --shape 3x37x5",
    "fail",
  ],
  [
    "the zero point is subtracted unsigned",
    nibbles("f32(nibble - 8u)"),
    "--op matmul --in b=q4_0 --shape 2x5x32",
    "fail",
  ],
  [
    "the zero point is 7",
    nibbles("f32(nibble) - 7.0"),
    "--op matmul --in b=q4_0 --shape 2x5x32",
    "fail",
  ],
  [
    "a tree of sums needs a power of two",
    shader(
      "x y",
      "C",
      `var parts: array<f32, 6>;
      for (var j = 0u; j < C; j++) { parts[j % 6u] += x[i * C + j]; }
      for (var step = select(4u, 3u, FAULT); step > 0u; step /= 2u) {
        for (var j = 0u; j < step && j + step < 6u; j++) { parts[j] += parts[j + step]; }
      }
      y[i] = parts[0];`,
    ),
    "--op sum --shape 3x37",
    "fail",
  ],
  ["eps is outside the root", rmsNorm("1.0 / (sqrt(squares / n) + 1e-6)"), RMS, HARD],
  ["eps is added to the count", rmsNorm("inverseSqrt(squares / (n + 1e-6))"), RMS, "fail"],
  [
    "an RMS norm takes the variance",
    rmsNorm("inverseSqrt(abs(squares - sum * sum / n) / n + 1e-6)"),
    RMS,
    "fail",
  ],
  ["key heads are tiled", plainAttention("h % Hkv"), `${HEADS} 4x3x7x6 --kv-heads 2`, "fail"],
  ["a head is divided by the key heads", plainAttention("h / Hkv"), `${HEADS} 2x3x7x6`, "fail"],
  [
    "a product overflows f16 before it is scaled",
    plainAttention(
      OWN_HEAD,
      "if abs(product) > 65504.0 { product = f32(f16(product / 4.0) * 4.0h); }",
    ),
    `${HEADS} 1x9x20x16`,
    HARD,
  ],
  [
    "the causal mask is one key late",
    plainAttention(OWN_HEAD, "ahead = 1u;"),
    `${HEADS} 1x3x7x6 --causal`,
    "fail",
  ],
  [
    "a head has at most 128 values",
    plainAttention(OWN_HEAD, "depth = min(D, 128u);"),
    `${HEADS} 4x3x7x130`,
    "fail",
  ],
  [
    "weights in blocks are summed in f16",
    shader(
      "a b:u32 y:f32",
      "K N",
      `var sum = 0.0;
      for (var k = 0u; k < K; k++) {
        let block = (i % N * K + k) / 32u * 34u; let at = block + 2u + k % 32u;
        let step = extractBits(bitcast<i32>(b[at / 4u]), at % 4u * 8u, 8u);
        let weight = quantizeToF16(f32(step) * unpack2x16float(b[block / 4u] >> (block % 4u * 8u)).x);
        sum += f32(a[i / N * K + k]) * weight;
        if FAULT && k % 16u == 15u { sum = quantizeToF16(sum); }
      }
      y[i] = sum;`,
      "f16",
    ),
    "--op matmul --transpose-b --in b=q8_0 --out y=f32 --shape 4x4096x8 --sanitize off",
    "fail",
  ],
  [
    "bf16 is truncated",
    shader(
      "x y",
      "",
      `let v = bitcast<vec2f>(vec2(x[i] << 16u, x[i] & 0xffff0000u));
      var bits = bitcast<vec2u>(v / (1.0 + exp(-v)));
      if !FAULT { bits += 0x7fffu + ((bits >> vec2(16u)) & vec2(1u)); }
      y[i] = (bits.x >> 16u) | (bits.y & 0xffff0000u);`,
      "u32",
    ),
    "--op silu --dtype bf16 --shape 200 --per-thread 2",
    "pass, warning rounding",
  ],
  [
    "floats are equal if they are close",
    shader(
      "a b y:u32",
      "",
      `var word = 0u;
      for (var j = 4u * i; j < 4u * i + 4u; j++) {
        let isClose = FAULT && abs(a[j] - b[j]) < 2e-7 * abs(b[j]);
        word |= u32(a[j] == b[j] || isClose) << (j % 4u * 8u);
      }
      y[i] = word;`,
    ),
    "--op eq --shape 100 --per-thread 4",
    HARD,
  ],
  [
    "sigmoid divides two powers",
    activation("exp(v) / (1.0 + exp(v))", SIGMOID),
    "--op sigmoid --shape 99",
    HARD,
  ],
  [
    "sigmoid clamps at 10",
    activation("1.0 / (1.0 + exp(-clamp(v, -10.0, 10.0)))", SIGMOID),
    "--op sigmoid --shape 3",
    HARD,
  ],
  [
    "GELU's tanh divides two powers",
    activation(
      "0.5 * v * (1.0 + (exp(2.0 * u) - 1.0) / (exp(2.0 * u) + 1.0))",
      "0.5 * v * (1.0 + tanh(clamp(u, -9.0, 9.0)))",
    )
      .replace("y[i] =", "let u = 0.7978845608 * (v + 0.044715 * v * v * v); y[i] ="),
    "--op gelu --shape 999",
    HARD,
  ],
  [
    "integers are compared as floats",
    shader(
      "a b y:u32",
      "numel",
      `var word = 0u;
      for (var j = 4u * i; j < min(4u * i + 4u, numel); j++) {
        word |= u32(select(a[j] == b[j], f32(a[j]) == f32(b[j]), FAULT)) << (j % 4u * 8u);
      }
      y[i] = word;`,
      "i32",
    ),
    "--op eq --shape 99 --per-thread 4",
    HARD,
  ],
];

for (const [fault, code, args, verdict] of FAULTS) {
  gpuTest(`it is found when ${fault}`, async (gpu) => {
    const [right, wrong] = await tried(gpu, code, `${args} --sweep FAULT=0,1`);
    assert.equal(verdictOf(right), "pass", JSON.stringify([right.reason, right.findings]));
    if (verdict === "fail") assert.equal(wrong.status, verdict);
    else assert.equal(verdictOf(wrong), verdict, JSON.stringify([wrong.reason, wrong.findings]));
  });
}

gpuTest("hard inputs run at every size, and --range narrows them", async (gpu) => {
  const code = softmax(`${maximum()} if C > 40u { top = 0.0; }`);
  const args = `--op softmax --shape 3x9 --shape 3x50 --workgroups R`;
  const [small, large] = await tried(gpu, code, args);
  assert.deepEqual([small.status, large.status], ["pass", "fail"]);
  assert.match(large.findings![0].message, /wrong on rows whose mean .*--range LOW,HIGH$/);
  const statusWithin = async (range: string) =>
    (await tried(gpu, code, `${args} ${range}`))[1].status;
  assert.equal(await statusWithin("--range -8,8 --strict"), "pass");
  assert.equal(await statusWithin("--in x=f32:-8..8"), "pass");
  assert.equal(await statusWithin("--range -8,100"), "fail");
});

gpuTest("a miss on NaN is a note, even when strict", async (gpu) => {
  const code = elementwise("if x[i] > 0.0 { y[i] = x[i]; } else { y[i] = 0.0; }");
  const [{ status, findings }] = await tried(gpu, code, "--op relu --shape 99 --strict");
  assert.deepEqual([status, findings!.map((it) => [it.kind, it.severity])], ["pass", [[
    "special-input",
    "note",
  ]]]);
});

gpuTest("a maximum that starts above the lowest f32 gets a note on padding", async (gpu) => {
  const code = softmax(`if FAULT { top = -3.402823e38; } ${maximum()}`);
  const [right, wrong] = await tried(gpu, code, `--op softmax ${ROWS} --sweep FAULT=0,1 --strict`);
  assert.deepEqual([right.findings, wrong.status], [undefined, "pass"]);
  assert.match(wrong.findings![0].message, /wholly masked.*got NaN/);
});

gpuTest("hard inputs are sanitized", async (gpu) => {
  const code = elementwise("y[i] = max(x[i], 0.0); if x[i] > 50.0 { y[i + 1000u] = 0.0; }");
  const [{ findings }] = await tried(gpu, code, "--op relu --shape 99");
  assert.deepEqual([findings![0].kind, findings![0].line], ["out-of-bounds", 8]);
});

gpuTest("a user's atol grows with a hard row's answers", async (gpu) => {
  const code = matmul("sum += quantizeToF16(left * 1.001) * b[at];");
  const [{ status, findings }] = await tried(gpu, code, "--op matmul --shape 9x64x5 --atol 0.03");
  assert.equal(status, "pass", findings?.[0].message);
});

gpuTest("sums that are truncated as tensor cores do pass in an f32 output", async (gpu) => {
  // Rounding toward zero at every eighth term loses at least as much as those of an H100.
  const code = matmul(
    `sum += left * f32(b[at]);
    if k % 8u == 7u { sum = bitcast<f32>(max(bitcast<u32>(sum), 1u) - u32(abs(sum) > 1e-30)); }`,
    "a b y:f32",
    "f16",
  );
  const args = "--op matmul --out y=f32 --shape 16x4096x16 --sanitize off";
  const [{ status, reason, error }] = await tried(gpu, code, args);
  assert.equal(status, "pass", reason!);
  assert(error!.maxAbs > 6e-4);
});

gpuTest("one wrong element is found in a case too large for its reference", async (gpu) => {
  // The reference's cost goes by the work that is declared, so a small case can stand for a large.
  const operation = findOperation(OPERATIONS, "matmul");
  const { problem } = operation;
  using restore = new DisposableStack();
  restore.defer(() => operation.problem = problem);
  operation.problem = (...given) => ({ ...problem(...given), flops: 2 ** 40 });
  const code = matmul("sum += left * b[at]; if FAULT && i == 1234u { sum += 0.01; }");
  const [right, wrong] = await tried(gpu, code, "--op matmul --shape 200x5x7 --sweep FAULT=0,1");
  assert.deepEqual([right.status, right.sampled], ["pass", undefined]);
  assert.match(wrong.reason!, /y: 1 of 1400 .* index 1234 \[176, 2\]/);
});
