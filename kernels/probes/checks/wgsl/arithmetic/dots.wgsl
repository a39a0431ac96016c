// Dot products with and without a sign: of four packed bytes, or of eight nibbles as two of bytes.

struct Operands { a: u32, b: u32 }
struct Results { signed_sum: i32, unsigned_sum: u32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

// The even and the odd nibbles, each in the top of a byte: 16 times its value, with its sign.
fn spread(word: u32) -> vec2u {
  return vec2u(word << 4u, word) & vec2u(0xf0f0f0f0u);
}

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
#if NIBBLES
  let a = spread(own.a);
  let b = spread(own.b);
  results[id.x] = Results(
    (dot4I8Packed(a.x, b.x) + dot4I8Packed(a.y, b.y)) >> 8u,
    (dot4U8Packed(a.x, b.x) + dot4U8Packed(a.y, b.y)) >> 8u,
  );
#else
  results[id.x] = Results(dot4I8Packed(own.a, own.b), dot4U8Packed(own.a, own.b));
#endif
}
