// A value is whole before it is stored, and a `let` or an argument does not follow later stores.

struct Operands { a: u32, b: u32, c: u32 }
struct Results { snapshot: u32, swapped: vec2<u32>, rotated: array<u32, 3>, argument: u32 }
struct Pair { first: u32, second: u32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

var<private> kept: Pair;

fn overwrite_then_read(copy: Pair) -> u32 {
  kept.first = ~copy.first;
  return copy.first;
}

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  var list = array(own.a, own.b, own.c);
  let snapshot = list;
  list = array(list[1], list[2], list[0]);
  var pair = Pair(own.a, own.b);
  pair = Pair(pair.second, pair.first);
  kept = pair;
  let argument = overwrite_then_read(kept);
  results[id.x] = Results(snapshot[own.c % 3u], vec2u(pair.first, pair.second), list, argument);
}
