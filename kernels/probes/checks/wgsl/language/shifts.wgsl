// A shift's distance counts modulo 32, also in vectors, and where an optimiser can see it is large.

struct Operands { a: u32, b: u32, c: u32 }
struct Results {
  left: vec2<u32>,
  right: vec2<i32>,
  rotated: u32,
  in_place: u32,
  sign_extended: i32,
}

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  let distances = vec2u(own.b % 64u, own.c);
  let turn = own.b % 32u;
  var in_place = own.a;
  in_place >>= own.c | 32u;
  results[id.x] = Results(
    vec2u(own.a) << distances,
    vec2i(i32(own.a)) >> distances,
    (own.a << turn) | (own.a >> (32u - turn)),
    in_place,
    (i32(own.a) << 20u) >> 20u,
  );
}
