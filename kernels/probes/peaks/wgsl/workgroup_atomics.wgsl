// Each lane adds its operand to a different counter of its workgroup at every step.

struct Params { steps: u32, stride: u32 }

@group(0) @binding(0) var<storage, read> x: array<i32, LANES>;
@group(0) @binding(1) var<storage, read_write> y: array<i32>;
@group(0) @binding(2) var<uniform> params: Params;

var<workgroup> counters: array<atomic<i32>, LANES>;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
  let operand = x[lane];
  var place = lane;
  for (var done = 0u; done < params.steps; done += UNROLL) {
    for (var copy = 0u; copy < UNROLL; copy++) { // unrolled
      place = (place + params.stride) % LANES;
      atomicAdd(&counters[place], operand);
    }
  }
  workgroupBarrier();
  y[id.x] = atomicLoad(&counters[lane]);
}
