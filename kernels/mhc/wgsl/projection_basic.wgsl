// The projection, simply. A workgroup takes one span of one token, and each invocation adds up one
// number of its record. Every weight is read again for every token.

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> partials: array<f32>;
@group(0) @binding(2) var<storage, read> x: array<x_Unit>;
@group(0) @binding(3) var<storage, read> weight: array<weight_Unit>;

@compute @workgroup_size(4u * RECORD_QUADS)
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) output: u32,
) {
  let record = flat_workgroup(group, groups);
  let token = record / params.splits;
  let start = record % params.splits * params.span;
  if token >= params.tokens { return; }

  var sum = 0.0;
  for (var k = start; k < min(start + params.span, params.row_length); k++) {
    let value = decode(x_load(stream_start(params.x_offset, token, 0u) + k, 1u)).x;
    if output < OUTPUTS {
      sum += value * bitcast<f32>(weight_value(weight_position(k, output)));
    } else {
      sum += value * value;
    }
  }
  partials[params.partials_offset + 4u * record * RECORD_QUADS + output] = sum;
}
