// What the compiler computes itself must be what the GPU would. Each lane picks one entry.

struct Operands { a: u32, b: u32, c: u32 }
struct Results { of_integers: i32, of_floats: i32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

const ONE = 1;
const WIDE = 1 << 40;
const SPLAT = vec4(vec2(3), vec2(5, 7));

const OF_INTEGERS = array<i32, 8>(
  -77 % 5,
  -77 / 5,
  WIDE / (WIDE >> 3),
  i32(ONE == 1.0),
  SPLAT.wzyx[1] * SPLAT.y,
  -8i >> 1u,
  select(2, 9, 1 != 1),
  i32(countLeadingZeros(0x10000u) + firstTrailingBit(48u)),
);

const OF_FLOATS = array<i32, 8>(
  i32(round(64.5)),
  i32(round(-3.5f)),
  i32(-2.75),
  i32(-7.5 % 2.0 * 2.0),
  i32(16777217.0 - 16777216.0),
  i32(sign(0.0f)),
  i32(fract(-0.25) * 4.0),
  i32(step(1.0, 1.0) + 7 / 2),
);

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  results[id.x] = Results(OF_INTEGERS[own.a % 8u], OF_FLOATS[own.b % 8u]);
}
