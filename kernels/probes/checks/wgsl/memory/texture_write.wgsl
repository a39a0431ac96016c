// Each lane stores one texel, which the host reads back as a cell.

struct Operands { texel: f32 }
struct Results { rows: u32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;
@group(0) @binding(2) var cells: texture_storage_2d<r32float, write>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  textureStore(cells, vec2u(id.x % 64u, id.x / 64u), vec4f(own.texel));
  results[id.x] = Results(textureDimensions(cells).y);
}
