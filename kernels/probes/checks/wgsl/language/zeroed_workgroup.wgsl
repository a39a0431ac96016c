// Workgroup memory of every type starts as zeros. It is left dirty for the workgroups that follow.

struct Operands { a: u32, b: u32, c: u32 }
struct Results { in_array: u32, in_struct: u32, in_atomic: u32, in_matrix: f32, written: u32 }
struct Mixed { flag: bool, triple: vec3u, counters: array<atomic<u32>, 3>, grid: mat2x2f }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

// Longer than the workgroup, and no multiple of it.
const WORDS = 2u * BLOCK_SIZE + 3u;

var<workgroup> words: array<u32, WORDS>;
var<workgroup> mixed: array<Mixed, 2>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
  let own = operands[id.x];
  var out = Results();
  for (var index = BLOCK_SIZE - 1u - local; index < WORDS; index += BLOCK_SIZE) {
    out.in_array |= words[index];
  }
  let which = own.a % 2u;
  out.in_struct = u32(mixed[which].flag) | mixed[which].triple[own.b % 3u];
  out.in_atomic = atomicLoad(&mixed[which].counters[own.b % 3u]);
  out.in_matrix = mixed[which].grid[own.b % 2u][own.c % 2u];
  workgroupBarrier();
  for (var index = local; index < WORDS; index += BLOCK_SIZE) {
    words[index] = own.a | 1u;
  }
  atomicOr(&mixed[which].counters[own.b % 3u], 1u);
  if local < 2u {
    mixed[local].flag = true;
    mixed[local].triple = vec3u(1u);
    mixed[local].grid = mat2x2f(1.0, 1.0, 1.0, 1.0);
  }
  workgroupBarrier();
  // Zeroing that comes late, with no barrier after it, would erase this.
  out.written = words[local ^ 33u] & u32(mixed[which].flag) & mixed[which].triple.z &
    u32(mixed[which].grid[1].y);
  results[id.x] = out;
}
