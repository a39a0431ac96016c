// As `basic`, but each load and store moves 16 bytes, so a quarter as many are issued.
// `store_unit` takes care of the tail.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let invocations = groups.x * WORKGROUP_SIZE;
  let first = params.first + id.y * invocations + id.x;
  for (var index = first; index < params.end; index += groups.y * invocations) {
    store_unit(index, apply_chunk(a_unit(index + params.source_shift)));
  }
}
