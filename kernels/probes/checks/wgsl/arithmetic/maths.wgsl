// One function of an f32, as an expression in `x`.

struct Operands { x: f32 }
struct Results { y: f32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let x = operands[id.x].x;
  results[id.x] = Results(EXPRESSION);
}
