// Stores a different word everywhere, 16 bytes an invocation, so that no compression can help.

struct Params { first_word: u32, vectors: u32 }

@group(0) @binding(0) var<storage, read_write> y: array<vec4u>;
@group(0) @binding(1) var<uniform> params: Params;

@compute @workgroup_size(LANES)
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) lane: u32,
) {
  let vector = flat_workgroup(group, groups) * LANES + lane;
  if (vector < params.vectors) {
    y[vector] = (params.first_word + 4u * vector + vec4u(0u, 1u, 2u, 3u)) * 0x9e3779b1u;
  }
}
