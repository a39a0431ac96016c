// Each lane reads its own words, and those of the lane as far from the other end.

struct Operands { words: array<u32, 4> }
struct Results { own: array<u32, 4>, mirrored: array<u32, 4> }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  results[id.x] = Results(own.words, operands[arrayLength(&operands) - 1u - id.x].words);
}
