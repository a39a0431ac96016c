// Variables that trade values in a loop, and one whose last but one value is read after it.

struct Operands { a: u32, b: u32, c: u32 }
struct Results { rotated: array<u32, 3>, previous: u32, current: u32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  var x = own.a;
  var y = own.b;
  var z = own.c;
  for (var turn = 0u; turn < own.c % 7u; turn++) {
    let first = x;
    x = y;
    y = z;
    z = first;
  }
  var previous = 0u;
  var current = own.a % 16u;
  loop {
    previous = current;
    current += 1u + own.b % 5u;
    if current > 20u {
      break;
    }
  }
  results[id.x] = Results(array(x, y, z), previous, current);
}
