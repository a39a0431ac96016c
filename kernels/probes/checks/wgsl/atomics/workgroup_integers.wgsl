// Every lane of a workgroup updates the same cells. It reports what it found, and what is left.

struct Operands { value: array<i32, 3> }
struct Results { before: array<i32, 3>, after: array<i32, 3> }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

var<workgroup> sum: atomic<i32>;
var<workgroup> least: atomic<i32>;
var<workgroup> greatest: atomic<u32>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  let before = array(
    atomicAdd(&sum, own.value[0]),
    atomicMin(&least, own.value[1]),
    i32(atomicMax(&greatest, u32(own.value[2]))),
  );
  workgroupBarrier();
  let after = array(atomicLoad(&sum), atomicLoad(&least), i32(atomicLoad(&greatest)));
  results[id.x] = Results(before, after);
}
