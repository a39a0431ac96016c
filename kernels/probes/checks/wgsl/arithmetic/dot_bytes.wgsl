// Dot products of four packed bytes, with and without a sign.

struct Operands { a: u32, b: u32 }
struct Results { signed_sum: i32, unsigned_sum: u32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  results[id.x] = Results(dot4I8Packed(own.a, own.b), dot4U8Packed(own.a, own.b));
}
