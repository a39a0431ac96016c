// The second pass of the delayed steps: y = gain·u / √(mean(u²) + norm_eps), where u is the blend
// Σ pre[i]·x[i]. Unlike finish_pre.wgsl, it is given pre, so the blend needs no totals. With
// BLENDED, the projection has even left u in y, and the streams are not read again.
//
// A workgroup takes one token, and keeps u in registers while it adds up the squares: OCTETS pairs
// of quads to an invocation. It blends the rest of a longer row twice. The first workgroups of the
// grid write the next gates instead. Where a shader cannot bind so many buffers, GATES and NORM are
// two dispatches.

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> partials: array<vec4f>;
@group(0) @binding(2) var<storage, read> base: array<f32>;
@group(0) @binding(3) var<storage, read> scale: array<f32>;
@group(0) @binding(4) var<storage, read> x: array<x_Unit>;
@group(0) @binding(5) var<storage, read> pre: array<f32>;
@group(0) @binding(6) var<storage, read> gain: array<gain_Unit>;
@group(0) @binding(7) var<storage, read_write> y: array<y_Unit>;
@group(0) @binding(8) var<storage, read_write> next_pre: array<f32>;
@group(0) @binding(9) var<storage, read_write> next_post: array<f32>;
@group(0) @binding(10) var<storage, read_write> next_comb: array<f32>;

alias Values = mat2x4f;

const STEP = 8u * WORKGROUP_SIZE;
// For shared/span.wgsl, the span is the whole row.
const span_end = WIDTH;
const WHOLE_QUADS = WIDTH % 4u == 0u;
const WHOLE_TILES = WIDTH % STEP == 0u;

var<workgroup> own_sums: array<f32, WORKGROUP_SIZE>;
var<workgroup> shared_sums: array<f32, 16>;

fn workgroup_sum(own: f32, thread: u32) -> f32 {
  own_sums[thread] = own;
  workgroupBarrier();
  if thread < 16u {
    var sum = 0.0;
    for (var i = 0u; i < WORKGROUP_SIZE / 16u; i++) { sum += own_sums[thread + 16u * i]; }
    shared_sums[thread] = sum;
  }
  let sums = workgroupUniformLoad(&shared_sums);
  var sum = 0.0;
  for (var i = 0u; i < 16u; i++) { // unrolled
    sum += sums[i];
  }
  return sum;
}

// Where an invocation's two quads lie in the step from `start` on. They are neighbours if one load
// fetches both. The remainder changes nothing, but lets the compiler drop most tests of a column.
fn columns_of(start: u32, thread: u32) -> vec2u {
  let own = thread % WORKGROUP_SIZE;
  return start + select(4u * own + vec2u(0u, STEP / 2u), 8u * own + vec2u(0u, 4u), WIDE);
}

fn blend(token: u32, columns: vec2u) -> Values {
  var u = Values();
  for (var i = 0u; i < STREAMS; i++) { // unrolled
    let row = token * STREAMS + i;
    let stream = x_load_octet(params.x_offset + row * WIDTH, columns);
    u += pre[params.pre_offset + row] * Values(decode(stream[0]), decode(stream[1]));
  }
  return u;
}

fn squares_of(u: Values, columns: vec2u) -> f32 {
  let first = select(vec4f(), u[0], in_span(columns.x));
  let second = select(vec4f(), u[1], in_span(columns.y));
  return dot(first, first) + dot(second, second);
}

fn squares_from(token: u32, first: u32, thread: u32) -> f32 {
  var sum = 0.0;
  for (var start = first; start < WIDTH; start += STEP) {
    let columns = columns_of(start, thread);
    sum += squares_of(blend(token, columns), columns);
  }
  return sum;
}

fn gain_at(column: u32) -> vec4f {
  return bitcast<vec4f>(gain_load(params.gain_offset + clamped(column), count_from(column)));
}

fn write_y(token: u32, columns: vec2u, u: Values) {
  let first = round_quad(u[0] * gain_at(columns.x));
  let second = round_quad(u[1] * gain_at(columns.y));
  y_store_octet(params.y_offset + token * WIDTH, columns, Octet(first.stored, second.stored));
}

fn factor_for(squares: f32) -> f32 {
  return inverseSqrt(squares / f32(WIDTH) + params.norm_eps);
}

fn write_from(token: u32, first: u32, thread: u32, factor: f32) {
  for (var start = first; start < WIDTH; start += STEP) {
    let columns = columns_of(start, thread);
    write_y(token, columns, blend(token, columns) * factor);
  }
}

fn normalise(token: u32, thread: u32) {
  var held: array<Values, OCTETS>;
  var own = 0.0;
  for (var octet = 0u; octet < OCTETS; octet++) { // unrolled
    let columns = columns_of(octet * STEP, thread);
#if BLENDED
    let stored = y_load_octet(params.y_offset + token * WIDTH, columns);
    held[octet] = Values(decode_blend(stored[0]), decode_blend(stored[1]));
#else
    held[octet] = blend(token, columns);
#endif
    own += squares_of(held[octet], columns);
  }
#if BLENDED
  // Invocations past the row's end have read quads that others will write.
  if !WHOLE_TILES { storageBarrier(); }
#endif
  let squares = workgroup_sum(own + squares_from(token, OCTETS * STEP, thread), thread);
#if BLENDED && HALF
  // In f16, a value from 65,504 on has overflowed, and small ones have lost digits. A blend that
  // may have either fault is made again. Comparing the bits catches NaN too.
  if bitcast<u32>(squares) >= bitcast<u32>(4e9f) || squares < f32(WIDTH) * 0x1p-16f {
    let exact = workgroup_sum(squares_from(token, 0u, thread), thread);
    write_from(token, 0u, thread, factor_for(exact));
    return;
  }
#endif
  let factor = factor_for(squares);
  for (var octet = 0u; octet < OCTETS; octet++) { // unrolled
    write_y(token, columns_of(octet * STEP, thread), held[octet] * factor);
  }
  write_from(token, OCTETS * STEP, thread, factor);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  let number = flat_workgroup(group, groups);
  if number < params.gate_workgroups {
#if GATES
    write_gates(number * TOKENS, thread);
#endif
  } else if number - params.gate_workgroups < params.tokens {
#if NORM
    // The last tokens go first: the projection took them last, so they may still be in the cache.
    normalise(params.tokens - 1u - (number - params.gate_workgroups), thread);
#endif
  }
}
