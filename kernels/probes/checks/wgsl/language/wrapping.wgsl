// Signed overflow wraps. C++, and so Metal, lets an optimiser assume that there is none.

struct Operands { a: u32, b: u32, c: u32 }
struct Results {
  grows: u32,
  halved_double: i32,
  negation_is_negative: u32,
  magnitude_is_negative: u32,
  dotted: i32,
  turns: u32,
}

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  let a = i32(own.a);
  let b = i32(own.b);
  var turns = 0u;
  for (var count = 2147483647 - i32(own.c % 8u); count > 0 && turns < 20u; count++) {
    turns++;
  }
  results[id.x] = Results(
    u32(a + 1 > a),
    (a * 2) / 2,
    u32(a < 0 && -a < 0),
    u32(abs(a) < 0),
    dot(vec2i(a, b), vec2i(b, i32(own.c))),
    turns,
  );
}
