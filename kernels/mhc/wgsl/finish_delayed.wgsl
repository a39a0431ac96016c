// The second pass of the delayed steps: y = gain·u / √(mean(u²) + norm_eps), where u is the blend
// Σ pre[i]·x[i]. Unlike finish_pre.wgsl, it is given pre, so the blend needs no totals. With
// BLENDED, the projection has even left u in y, and the streams are not read again.
//
// A workgroup takes one token, and keeps QUADS quads of u an invocation in registers while it adds
// up their squares. It blends any others twice. The first workgroups of the grid write the next
// gates instead. Where a shader cannot bind so many buffers, GATES and NORM are two dispatches.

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

const STEP = 4u * WORKGROUP_SIZE;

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

// Columns past the row's end read its last quad, so that loads need no branch.
fn clamped(column: u32) -> u32 {
  return min(column, (WIDTH - 1u) & ~3u);
}

fn count_from(column: u32) -> u32 {
  return min(WIDTH - clamped(column), 4u);
}

fn blend(token: u32, column: u32) -> vec4f {
  var sum = vec4f();
  for (var i = 0u; i < STREAMS; i++) { // unrolled
    let row = token * STREAMS + i;
    let stream = x_load(params.x_offset + row * WIDTH + clamped(column), count_from(column));
    sum = fma(vec4f(pre[params.pre_offset + row]), decode(stream), sum);
  }
  return sum;
}

fn squares_of(u: vec4f, column: u32) -> f32 {
  let live = column + select(vec4u(0u, 1u, 2u, 3u), vec4u(), WIDTH % 4u == 0u) < vec4u(WIDTH);
  let kept = select(vec4f(), u, live);
  return dot(kept, kept);
}

fn squares_from(token: u32, first: u32) -> f32 {
  var sum = 0.0;
  for (var column = first; column < WIDTH; column += STEP) {
    sum += squares_of(blend(token, column), column);
  }
  return sum;
}

fn gain_at(column: u32) -> vec4f {
  return bitcast<vec4f>(gain_load(params.gain_offset + clamped(column), count_from(column)));
}

fn normalise(token: u32, thread: u32) {
  let start = params.y_offset + token * WIDTH;
  // The remainder changes nothing, but lets the compiler drop most tests of a column.
  let first = 4u * (thread % WORKGROUP_SIZE);
  var held: array<vec4f, QUADS>;
  var own = 0.0;
  for (var quad = 0u; quad < QUADS; quad++) { // unrolled
    let column = first + quad * STEP;
#if BLENDED
    if column < WIDTH { held[quad] = decode_blend(y_load(start + column, count_from(column))); }
#else
    held[quad] = blend(token, column);
#endif
  }
  for (var quad = 0u; quad < QUADS; quad++) { // unrolled
    own += squares_of(held[quad], first + quad * STEP);
    held[quad] *= gain_at(first + quad * STEP);
  }
  var rest = first + QUADS * STEP;
  var squares = workgroup_sum(own + squares_from(token, rest), thread);
#if BLENDED && HALF
  // In f16, a value from 65,504 on has overflowed, and small ones have lost digits. A blend that
  // may have either fault is made again. Comparing the bits catches NaN too.
  if bitcast<u32>(squares) >= bitcast<u32>(4e9f) || squares < f32(WIDTH) * 0x1p-16f {
    rest = first;
    squares = workgroup_sum(squares_from(token, rest), thread);
  }
#endif

  let factor = inverseSqrt(squares / f32(WIDTH) + params.norm_eps);
  for (var quad = 0u; quad < QUADS; quad++) { // unrolled
    let column = first + quad * STEP;
    if column < min(rest, WIDTH) {
      y_store(start + column, count_from(column), encode(held[quad] * factor));
    }
  }
  for (var column = rest; column < WIDTH; column += STEP) {
    let u = blend(token, column);
    y_store(start + column, count_from(column), encode(u * gain_at(column) * factor));
  }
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
