// A pointer keeps the place that it was taken at, and stores through it are seen at once.

struct Operands { a: u32, b: u32, c: u32 }
struct Results { list: array<u32, 4>, through_calls: u32, in_private: u32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

var<private> total: u32;

fn add_to(place: ptr<function, u32>, value: u32) {
  *place += value;
}

fn add_twice(place: ptr<function, u32>, value: u32) {
  add_to(place, value);
  add_to(place, *place);
}

fn triple(place: ptr<private, u32>) {
  *place *= 3u;
}

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  var list = array(1u, 2u, 3u, 4u);
  var index = own.c % 4u;
  let chosen = &list[index];
  index = (index + 1u) % 4u;
  *chosen = own.a;
  list[index] = *chosen + own.b;
  var sum = own.a;
  add_twice(&sum, own.b);
  total = own.c;
  triple(&total);
  results[id.x] = Results(list, sum, total);
}
