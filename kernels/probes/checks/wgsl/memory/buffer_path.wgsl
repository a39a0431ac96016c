// Reads through a binding that has an offset and a size.

struct Operands { words: array<u32, 4> }
struct Results { words_bound: u32, read: u32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;
// The operands' buffer without its first and last 256 bytes.
@group(0) @binding(2) var<storage, read> part: array<u32>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  let words_bound = arrayLength(&part);
  results[id.x] = Results(words_bound, part[own.words[0] % words_bound]);
}
