// The fastest kernel, for one dense input. Where float4.wgsl loops, it has a workgroup for every
// stretch of the run, which keeps the memory pipeline full.

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> x: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> y: array<vec4u>;
#if IN_PLACE // WebGPU refuses a second binding of a written buffer.
#define SOURCE y
#else
#define SOURCE x
#endif

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  let first = params.first + flat_workgroup(group, groups) * (WORKGROUP_SIZE * CHUNKS) + thread;
  // All loads go out before the first store, which the compiler could not move them past.
  var chunks: array<vec4u, CHUNKS>;
  for (var k = 0u; k < CHUNKS; k++) { // unrolled
    chunks[k] = SOURCE[min(first + k * WORKGROUP_SIZE, params.end - 1u) + params.source_shift];
  }
  for (var k = 0u; k < CHUNKS; k++) { // unrolled
    store_chunk(first + k * WORKGROUP_SIZE, apply_chunk(chunks[k]));
  }
}
