// Each workgroup sums one row of x, 16 bytes a load, and each invocation stores its own share.

@group(0) @binding(0) var<storage, read> x: array<vec4i>;
@group(0) @binding(1) var<storage, read_write> y: array<i32>;

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let first = group.x * LOADS * LANES + lane;
  var sum = vec4i();
  for (var load = 0u; load < LOADS; load++) { // unrolled
    sum += x[first + load * LANES];
  }
  y[group.x * LANES + lane] = sum.x + sum.y + sum.z + sum.w;
}
