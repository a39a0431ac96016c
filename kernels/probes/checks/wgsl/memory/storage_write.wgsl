// Each lane writes one word to storage.

struct Operands { value: u32 }
#if READ_BACK
struct Results { read: u32 }
#else
struct Results { written_at: u32 }
#endif

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;
@group(0) @binding(2) var<storage, read_write> cells: array<u32>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
#if READ_BACK
  // Another lane reads the word back, so the compiler cannot keep it in a register.
  cells[id.x] = own.value;
  storageBarrier();
  results[id.x] = Results(cells[id.x ^ 33u]);
#else
  // The cell is as far from the other end as the lane is from this one.
  let mirrored = arrayLength(&cells) - 1u - id.x;
  cells[mirrored] = own.value;
  results[id.x] = Results(mirrored);
#endif
}
