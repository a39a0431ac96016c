// Any layout. Rows run along the output's finest dimension and are cut into quads, so an index is
// worked out once for four elements, and an operand whose quads are aligned moves as vectors.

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
  let first = flat_workgroup(group, groups) * (WORKGROUP_SIZE * QUADS) + thread;
  if first >= params.work_items { return; }
  let inner = params.dimensions[0];
  let quads_per_row = (inner.size + 3u) / 4u;

  // All loads go out before the first store, which the compiler could not move them past.
  var results: array<y_Quad, QUADS>;
  var targets: array<u32, QUADS>;
  var counts: array<u32, QUADS>;
  for (var k = 0u; k < QUADS; k++) { // unrolled
    let quad = min(first + k * WORKGROUP_SIZE, params.work_items - 1u);
    let row = select(0u, quad / quads_per_row, OUTER_RANK > 0u);
    let column = (quad - row * quads_per_row) * 4u;
    let at = outer_position(row) + column * inner.strides;
    counts[k] = min(inner.size - column, 4u);
    targets[k] = at.z;
    results[k] = apply_quad(
      a_load(at.x, inner.strides.x, counts[k]),
      b_load(at.y, inner.strides.y, counts[k]),
    );
  }
  for (var k = 0u; k < QUADS; k++) { // unrolled
    if first + k * WORKGROUP_SIZE < params.work_items {
      y_store(targets[k], inner.strides.z, counts[k], results[k]);
    }
  }
}
