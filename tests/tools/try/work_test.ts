import assert from "node:assert/strict";
import { OPERATIONS } from "../../../bench/families.ts";
import { findOperation } from "../../../bench/cases/options.ts";
import type { ReferenceInput } from "../../../bench/try/work/function_reference.ts";
import { temporaryFolder } from "../../support/cli.ts";
import { gpuTest } from "../../support/gpu.ts";
import { elementwise, RELU, saveTensors, tried } from "./support.ts";

const VECTOR = "--in x=f32[N] --out y=f32[N] --size N=100";
const SQUARE = elementwise("y[i] = x[i] * x[i];");
const square = ({ x }: { x: ReferenceInput }) => x.map((value) => value * value);

const brief = (results: { id: string; status: string }[]) =>
  results.map(({ id, status }) => `${id} ${status}`);

gpuTest("generated work is judged by a function, a shader, or nothing", async (gpu) => {
  const files = {
    "k.wgsl": SQUARE,
    "ref.ts": square,
    "simple.wgsl": SQUARE,
    "relu.wgsl": elementwise(RELU),
  };
  assert.deepEqual(brief(await tried(gpu, files, `${VECTOR} --size N=257 --ref ref.ts`)), [
    "try/k/f32/N=100/yours pass",
    "try/k/f32/N=257/yours pass",
  ]);
  const status = async (flags: string) => (await tried(gpu, files, `${VECTOR}${flags}`))[0].status;
  assert.deepEqual(
    [await status(" --ref simple.wgsl"), await status(" --ref relu.wgsl"), await status("")],
    ["pass", "fail", "unchecked"],
  );
  const racing = elementwise("y[i / 2u] = x[i];");
  assert.equal((await tried(gpu, racing, VECTOR))[0].status, "fail");
});

gpuTest("a faulty reference is blamed, and not the shader", async (gpu) => {
  const faults: [string, unknown, RegExp][] = [
    ["r.js", () => [1, 2], /r.js gave 2 values for y, which has 100/],
    ["r.js", () => ({ z: [] }), /gave no array for y/],
    ["r.js", () => Array(100), /gave 0 values/],
    ["r.js", () => JSON.parse("{"), /r.js.* threw SyntaxError/],
    ["r.js", 5, /must have: export default function/],
    ["r.wgsl", elementwise("y[i] = x[i + 1u];"), /r.wgsl:8:.*itself faulty: out-of-bounds/],
    ["r.wgsl", elementwise("if i != 7u { y[i] = x[i]; }"), /never writes y at index 7/],
  ];
  for (const [file, contents, message] of faults) {
    const files = { "k.wgsl": SQUARE, [file]: contents };
    await assert.rejects(tried(gpu, files, `${VECTOR} --ref ${file}`), { message });
  }
});

gpuTest("faults in the description of the work name their flag", async (gpu) => {
  const faults: [string, RegExp][] = [
    ["--in x=f32[N] --out y=f32[N]", /N has no value; give it with --size/],
    ["--in x=f33[4] --out y=f32[4]", /--in x=f33\[4\]: the dtype must be/],
    ["--in x=f32 --out y=f32[4]", /needs its sizes/],
    ["--in x=f32[1/2] --out y=f32[4]", /whole sizes/],
    ["--in x=q4_0[33] --out y=f32[4]", /multiple of 32, not 33/],
    ["--in x=f32[4]", /--out/],
    ["--op relu --ref k.wgsl", /--ref cannot go with --op/],
    ["--op matmul --size M=4", /needs M, K, N/],
    ["--op relu --shape 2x32 --in x=q8_0[4,32]", /x of relu is \[2,32\] here/],
    ["--op relu --causal", /relu has no --causal/],
    ["--op relu --shape 9 --define FAST", /--define FAST: k.wgsl never mentions it/],
    ["--op relu --shape 9 --set tiled:n=1", /--set is for tiled, but the shaders are k/],
    [`${VECTOR} --ref k.wgsl --sweep ref:n=1,2`, /--sweep is for ref, but the shaders are k$/],
  ];
  for (const [args, message] of faults) await assert.rejects(tried(gpu, SQUARE, args), { message });
});

const BLOCKS = {
  q8_0: "let q = i32(byte(block * 34u + 2u + j) << 24u) >> 24u; let at = block * 34u;",
  q4_0:
    "let q = i32((byte(block * 18u + 2u + j % 16u) >> (j / 16u * 4u)) & 15u) - 8; let at = block * 18u;",
};

for (const [format, unpack] of Object.entries(BLOCKS)) {
  gpuTest(`matmul's b may be ${format}, at default shapes of whole blocks`, async (gpu) => {
    const code = findOperation(OPERATIONS, "matmul").starter("f32")
      .replace("b: array<f32>", "b: array<u32>").replace("b[at]", "weight(at)") + `
      fn byte(i: u32) -> u32 { return (b[i / 4u] >> (i % 4u * 8u)) & 255u; }
      fn weight(i: u32) -> f32 {
        let block = i / 32u; let j = i % 32u; ${unpack}
        return f32(q) * unpack2x16float(byte(at) | (byte(at + 1u) << 8u)).x;
      }`;
    const args = `--op matmul --transpose-b --in b=${format} --sanitize off`;
    const results = await tried(gpu, code, args);
    assert.equal(results[1].id, `layers/matmul/f32/27x64x19,transposeB=true,b=${format}/yours`);
    for (const { status, reason } of results) assert.equal(status, "pass", reason!);
    const [swapped] = await tried(
      gpu,
      code.replace("i % 32u", "31u - i % 32u"),
      `${args} --shape 2x32x3`,
    );
    assert.equal(swapped.status, "fail");
  });
}

gpuTest(
  "a second file with the same tensors is a second case, and --name sets the id",
  async (gpu) => {
    using folder = temporaryFolder();
    for (const [name, want] of [["a", 2], ["b", 3]] as const) {
      await Deno.mkdir(`${folder.path}/${name}`);
      await saveTensors(`${folder.path}/${name}/case.safetensors`, {
        "x": ["F32", [2], Float32Array.of(-1, 2)],
        "want.y": ["F32", [2], Float32Array.of(0, want)],
      });
    }
    const args = ["a", "b"].map((it) => `--case ${folder.path}/${it}/case.safetensors`).join(" ");
    assert.deepEqual(brief(await tried(gpu, elementwise(RELU), `${args} --name mine`)), [
      "try/mine/f32/a-case/yours pass",
      "try/mine/f32/b-case/yours fail",
    ]);
  },
);

gpuTest("several shaders are variants of one case, each with its own launch", async (gpu) => {
  const files = {
    "one.wgsl": elementwise(RELU),
    "tuned.wgsl": elementwise(
      "for (var j = i; j < arrayLength(&y); j += STEP) { y[j] = max(x[j], 0.0); }",
      "override STEP: u32;",
    ),
  };
  const args = "one.wgsl tuned.wgsl --op relu --shape 999 --workgroups tuned:2 --set STEP=128";
  const results = await tried(gpu, files, args);
  assert.deepEqual(
    results.map(({ id, status }) => `${id.split("/").at(-1)} ${status}`),
    ["one pass", "tuned pass", "kgauge pass"],
  );
  assert.deepEqual(results.slice(0, 2).map((it) => it.dispatches![0].grid[0]), [16, 2]);
});

gpuTest("a sweep reaches constants and defines, under --where", async (gpu) => {
  const code = elementwise(
    `for (var j = i * EACH; j < min(i * EACH + EACH, {{numel}}); j++) { y[j] = max(x[j], 0.0); }`,
    "const EACH = 1u; const_assert EACH != 3;",
    "WIDE",
  );
  const args = "--op relu --shape 999 --per-thread EACH --sweep EACH=1,3,4 --sweep WIDE=32,2048";
  const results = await tried(gpu, code, `${args} --where EACH*WIDE!=32`);
  assert.deepEqual(results.map(({ id, status }) => `${id.split("@")[1]} ${status}`), [
    "EACH=1,WIDE=2048 bypassed",
    "EACH=3,WIDE=32 bypassed",
    "EACH=3,WIDE=2048 bypassed",
    "EACH=4,WIDE=32 pass",
    "EACH=4,WIDE=2048 bypassed",
  ]);
  assert.equal(results[3].dispatches![0].grid[0], 8);
  await assert.rejects(tried(gpu, code, `${args} --where EACH>9`), /leaves no combination/);
});

gpuTest("errors and findings point into the file that was included", async (gpu) => {
  const files = (body: string) => ({
    "k.wgsl": elementwise("store(i);", '#define OUTPUT y\n#include "lib/store.tmpl"'),
    "lib/store.tmpl": `// Stores.\nfn store(i: u32) {\n  ${body}\n}`,
  });
  const args = "--op relu --shape 99";
  await assert.rejects(tried(gpu, files("OUTPUT[i] = nothing;"), args), {
    message: /^lib\/store.tmpl:3:15: /,
  });
  const [{ findings }] = await tried(gpu, files("OUTPUT[i + 1u] = x[i];"), args);
  const { file, line, source } = findings![0];
  assert.deepEqual([file, line, source], ["lib/store.tmpl", 3, "  OUTPUT[i + 1u] = x[i];"]);
});
