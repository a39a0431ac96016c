// y = xᵀ, one element an invocation. Lanes read along a row, and so write down a column.

@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
override N: u32;

@compute @workgroup_size(32, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  y[id.x * N + id.y] = x[id.y * N + id.x];
}
