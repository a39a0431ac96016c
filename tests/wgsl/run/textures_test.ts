import assert from "node:assert/strict";
import { Plan } from "../../../kernels/runtime/mod.ts";
import { type Dispatch, sanitize } from "../../../wgsl/mod.ts";
import { seededRandom } from "../../../wgsl/run/sampling.ts";
import { gpuTest } from "../../support/gpu.ts";

const SAMPLERS: GPUSamplerDescriptor[] = [
  { magFilter: "linear", addressModeU: "repeat", addressModeV: "mirror-repeat" },
  { minFilter: "linear", addressModeW: "repeat" },
];

/** Each is a type, a format and a vec4f of the texture t, the sampler s and a place p around it. */
const READS: [string, GPUTextureFormat, string][] = [
  ["2d<f32>", "rgba8unorm", "textureSampleLevel(t, s, p.xy, 0)"],
  ["2d<f32>", "bgra8unorm", "textureSampleLevel(t, s, p.xy, 2, vec2(1, -2))"],
  ["2d<f32>", "bgra8unorm-srgb", "textureSampleLevel(t, s, p.xy, 0)"],
  ["2d<f32>", "rg8snorm", "textureGather(1, t, s, p.xy)"],
  ["2d<f32>", "r8unorm", "textureSampleBaseClampToEdge(t, s, p.xy)"],
  ["2d_array<f32>", "rgba8unorm", "textureSampleGrad(t, s, p.xy, l % 8, p.xy, p.yz)"],
  ["3d<f32>", "rg8unorm", "textureSampleLevel(t, s, p, 0)"],
  [
    "cube<f32>",
    "rgba8unorm",
    "textureSampleLevel(t, s, vec3(p.xy / 8, f32(l % 2) * 2 - 1), 0) + textureSampleLevel(t, s, vec3(f32(l % 2) * 2 - 1, p.xy / 8), 0) + textureSampleLevel(t, s, vec3(p.x / 8, f32(l % 2) * 2 - 1, p.y / 8), 0)",
  ],
  [
    "2d_array<i32>",
    "rg16sint",
    "vec4f(textureLoad(t, vec2(l % 4, 1), l % textureNumLayers(t), 0))",
  ],
  ["3d<u32>", "r8uint", "vec4f(textureLoad(t, vec3(l) % textureDimensions(t), 0))"],
];

gpuTest("textures are read and filtered as the GPU does it", async (gpu) => {
  const random = seededRandom(1);
  const texels = Uint32Array.from({ length: 96 }, () => random() * 2 ** 32);
  const places = Float32Array.from({ length: 4 * 32 }, () => 3 * random() - 1);
  for (const [type, format, read] of READS) {
    for (const sampler of read.includes(", s,") ? SAMPLERS : SAMPLERS.slice(1)) {
      const code =
        `@group(0) @binding(0) var t: texture_${type}; @group(0) @binding(1) var s: sampler;
        @group(0) @binding(2) var<uniform> places: array<vec3f, 32>;
        @group(0) @binding(3) var<storage, read_write> y: array<vec4f>;
        @compute @workgroup_size(32) fn main(@builtin(local_invocation_index) l: u32) {
          let p = places[l];
          y[l] = ${read};
        }`;
      const dispatches: Dispatch[] = [{
        shader: { label: "read", code },
        grid: [1, 1, 1],
        bindings: {
          t: { tensor: "x", format, extent: [4, 4, type.startsWith("2d<") ? 1 : 6] },
          s: { sampler },
          places,
          y: { tensor: "y", offset: 0, size: 512 },
        },
      }];
      using x = gpu.tensor(texels);
      using y = gpu.zeros([128]);
      using plan = new Plan(gpu, {
        label: "read",
        inputs: { x },
        outputs: { y },
        build: () => ({ kernel: "read", dispatches }),
      });
      plan.run({ x, y });
      const { findings, buffers } = sanitize({
        dispatches,
        buffers: { x: texels, y: { size: 512 } },
      });
      const [theirs, ours] = [await y.read(), new Float32Array(buffers.y.read().buffer)];
      assert.deepEqual(findings, []);
      // GPUs weigh texels with 8 bits.
      const wrong = ours.findIndex((value, i) => !(Math.abs(value - Number(theirs[i])) < 0.03));
      assert.equal(
        wrong,
        -1,
        `${read} ${JSON.stringify(sampler)}: ${ours[wrong]}, not ${theirs[wrong]}`,
      );
    }
  }
});
