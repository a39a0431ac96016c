// A stencil's loops: signed counters that outlive them, around a long condition.

struct Operands { a: u32, b: u32, c: u32 }
struct Results { visited: u32, counters: array<i32, 3> }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  let centre = vec3i(vec3u(own.a, own.b, own.c) % 3u);
  var x = 0;
  var y = 0;
  var z = 0;
  for (z = -1; z <= 1; z++) {
    for (y = -1; y <= 1; y++) {
      for (x = -1; x <= 1; x++) {
        let at = centre + vec3i(x, y, z);
        if (x != 0 || y != 0 || z != 0) && all(at >= vec3i(0)) && at.x < 3 && at.y < 3 && at.z < 3 {
          note(u32(at.x + 3 * at.y + 9 * at.z));
        }
      }
    }
  }
  results[id.x] = Results(take_trace(), array(x, y, z));
}
