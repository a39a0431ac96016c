// Stages x in workgroup memory, then sums it from a place that moves at every step. Neighbouring
// lanes read neighbouring vectors, so no two meet in a bank.

struct Params { steps: u32, stride: u32 }

@group(0) @binding(0) var<storage, read> x: array<vec4i, LOADS * LANES>;
@group(0) @binding(1) var<storage, read_write> y: array<i32>;
@group(0) @binding(2) var<uniform> params: Params;

var<workgroup> tile: array<vec4i, LOADS * LANES>;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
  for (var load = 0u; load < LOADS; load++) { // unrolled
    tile[load * LANES + lane] = x[load * LANES + lane];
  }
  workgroupBarrier();
  var place = lane;
  var sum = vec4i();
  for (var done = 0u; done < params.steps; done += UNROLL) {
    for (var copy = 0u; copy < UNROLL; copy++) { // unrolled
      place = (place + params.stride) % LANES;
      for (var load = 0u; load < LOADS; load++) { // unrolled
        sum += tile[load * LANES + place];
      }
    }
  }
  y[id.x] = sum.x + sum.y + sum.z + sum.w;
}
