// Each invocation adds its operand to a different counter of y at every step.

struct Params { steps: u32, stride: u32, counter_mask: u32 }

@group(0) @binding(0) var<storage, read> x: array<i32, LANES>;
@group(0) @binding(1) var<storage, read_write> y: array<atomic<i32>>;
@group(0) @binding(2) var<uniform> params: Params;

@compute @workgroup_size(LANES)
fn clear(@builtin(global_invocation_id) id: vec3u) {
  atomicStore(&y[id.x], 0);
}

@compute @workgroup_size(LANES)
fn add(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
  let operand = x[lane];
  var place = id.x;
  for (var done = 0u; done < params.steps; done += UNROLL) {
    for (var copy = 0u; copy < UNROLL; copy++) { // unrolled
      place = (place + params.stride) & params.counter_mask;
      atomicAdd(&y[place], operand);
    }
  }
}
