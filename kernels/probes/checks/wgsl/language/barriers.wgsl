// One lane's value reaches all through `workgroupUniformLoad`, and bounds a loop with barriers.

struct Operands { a: u32, b: u32, c: u32 }
struct Results { turns: u32, passed_on: u32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

var<workgroup> announced: u32;
var<workgroup> ring: array<u32, BLOCK_SIZE>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
  let own = operands[id.x];
  if local == BLOCK_SIZE - 1u {
    announced = 1u + own.c % 4u;
  }
  let turns = workgroupUniformLoad(&announced);
  // Safe at once: the load ends with a barrier of its own.
  if local == 0u {
    announced = 0u;
  }
  var held = own.a;
  for (var turn = 0u; turn < turns; turn++) {
    ring[local] = held;
    workgroupBarrier();
    held = ring[(local + 33u) % BLOCK_SIZE] + 1u;
    workgroupBarrier();
  }
  results[id.x] = Results(turns, held);
}
