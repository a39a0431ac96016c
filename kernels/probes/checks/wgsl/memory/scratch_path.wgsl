// Fills a lane's own array in one order, and reads it in another.

struct Operands { value: u32, source: u32 }
struct Results { digest: u32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

const SLOTS = 64u;

// Indices known only at run time invite a compiler to put the array in memory.
@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  var scratch: array<u32, SLOTS>;
  for (var slot = 0u; slot < SLOTS; slot++) {
    scratch[(slot * (own.source | 1u)) % SLOTS] = own.value * (slot + 1u);
  }
  var digest = 0u;
  for (var slot = 0u; slot < SLOTS; slot++) {
    digest = digest * 31u + scratch[(slot + (own.source >> 8u)) % SLOTS];
  }
  results[id.x] = Results(digest);
}
