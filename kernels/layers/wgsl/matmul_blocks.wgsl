// y = a·bᵀ for a few rows of a, where b is in blocks: an f16 scale, then 32 integers of BITS. It is
// matmul_vector.wgsl with as few instructions as possible, since those now take as long as reading b.
// A lane takes 16 bytes of integers from each of COLUMNS rows of b, TURNS times. A longer K is split.

alias Reduced = vec4f;

const PARTS = BITS / 4u;
const MIDDLE = 1u << (BITS - 1u);
const MASK = 2u * MIDDLE - 1u;

var<private> sums: array<array<vec4f, COLUMN_QUADS>, ROWS>;

// Converting integers is slow, so `steps_of` gives the bits another meaning. It takes the
// integer at bit `shift` of each byte. q4_0 counts from -8, and q8_0 is in two's complement.
#if SUBNORMALS
// They are read as f16 subnormals, which count from zero in units of 2^-24. `bias` moves them
// to their own zero.
const UNIT = 0x1p-24f;

fn steps_of(word: u32, shift: u32) -> vec4f {
  let bytes = word ^ select(0u, 0x80808080u, BITS == 8u);
  let even = unpack2x16float(bytes & ((MASK * 0x10001u) << shift));
  let odd = unpack2x16float((bytes >> 8u) & ((MASK * 0x10001u) << shift));
  return vec4(even.x, odd.x, even.y, odd.y);
}
#else
// Each is put under an exponent that makes its lowest bit worth one.
const UNIT = 1.0;

fn steps_of(word: u32, shift: u32) -> vec4f {
  let halves = vec2(word, word >> 16u);
  let shifts = vec4(0u, 8u, 0u, 8u) + shift;
  let power = (vec4(127u + 23u) - shifts) << vec4(23u);
  let zero = power | (vec4(MIDDLE) << shifts);
  // An instruction has room for one constant. The factor, always 1, puts this one in a register.
  let above = select(power, zero, BITS == 8u) * min(params.span, 1u);
  return bitcast<vec4f>((halves.xxyy & (vec4(MASK) << shifts)) ^ above) - bitcast<vec4f>(zero);
}
#endif

fn load_octet(row: u32, column: u32) -> mat2x4f {
#if HALF_A
  let cell = load_halves_a(row, column);
  return mat2x4(vec4(widen_pair(cell.x), widen_pair(cell.y)), vec4(widen_pair(cell.z), widen_pair(cell.w)));
#else
  return mat2x4(load_a(row, column), load_a(row, column + 4u));
#endif
}

fn add_dot(sum: f32, a: vec4f, b: vec4f) -> f32 {
  return fma(a.w, b.w, fma(a.z, b.z, fma(a.y, b.y, fma(a.x, b.x, sum))));
}

// Adds the products with one of the PARTS of 16 bytes in the blocks that start at column k.
fn add_part(row: u32, column: u32, k: u32, part: u32) {
  var left: array<array<array<vec4f, 4>, WORD_QUADS>, ROWS>;
  var bias: array<f32, ROWS>;
  for (var r = 0u; r < ROWS; r++) { // unrolled
    for (var quad = 0u; quad < WORD_QUADS; quad++) { // unrolled
      for (var i = 0u; i < 2u; i++) { // unrolled
        var octet = load_octet(row + r, k + (part + quad) * 16u + i * 8u);
#if SUBNORMALS
        bias[r] -= quad_sum(octet[0] + octet[1]) * (f32(MIDDLE) * UNIT);
        octet *= 1.0 / f32(1u << (4u * quad));
#endif
        left[r][quad][2u * i] = octet[0];
        left[r][quad][2u * i + 1u] = octet[1];
      }
    }
  }

  for (var c = 0u; c < COLUMNS; c++) { // unrolled
    let block = b_place(0u, column + c, k);
    // Every other block's integers start in the middle of a word. Either way, they lie within five.
    let is_shifted = block % 4u == 0u;
    // The minimum keeps the compiler from working out each word's address from the byte again.
    let first = min(block / 4u, arrayLength(&b));
    var words: array<u32, 5>;
    for (var word = 0u; word < 5u; word++) { // unrolled
      words[word] = b[first + 4u * part + word];
    }
    var dots = bias;
    for (var word = 0u; word < 4u; word++) { // unrolled
      let joined = select(words[word + 1u], (words[word] >> 16u) | (words[word + 1u] << 16u), is_shifted);
      for (var quad = 0u; quad < WORD_QUADS; quad++) { // unrolled
        let steps = steps_of(joined, 4u * quad);
        for (var r = 0u; r < ROWS; r++) { // unrolled
          dots[r] = add_dot(dots[r], left[r][quad][word], steps);
        }
      }
    }
    let scales = unpack2x16float(select(0u, b[first], b_has(column + c, k)));
    for (var r = 0u; r < ROWS; r++) { // unrolled
      sums[r][c / 4u][c % 4u] += select(scales.y, scales.x, is_shifted) * dots[r];
    }
  }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, invocation: Invocation) {
  let thread = thread_of(invocation);
  let row = group.x * ROWS;
  let column = (group.y * (WORKGROUP_SIZE / LANES) + thread / LANES) * COLUMNS;
  for (var turn = 0u; turn < TURNS; turn++) { // unrolled
    let block = (turn * LANES + thread % LANES) / PARTS;
    add_part(row, column, group.z * params.span + block * 32u, thread % PARTS);
  }
  for (var r = 0u; r < ROWS; r++) { // unrolled
    for (var quad = 0u; quad < COLUMN_QUADS; quad++) { // unrolled
      let total = team_sum(thread, sums[r][quad]) * (1.0 / UNIT);
      if thread % LANES == 0u { store_y(group.z, row + r, column + 4u * quad, total); }
    }
  }
}
