// A float becomes an integer by truncation, and saturates at the last value that both types hold.

struct Operands { a: u32, b: u32, c: u32 }
struct Results { to_signed: i32, to_unsigned: u32, in_vector: vec2<i32>, truths: u32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  // Exact: 16 bits, times a power of two from 2⁻⁸ to 2²³.
  let x = f32(i32(own.a) >> 16u) * bitcast<f32>((119u + own.b % 32u) << 23u);
  let truths = u32(bool(x)) + 2u * u32(bool(own.c)) + 4u * u32(f32(bool(i32(own.b))));
  results[id.x] = Results(i32(x), u32(x), vec2i(vec2f(-x, 0.5 * x)), truths);
}
