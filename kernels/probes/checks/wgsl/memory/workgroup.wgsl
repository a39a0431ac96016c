// Words that lanes pass to each other through workgroup memory.

#if READ
struct Operands { value: u32, source: u32 }
struct Results { read: u32 }
#elif WRITE
struct Operands { value: u32, source: u32 }
struct Results { first: u32, second: u32 }
#else
struct Operands { value: u32 }
struct Results { unwritten: u32, read: u32 }
#endif

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

var<workgroup> staged: array<u32, BLOCK_SIZE>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
  let own = operands[id.x];
#if READ
  // Each lane reads a random word of those that its workgroup staged.
  staged[local] = own.value;
  workgroupBarrier();
  results[id.x] = Results(staged[own.source % BLOCK_SIZE]);
#elif WRITE
  // Each word is written by one lane, then overwritten by another, and read by a third.
  staged[BLOCK_SIZE - 1u - local] = own.value;
  workgroupBarrier();
  let first = staged[local];
  workgroupBarrier();
  staged[local ^ 33u] = own.source;
  workgroupBarrier();
  results[id.x] = Results(first, staged[local]);
#else
  // Another lane reads the word back, so the compiler cannot keep it in a register.
  let unwritten = staged[local];
  staged[local] = own.value;
  workgroupBarrier();
  results[id.x] = Results(unwritten, staged[local ^ 33u]);
#endif
}
