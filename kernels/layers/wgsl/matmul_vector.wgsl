// y = a·bᵀ for a few rows of a, where the time goes into reading b. Unlike matmul_basic.wgsl, it reads
// b once, and neighbouring invocations read neighbouring bytes of it. A team of LANES invocations
// walks along COLUMNS rows of b, multiplies them by ROWS rows of a, and adds up at the end.

alias Reduced = vec4f;

var<private> sums: array<array<vec4f, COLUMNS / 4u>, ROWS>;

fn add_dot(sum: f32, a: vec4f, b: vec4f) -> f32 {
  return fma(a.w, b.w, fma(a.z, b.z, fma(a.y, b.y, fma(a.x, b.x, sum))));
}

#if BLOCK_BITS
// b is in blocks: an f16 scale, then 32 integers of BLOCK_BITS. A lane takes LOADS words of a block.
const BLOCK_LANES = BLOCK_BITS / LOADS;

// The integers of a word's four bytes, at bit `shift` of each. `halves` has two bytes in each part.
// Converting is slow, so each is put under an exponent that makes its lowest bit worth one.
fn steps_of(halves: vec2u, shift: u32) -> vec4f {
  const MIDDLE = 1u << (BLOCK_BITS - 1u);
  let shifts = vec4(0u, 8u, 0u, 8u) + shift;
  let power = (vec4(127u + 23u) - shifts) << vec4(23u);
  let zero = power | (vec4(MIDDLE) << shifts);
  let field = halves.xxyy & (vec4(2u * MIDDLE - 1u) << shifts);
  // q4_0 counts from -8, and q8_0 is in two's complement.
  return bitcast<vec4f>(field ^ select(power, zero, BLOCK_BITS == 8u)) - bitcast<vec4f>(zero);
}

fn add_step(row: u32, column: u32, start: u32, lane: u32) {
  let k = start + lane / BLOCK_LANES * 32u;
  let first_word = lane % BLOCK_LANES * LOADS;
  var left: array<array<array<vec4f, QUADS_PER_WORD>, LOADS>, ROWS>;
  for (var r = 0u; r < ROWS; r++) { // unrolled
    for (var word = 0u; word < LOADS; word++) { // unrolled
      for (var quad = 0u; quad < QUADS_PER_WORD; quad++) { // unrolled
        left[r][word][quad] = load_a(row + r, k + (first_word + word) * 4u + quad * 16u);
      }
    }
  }
  for (var c = 0u; c < COLUMNS; c++) { // unrolled
    let block = b_place(0u, column + c, k);
    let scale = unpack2x16float(b_half(block)).x;
    // Every other block's integers start in the middle of a word, and then span one more.
    let byte = block + 2u + first_word * 4u;
    let is_shifted = byte % 4u != 0u;
    var words: array<u32, LOADS + 1u>;
    for (var word = 0u; word < LOADS; word++) { // unrolled
      words[word] = b[byte / 4u + word];
    }
    words[LOADS] = b[(byte + 4u * LOADS - 2u) / 4u];

    var parts = array<f32, ROWS>();
    for (var word = 0u; word < LOADS; word++) { // unrolled
      let high = words[word] >> 16u;
      let halves = select(vec2(words[word], high), vec2(high, words[word + 1u]), is_shifted);
      for (var quad = 0u; quad < QUADS_PER_WORD; quad++) { // unrolled
        let steps = steps_of(halves, 4u * quad);
        for (var r = 0u; r < ROWS; r++) { // unrolled
          parts[r] = add_dot(parts[r], left[r][word][quad], steps);
        }
      }
    }
    for (var r = 0u; r < ROWS; r++) { // unrolled
      sums[r][c / 4u][c % 4u] += scale * parts[r];
    }
  }
}
#else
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
