// An unfiltered texel for each lane.

struct Operands { texel: f32 }
struct Results { read: f32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;
// The operands, in rows of 64.
@group(0) @binding(2) var image: texture_2d<f32>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  results[id.x] = Results(textureLoad(image, vec2u(id.x % 64u, id.x / 64u), 0).x);
}
