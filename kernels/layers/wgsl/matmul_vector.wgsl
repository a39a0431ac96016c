// y = a·b for a few rows of a, where the time goes into reading b. Unlike matmul_basic.wgsl, it reads
// b once, and neighbouring invocations read neighbouring bytes of it. A team of LANES invocations
// walks along K for COLUMNS columns of y and ROWS rows, and adds up at the end.

alias Reduced = vec4f;

var<private> sums: array<array<vec4f, COLUMN_QUADS>, ROWS>;

fn add_dot(sum: f32, a: vec4f, b: vec4f) -> f32 {
  return fma(a.w, b.w, fma(a.z, b.z, fma(a.y, b.y, fma(a.x, b.x, sum))));
}

#if TRANSPOSED
// A lane takes LOADS quads of each row.
fn add_step(row: u32, column: u32, start: u32, lane: u32) {
  for (var i = 0u; i < LOADS; i++) { // unrolled
    let k = start + (i * LANES + lane) * 4u;
    var left: array<vec4f, ROWS>;
    for (var r = 0u; r < ROWS; r++) { // unrolled
      left[r] = load_a(row + r, k);
    }
    for (var c = 0u; c < COLUMNS; c++) { // unrolled
      let right = load_b(column + c, k);
      for (var r = 0u; r < ROWS; r++) { // unrolled
        sums[r][c / 4u][c % 4u] = add_dot(sums[r][c / 4u][c % 4u], left[r], right);
      }
    }
  }
}
#else
// A lane takes LOADS quads of a's rows, and the four rows of b that each one meets.
fn add_step(row: u32, column: u32, start: u32, lane: u32) {
  for (var i = 0u; i < LOADS; i++) { // unrolled
    let k = start + (i * LANES + lane) * 4u;
    for (var quad = 0u; quad < COLUMN_QUADS; quad++) { // unrolled
      var right: mat4x4f;
      for (var j = 0u; j < 4u; j++) { // unrolled
        right[j] = load_b(k + j, column + 4u * quad);
      }
      for (var r = 0u; r < ROWS; r++) { // unrolled
        let left = load_a(row + r, k);
        for (var j = 0u; j < 4u; j++) { // unrolled
          sums[r][quad] += left[j] * right[j];
        }
      }
    }
  }
}
#endif

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, invocation: Invocation) {
  let thread = thread_of(invocation);
  let row = group.x * ROWS;
  let column = (group.y * (WORKGROUP_SIZE / LANES) + thread / LANES) * COLUMNS;
  let end = min((group.z + 1u) * params.span, params.a_columns);
  for (var start = group.z * params.span; start < end; start += STEP) {
    add_step(row, column, start, thread % LANES);
  }
  for (var r = 0u; r < ROWS; r++) { // unrolled
    for (var quad = 0u; quad < COLUMN_QUADS; quad++) { // unrolled
      let total = team_sum(thread, sums[r][quad]);
      if thread % LANES == 0u { store_y(group.z, row + r, column + 4u * quad, total); }
    }
  }
}
