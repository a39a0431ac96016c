// A word's way to storage and back.

struct Operands { value: u32 }
struct Results { read: u32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;
@group(0) @binding(2) var<storage, read_write> cells: array<u32>;

// Another lane reads the word back, so the compiler cannot keep it in a register.
@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  cells[id.x] = own.value;
  storageBarrier();
  results[id.x] = Results(cells[id.x ^ 33u]);
}
