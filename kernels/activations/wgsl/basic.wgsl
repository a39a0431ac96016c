// The simple kernel: a fixed grid strides over the input, one word at a time. A word holds one
// f32 or two 16-bit elements; an f64 takes two.

fn store_unit(index: u32, unit: y_Unit) {
  if is_whole(index) {
    y[index] = unit;
  } else {
    let mask = y_Unit(bits_in_run(index * 4u));
    y[index] = (unit & mask) | (y[index] & ~mask);
  }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let invocations = groups.x * WORKGROUP_SIZE;
  let first = params.first + id.y * invocations + id.x;
  for (var index = first; index < params.end; index += groups.y * invocations) {
    store_unit(index, apply_word(a_unit(index + params.source_shift)));
  }
}
