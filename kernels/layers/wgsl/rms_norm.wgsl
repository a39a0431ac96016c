// RMS norm. Unlike rms_norm_basic.wgsl, it reads x once: a team of LANES invocations holds a row in
// registers, QUADS quads each, and short rows share a workgroup.
//
// A longer row is cut into segments, a workgroup each, and takes two dispatches. MEASURE writes each
// segment's sum of squares. FINISH adds those up, and writes y.

alias Reduced = f32;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, invocation: Invocation) {
  let thread = thread_of(invocation);
  let row = group.y * (WORKGROUP_SIZE / LANES) + thread / LANES;
  let first = (group.x * QUADS * LANES + thread % LANES) * 4u - x_skew(row);

  var held: array<vec4f, QUADS>;
  var squares = vec4f();
  for (var i = 0u; i < QUADS; i++) { // unrolled
    held[i] = load_x(row, first + i * LANES * 4u);
#if !FINISH
    squares += held[i] * held[i];
#endif
  }
#if FINISH
  for (var segment = 4u * thread; segment < params.measures_columns; segment += 4u * LANES) {
    squares += load_measures(0u, row, segment);
  }
#endif
  let total = team_sum(thread, quad_sum(squares));

#if MEASURE
  if thread == 0u { write_measures(0u, row, group.x, total); }
#else
  let factor = inverseSqrt(total / params.length + params.eps);
  for (var i = 0u; i < QUADS; i++) { // unrolled
    let column = first + i * LANES * 4u;
    store_y(row, column, held[i] * factor * load_weight(0u, column));
  }
#endif
}
