// Arithmetic on two bf16 values in a word.

struct Operands { a: u32, b: u32 }
struct Results { sum: u32, product: u32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  let a = widen_pair(own.a);
  let b = widen_pair(own.b);
  results[id.x] = Results(narrow_pair(a + b), narrow_pair(a * b));
}
