// A `var` in a loop starts anew in every iteration, whether or not it has an initializer.

struct Operands { a: u32, b: u32, c: u32 }
struct Results { scalar: u32, vector: u32, element: u32, field: u32, initialized: u32 }
struct Pair { first: u32, second: u32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  var out = Results();
  for (var turn = 0u; turn < 2u + own.c % 4u; turn++) {
    var scalar: u32;
    var vector: vec2u;
    var list: array<u32, 2>;
    var pair: Pair;
    var initialized = 0u;
    scalar += own.a;
    vector += vec2u(own.a, own.b);
    list[turn % 2u] += own.b;
    pair.second += own.c;
    initialized += own.a;
    out = Results(scalar, vector.y, list[0] + list[1], pair.first + pair.second, initialized);
  }
  results[id.x] = out;
}
