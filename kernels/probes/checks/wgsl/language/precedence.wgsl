// Brackets and signs that a compiler must keep when it writes the shader in another language.

struct Operands { a: u32, b: u32, c: u32 }
struct Results {
  subtracted: u32,
  divided: u32,
  negated: i32,
  masked: u32,
  shifted: u32,
  chosen: u32,
  swizzled: vec2<u32>,
}

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  let a = own.a;
  let b = own.b;
  let c = own.c;
  results[id.x] = Results(
    a - (b - c) - c,
    a / ((b % 7u + 1u) * (c % 5u + 1u)),
    i32(a) - -(-i32(b)) - (-1),
    u32((a & 3u) == (b & 3u)) + (~(a | b) & c),
    (a >> (b % 32u)) + (c << 1u) * 3u,
    select(a, b, c % 2u == 1u) * 3u + u32(!(a < b)),
    (vec3u(a, b, c) + vec3u(1u, 2u, 3u)).zxy.yx,
  );
}
