// Workgroup memory must keep what was written last.

struct Operands { value: u32, source: u32 }
struct Results { first: u32, second: u32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

var<workgroup> staged: array<u32, BLOCK_SIZE>;

// Each word is written by one lane, then overwritten by another, and read by a third.
@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
  let own = operands[id.x];
  staged[BLOCK_SIZE - 1u - local] = own.value;
  workgroupBarrier();
  let first = staged[local];
  workgroupBarrier();
  staged[local ^ 33u] = own.source;
  workgroupBarrier();
  results[id.x] = Results(first, staged[local]);
}
