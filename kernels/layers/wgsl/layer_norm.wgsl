// Layer norm. Unlike layer_norm_basic.wgsl, it reads x once: a team of LANES invocations holds a row
// in registers, QUADS quads each, and short rows share a workgroup.
//
// A longer row is cut into segments, a workgroup each, and takes two dispatches. MEASURE writes each
// segment's mean and variance. FINISH combines those, and writes y.

alias Reduced = vec2f;

const SEGMENT = QUADS * LANES * 4u;

#if FINISH
// The lengths of four segments.
fn lengths_from(segment: u32) -> vec4f {
  let is_last = vec4(segment) + vec4(1u, 2u, 3u, 4u) == vec4(params.measures_columns);
  let lengths = select(vec4(SEGMENT), vec4(params.last_length), is_last);
  return vec4f(select(vec4u(), lengths, measures_mask(segment)));
}
#endif

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, invocation: Invocation) {
  let thread = thread_of(invocation);
  let row = group.y * (WORKGROUP_SIZE / LANES) + thread / LANES;
  let first = group.x * SEGMENT + thread % LANES * 4u - x_skew(row);
#if MEASURE
  let count = f32(min(params.x_columns - group.x * SEGMENT, SEGMENT));
#else
  let count = params.length;
#endif

  var held: array<vec4f, QUADS>;
  var sums = vec4f();
  for (var i = 0u; i < QUADS; i++) { // unrolled
    held[i] = load_x(row, first + i * LANES * 4u);
#if !FINISH
    sums += held[i];
#endif
  }
#if FINISH
  for (var segment = 4u * thread; segment < params.measures_columns; segment += 4u * LANES) {
    sums += lengths_from(segment) * load_measures(0u, row, segment);
  }
#endif
  let mean = team_sum(thread, vec2(quad_sum(sums))).x / count;

  // The mean's rounding error matters when the spread is small. The offsets add up to it.
  var offsets = vec4f();
  var squares = vec4f();
  for (var i = 0u; i < QUADS; i++) { // unrolled
    held[i] = select(vec4f(), held[i] - mean, x_mask(first + i * LANES * 4u));
#if !FINISH
    offsets += held[i];
    squares += held[i] * held[i];
#endif
  }
#if FINISH
  for (var segment = 4u * thread; segment < params.measures_columns; segment += 4u * LANES) {
    let offset = select(vec4f(), load_measures(0u, row, segment) - mean, measures_mask(segment));
    offsets += lengths_from(segment) * offset;
    squares += lengths_from(segment) * (load_measures(1u, row, segment) + offset * offset);
  }
#endif
  let moments = team_sum(thread, vec2(quad_sum(offsets), quad_sum(squares))) / count;
  let error = moments.x;
  let variance = max(moments.y - error * error, 0.0);

#if MEASURE
  let measure = select(variance, mean + error, thread == 0u);
  if thread < 2u { write_measures(thread, row, group.x, measure); }
#else
  let factor = inverseSqrt(variance + params.eps);
  for (var i = 0u; i < QUADS; i++) { // unrolled
    let column = first + i * LANES * 4u;
    let normal = (held[i] - error) * factor;
    store_y(row, column, normal * load_weight(0u, column) + load_bias(0u, column));
  }
#endif
}
