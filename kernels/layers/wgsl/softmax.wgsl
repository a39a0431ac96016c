// Softmax. Unlike softmax_basic.wgsl, it reads x once and takes each power once: a team of LANES
// invocations holds a row in registers, QUADS quads each, and short rows share a workgroup.
//
// A longer row is cut into segments, a workgroup each, and takes two dispatches. MEASURE writes each
// segment's maximum and sum. FINISH combines those, and writes y.

alias Reduced = f32;

const LOWEST = -0x1.fffffep127f;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, invocation: Invocation) {
  let thread = thread_of(invocation);
  let row = group.y * (WORKGROUP_SIZE / LANES) + thread / LANES;
  let first = (group.x * QUADS * LANES + thread % LANES) * 4u - x_skew(row);

  var held: array<vec4f, QUADS>;
  var maxima = vec4(LOWEST);
  for (var i = 0u; i < QUADS; i++) { // unrolled
    let column = first + i * LANES * 4u;
    held[i] = select(vec4(LOWEST), load_x(row, column), x_mask(column));
    maxima = max(maxima, held[i]);
  }
#if FINISH
  for (var segment = 4u * thread; segment < params.measures_columns; segment += 4u * LANES) {
    maxima = select(maxima, max(maxima, load_measures(0u, row, segment)), measures_mask(segment));
  }
#endif
  let highest = team_max(thread, quad_max(maxima));

  var sums = vec4f();
  for (var i = 0u; i < QUADS; i++) { // unrolled
    held[i] = select(vec4f(), exp(held[i] - highest), x_mask(first + i * LANES * 4u));
#if !FINISH
    sums += held[i];
#endif
  }
#if FINISH
  for (var segment = 4u * thread; segment < params.measures_columns; segment += 4u * LANES) {
    let shrink = exp(min(load_measures(0u, row, segment) - highest, vec4f()));
    sums += shrink * load_measures(1u, row, segment);
  }
#endif
  let total = team_sum(thread, quad_sum(sums));

#if MEASURE
  if thread < 2u { write_measures(thread, row, group.x, select(total, highest, thread == 0u)); }
#else
  let factor = 1.0 / total;
  for (var i = 0u; i < QUADS; i++) { // unrolled
    store_y(row, first + i * LANES * 4u, held[i] * factor);
  }
#endif
}
