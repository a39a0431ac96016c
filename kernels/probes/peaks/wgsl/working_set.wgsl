// Each workgroup sums blocks of x in an order of its own, so that no workgroup warms the cache for
// another: a cache serves the share of x that it can hold.

struct Params { steps: u32, block_mask: u32 }

@group(0) @binding(0) var<storage, read> x: array<vec4i>;
@group(0) @binding(1) var<storage, read_write> y: array<i32>;
@group(0) @binding(2) var<uniform> params: Params;

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  var random = group.x * 0x9e3779b1u;
  var sum = vec4i();
  for (var done = 0u; done < params.steps; done++) {
    random = random * 1664525u + 1013904223u;
    let first = ((random >> 16u) & params.block_mask) * LOADS * LANES + lane;
    for (var load = 0u; load < LOADS; load++) { // unrolled
      sum += x[first + load * LANES];
    }
  }
  y[group.x * LANES + lane] = sum.x + sum.y + sum.z + sum.w;
}
