// The simple projection: one invocation for each quad of a record, reading straight from memory.
// Nothing is reused, so it moves each weight once for every token.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  let item = flat_workgroup(group, groups) * WORKGROUP_SIZE + thread;
  let quad = item % RECORD_QUADS;
  let split = item / RECORD_QUADS % params.splits;
  let token = item / RECORD_QUADS / params.splits;
  if token >= params.tokens { return; }

  let columns = min(4u * quad + vec4u(0u, 1u, 2u, 3u), vec4u(OUTPUTS - 1u));
  let end = min((split + 1u) * params.span, params.row_length);
  var sums = vec4f();
  for (var k = split * params.span; k < end; k++) {
    let value = decode(x_load_packed(row_start(token) + k, 1u)).x;
    let weights = vec4u(
      weight_element(weight_position(k, columns.x)),
      weight_element(weight_position(k, columns.y)),
      weight_element(weight_position(k, columns.z)),
      weight_element(weight_position(k, columns.w)),
    );
    sums += value * select(bitcast<vec4f>(weights), vec4f(value), 4u * quad >= OUTPUTS);
  }
  partials[record_start(token, split) + quad] = sums;
}
