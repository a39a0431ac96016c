// Division of vectors and by constants, which compilers guard and rewrite apart from the scalar's.

struct Operands { a: u32, b: u32, c: u32 }
struct Results {
  quotients: vec2<i32>,
  remainders: vec2<i32>,
  unsigned_quotients: vec2<u32>,
  unsigned_remainders: vec2<u32>,
  by_constants: array<i32, 3>,
  unsigned_by_constants: array<u32, 3>,
}

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  let x = vec2u(own.a, own.c);
  var in_place = vec2i(x);
  in_place /= i32(own.b);
  let a = i32(own.a);
  results[id.x] = Results(
    in_place,
    vec2i(x) % vec2i(i32(own.b), a),
    x / vec2u(own.b, own.a),
    x % own.b,
    array(a / 8, a / 7, a / -3),
    array(own.a / 7u, own.a % 641u, own.a / 0x80000001u),
  );
}
