import assert from "node:assert/strict";
import { filesOf, type ReferenceInput, tryShaders } from "../../../bench/try/mod.ts";
import { gpuTest } from "../../support/gpu.ts";
import { elementwise, RELU, tried } from "./support.ts";

const MAIN = "@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u)";

const writing = (type: string, value: string, declarations = "") =>
  `enable f16; ${declarations}
  @group(0) @binding(0) var<storage> x: array<f32>;
  @group(0) @binding(1) var<storage, read_write> y: array<${type}>;
  ${MAIN} { let v = x[id.x]; let i = i32(id.x); y[id.x] = ${value}; }`;

gpuTest("a struct's fields are compared by their own types, and its padding not", async (gpu) => {
  const item = (value: string, tag: string) =>
    writing("Item", `Item(vec2(${value}, 2 * v), ${tag})`, "struct Item { at: vec2f, tag: i32 }");
  const numbers = ({ x }: { x: ReferenceInput }) => [...x].flatMap((v, i) => [v, 2 * v, i - 3, 99]);
  for (const dtype of ["f32", "u32"]) {
    for (const ref of ["r.wgsl", "r.js"]) {
      const verdict = async (code: string) => {
        const files = { "k.wgsl": code, "r.wgsl": item("v", "i - 3"), "r.js": numbers };
        const args = `--in x=f32[9] --out y=${dtype}[9,4] --workgroups 9 --ref ${ref}`;
        const [{ reason = "pass" }] = await tried(
          gpu,
          files,
          args + (ref === "r.js" ? "" : " --workgroups ref:9"),
        );
        return reason.split(":")[0];
      };
      assert.deepEqual(
        [
          await verdict(item("v * 1.00001", "i - 3")),
          await verdict(item("v", "i - 2")),
          await verdict(item("-v", "i - 3")),
        ],
        ["pass", "y.tag", "y.at"],
        `${dtype} ${ref}`,
      );
    }
  }
});

gpuTest("a gap is padding only where the tensor leaves room for it", async (gpu) => {
  const code = writing("vec3f", "vec3(1.0)");
  const status = async (shape: string) => {
    const files = { "k.wgsl": code, "r.js": () => Array(48).fill(1) };
    return (await tried(
      gpu,
      files,
      `--in x=f32[12] --out y=f32[${shape}] --workgroups 12 --ref r.js`,
    ))[0].status;
  };
  assert.deepEqual([await status("12,4"), await status("16,3"), await status("48")], [
    "pass",
    "fail",
    "fail",
  ]);
});

gpuTest("a struct that wraps an array of words keeps the declared dtype", async (gpu) => {
  const code = `struct Words { data: array<u32> }
    @group(0) @binding(0) var<storage> x: array<f32>;
    @group(0) @binding(1) var<storage, read_write> y: Words;
    ${MAIN} { y.data[id.x] = pack2x16float(vec2(x[2 * id.x], x[2 * id.x + 1]) * 1.001); }`;
  const files = { "k.wgsl": code, "r.js": ({ x }: { x: ReferenceInput }) => x };
  const [{ status }] = await tried(
    gpu,
    files,
    "--in x=f32[8] --out y=f16[8] --workgroups 4 --ref r.js",
  );
  assert.equal(status, "pass");
});

gpuTest("an operation's tensors may be textures", async (gpu) => {
  const code = (at: string) =>
    `@group(0) @binding(0) var x: texture_2d<f32>;
    @group(0) @binding(1) var y: texture_storage_2d<r32float, write>;
    ${MAIN} { textureStore(y, id.xy, max(textureLoad(x, ${at}, 0), vec4())); }`;
  const args = "--op relu --shape 5x7 --workgroups 7,5";
  assert.equal((await tried(gpu, code("id.xy"), args))[0].status, "pass");
  assert.equal((await tried(gpu, code("id.xy / 2"), args))[0].status, "fail");
  await assert.rejects(tried(gpu, code("id.xy"), "--op relu --shape 35"), {
    message:
      /x is a texture_2d<f32>, so it needs a tensor \[HEIGHT,WIDTH,CHANNELS\] .* not f32\[35\]/,
  });
});

gpuTest("a sampler takes its filter and address mode from --bind", async (gpu) => {
  const code = `@group(0) @binding(0) var x: texture_2d<f32>;
    @group(0) @binding(1) var y: texture_storage_2d<rgba8unorm, write>;
    @group(0) @binding(2) var reader: sampler;
    ${MAIN} { textureStore(y, id.xy, textureSampleLevel(x, reader, vec2(f32(id.x + 1) / 4, 0.5), 0)); }`;
  const blend = ({ x }: { x: ReferenceInput }) =>
    x.map((value, at) => (value + x[(at + 4) % 16]) / 2);
  const status = async (sampler: string) => {
    const args =
      `--in x=u8[1,4,4]:0..256 --out y=u8[1,4,4] --workgroups 4 --ref r.js --bind reader=${sampler}`;
    return (await tried(gpu, { "k.wgsl": code, "r.js": blend }, args))[0].status;
  };
  assert.deepEqual(
    [await status("linear,repeat"), await status("linear"), await status("repeat")],
    ["pass", "fail", "fail"],
  );
  await assert.rejects(status("cubic"), { message: /a sampler takes a filter/ });
});

gpuTest("immediates are filled as uniforms are", async (gpu) => {
  const code = elementwise(
    `if i < p.numel - p.skipped { ${RELU} }`,
    "requires immediate_address_space; struct P { numel: u32, skipped: u32 } var<immediate> p: P;",
  );
  const results = await tried(gpu, code, "--op relu --shape 99 --sweep skipped=0,1");
  assert.deepEqual(results.map(({ status }) => status), ["pass", "fail"]);
});

gpuTest("passes may share a texture as working memory", async (gpu) => {
  const files = filesOf({
    "first.wgsl": `@group(0) @binding(0) var x: texture_2d<f32>;
      @group(0) @binding(1) var between: texture_storage_2d<r32float, write>;
      ${MAIN} { textureStore(between, id.xy, textureLoad(x, id.xy, 0)); }`,
    "second.wgsl": `@group(0) @binding(0) var between: texture_2d<f32>;
      @group(0) @binding(1) var<storage, read_write> y: array<f32>;
      ${MAIN} { y[id.y * 7 + id.x] = max(textureLoad(between, id.xy, 0).r, 0.0); }`,
  });
  const { results: [{ status, reason, medianNs }] } = await tryShaders(
    gpu,
    {
      op: "relu",
      shape: [[5, 7]],
      workgroups: "7,5",
      scratch: { between: "x.shape" },
      shaders: [{ passes: [{ file: "first.wgsl" }, { file: "second.wgsl" }] }],
    },
    files,
    { repeats: 1, warm: true, strict: true },
  );
  assert.deepEqual([status, reason, medianNs! > 0], ["pass", undefined, true]);
}, { serial: true });
