// As rows.wgsl, for a dense output whose rows are not whole quads. Quads run on across the ends of
// rows, so the output, and any input that lies like it, still move in whole vectors.

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> a: array<a_Unit>;
@group(0) @binding(2) var<storage, read> b: array<b_Unit>;
@group(0) @binding(3) var<storage, read_write> y: array<y_Unit>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  let quad = flat_workgroup(group, groups) * WORKGROUP_SIZE + thread;
  if quad >= (params.work_items + 3u) / 4u { return; }
  let inner = params.dimensions[0];
  let first = 4u * quad;
  let row = first / inner.size;
  let column = first - row * inner.size;
  let at = outer_position(row) + column * inner.strides;
  let count = min(params.work_items - first, 4u);
  let in_row = min(inner.size - column, count);

  var left = a_load(at.x, inner.strides.x, select(in_row, count, a_DENSE));
  var right = b_load(at.y, inner.strides.y, select(in_row, count, b_DENSE));
  for (var lane = 0u; lane < 4u; lane++) { // unrolled
    if lane >= in_row && lane < count {
      let later = outer_position((first + lane) / inner.size) +
        (first + lane) % inner.size * inner.strides;
      if !a_DENSE { left[lane] = a_load(later.x, 0u, 1u)[0]; }
      if !b_DENSE { right[lane] = b_load(later.y, 0u, 1u)[0]; }
    }
  }
  y_store(at.z, 1u, count, apply_quad(left, right));
}
