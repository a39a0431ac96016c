// On quarters, where every result is exact. `round` takes a tie to the even neighbour.

struct Operands { a: u32, b: u32, c: u32 }
struct Results {
  nearest: f32,
  below: f32,
  above: f32,
  whole: f32,
  part: f32,
  signum: f32,
  stepped: f32,
}

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  let x = f32(i32(own.a % 128u) - 64) * 0.25;
  let edge = f32(i32(own.b % 8u) - 4);
  results[id.x] = Results(round(x), floor(x), ceil(x), trunc(x), fract(x), sign(x), step(edge, x));
}
