// 2x + 1, where the host gives each lane its own index as x.

struct Operands { x: f32 }
struct Results { y: f32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  results[id.x] = Results(2.0 * own.x + 1.0);
}
