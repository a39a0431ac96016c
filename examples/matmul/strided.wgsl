// y = a·b, one element an invocation. Neighbouring invocations take neighbouring rows.

struct Sizes { M: u32, K: u32, N: u32 }

@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> y: array<f32>;
@group(0) @binding(3) var<uniform> size: Sizes;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= size.M * size.N { return; }
  let row = id.x % size.M;
  let column = id.x / size.M;
  var sum = 0.0;
  for (var k = 0u; k < size.K; k++) {
    sum += a[row * size.K + k] * b[k * size.N + column];
  }
  y[row * size.N + column] = sum;
}
