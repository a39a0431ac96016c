// Arithmetic whose result WGSL leaves to the device. No two lines share an operand that a compiler
// could use to merge them.

struct Operands {
  tiny: f32,
  nan: f32,
  zero: f32,
  plain: vec2<f32>,
  fused: vec2<f32>,
  large: f32,
  one: f32,
}
struct Results {
  doubled_tiny: f32,
  nan_differs: u32,
  nan_max: f32,
  plain: f32,
  fused: f32,
  cancelled: f32,
}

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  results[id.x] = Results(
    own.tiny + own.tiny,
    u32(own.nan != own.nan),
    max(own.nan, own.zero),
    own.plain.x * own.plain.x + own.plain.y,
    fma(own.fused.x, own.fused.x, own.fused.y),
    (own.large + own.one) - own.large,
  );
}
