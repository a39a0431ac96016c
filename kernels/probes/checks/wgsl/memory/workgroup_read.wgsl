// Each lane reads a random word of those that its workgroup staged.

struct Operands { value: u32, source: u32 }
struct Results { read: u32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

var<workgroup> staged: array<u32, BLOCK_SIZE>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
  let own = operands[id.x];
  staged[local] = own.value;
  workgroupBarrier();
  results[id.x] = Results(staged[own.source % BLOCK_SIZE]);
}
