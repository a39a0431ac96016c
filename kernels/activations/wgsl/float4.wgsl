// As basic.wgsl, but each load and store moves 16 bytes, so a quarter as many are issued.

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> x: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> y: array<vec4u>;
#if IN_PLACE // WebGPU refuses a second binding of a written buffer.
#define SOURCE y
#else
#define SOURCE x
#endif

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let row = groups.x * WORKGROUP_SIZE;
  for (var i = params.first + id.y * row + id.x; i < params.end; i += groups.y * row) {
    store_chunk(i, apply_chunk(SOURCE[i + params.source_shift]));
  }
}
