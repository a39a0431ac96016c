// Conversions to and from f16, and its arithmetic. `as_half` and `as_single` both hold the value of
// `code`.

enable f16;

struct Operands { code: u32, as_single: f32, single: f32, as_half: f16, a: f16, b: f16, c: f16 }
struct Results {
  unpacked: f32,
  widened: f32,
  round_trip: f16,
  narrowed: f16,
  sum: f16,
  difference: f16,
  product: f16,
  quotient: f16,
  multiply_add: f16,
}

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  results[id.x] = Results(
    unpack2x16float(own.code).x,
    f32(own.as_half),
    f16(own.as_single),
    f16(own.single),
    own.a + own.b,
    own.a - own.b,
    own.a * own.b,
    own.a / own.b,
    fma(own.a, own.b, own.c),
  );
}
