// Component-wise sums of f32 and f16 pairs.

enable f16;

struct Operands { a: vec2<f32>, b: vec2<f32>, c: vec2<f16>, d: vec2<f16> }
struct Results { singles: vec2<f32>, halves: vec2<f16> }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  results[id.x] = Results(own.a + own.b, own.c + own.d);
}
