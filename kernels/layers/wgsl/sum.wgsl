// The sum of each row. Unlike sum_basic.wgsl, it has all of its loads in flight at once: a team of
// LANES invocations takes a row, QUADS quads each, and short rows share a workgroup.
//
// A longer row is cut into segments, a workgroup each, and takes two dispatches. MEASURE writes each
// segment's sum. FINISH adds those up.

alias Reduced = f32;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, invocation: Invocation) {
  let thread = thread_of(invocation);
  let row = group.y * (WORKGROUP_SIZE / LANES) + thread / LANES;
  var sums = vec4f();
#if FINISH
  for (var segment = 4u * thread; segment < params.measures_columns; segment += 4u * LANES) {
    sums += load_measures(0u, row, segment);
  }
#else
  for (var i = 0u; i < QUADS; i++) { // unrolled
    sums += load_x(row, ((group.x * QUADS + i) * LANES + thread % LANES) * 4u - x_skew(row));
  }
#endif
  let total = team_sum(thread, quad_sum(sums));

#if MEASURE
  if thread == 0u { write_measures(0u, row, group.x, total); }
#else
  if thread % LANES == 0u { write_y(row, 0u, total); }
#endif
}
