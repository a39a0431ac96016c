// The simple kernel, for a dense output of bytes: each element is found and loaded by itself, and
// four results fill a word of y. The other kernels here move several elements at once.

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> a: array<a_Unit>;
@group(0) @binding(2) var<storage, read> b: array<b_Unit>;
@group(0) @binding(3) var<storage, read_write> y: array<y_Unit>;

fn position_of(index: u32) -> vec3u {
  var position = params.origin;
  var rest = index;
  for (var axis = 0u; axis < RANK; axis++) {
    position += rest % params.dimensions[axis].size * params.dimensions[axis].strides;
    rest /= params.dimensions[axis].size;
  }
  return position;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  for (var k = 0u; k < QUADS; k++) {
    let word = (flat_workgroup(group, groups) * QUADS + k) * WORKGROUP_SIZE + thread;
    if word >= (params.work_items + 3u) / 4u { return; }
    var bytes = 0u;
    for (var lane = 0u; lane < 4u; lane++) {
      let at = position_of(min(4u * word + lane, params.work_items - 1u));
#if NARROW
      bytes |= apply(a_element(at.x), b_element(at.y)) << (8u * lane);
#else
      bytes |= apply(a[at.x], b[at.y]) << (8u * lane);
#endif
    }
    // The last word may end in a neighbour's bytes.
    let index = params.origin.z / 4u + word;
    let remaining = params.work_items - 4u * word;
    if remaining < 4u { bytes = insertBits(y[index], bytes, 0u, 8u * remaining); }
    y[index] = bytes;
  }
}
