// A word's way to workgroup memory and back.

struct Operands { value: u32 }
struct Results { unwritten: u32, read: u32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

var<workgroup> staged: array<u32, BLOCK_SIZE>;

// Another lane reads the word back, so the compiler cannot keep it in a register.
@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
  let own = operands[id.x];
  let unwritten = staged[local];
  staged[local] = own.value;
  workgroupBarrier();
  results[id.x] = Results(unwritten, staged[local ^ 33u]);
}
