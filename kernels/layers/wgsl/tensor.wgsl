// How a kernel reads or writes the tensor OPERAND, whatever its dtype and alignment. A quad is four
// neighbouring values of a row. Outside the tensor, loads give zeros and stores do nothing.
//
// Rows of odd lengths start anywhere in memory. A kernel that counts its quads from `skew` columns
// before a row's start still meets each one whole, and the tensor is then SKEWED. Such a column wraps
// around, so it counts as outside.

#if WRITES && HALF && UNIT == 1
// Another invocation may write the other half of a word.
#define STORED atomic<u32>
#elif SKEWED && !WRITES && HALF
#define STORED vec2u
#elif SKEWED && !WRITES
#define STORED vec4f
#elif BLOCK_BYTES || HALF && UNIT == 1
#define STORED u32
#elif UNIT == 1
#define STORED f32
#elif UNIT == 8
#define STORED vec4u
#elif HALF
#define STORED vec2u
#else
#define STORED vec4f
#endif
@group(0) @binding(BINDING) var<storage, ACCESS> OPERAND: array<STORED>;

fn OPERAND_skew(row: u32) -> u32 {
#if SKEWED
  return (params.OPERAND_offset + row * params.OPERAND_row_stride) % 4u;
#else
  return 0u;
#endif
}

fn OPERAND_has(row: u32, column: u32) -> bool {
#if IN_BOUNDS
  return true;
#elif SKEWED
  return (row < params.OPERAND_rows) & (column + 3u < params.OPERAND_columns + 3u);
#else
  return (row < params.OPERAND_rows) & (column < params.OPERAND_columns);
#endif
}

// Whether a load gives what it finds. Choosing a zero instead makes the kernel wait for the load, so
// that is left out where values from outside are IGNORED.
fn OPERAND_keeps(row: u32, column: u32) -> bool {
#if IGNORED
  return true;
#else
  return OPERAND_has(row, column);
#endif
}

// Which values of a quad lie within the row.
fn OPERAND_mask(column: u32) -> vec4<bool> {
#if IN_BOUNDS
  return vec4(true);
#elif UNIT == 1
  return vec4(column) + vec4(0u, 1u, 2u, 3u) < vec4(params.OPERAND_columns);
#else
  return vec4(column < params.OPERAND_columns);
#endif
}

// A place outside the tensor becomes one inside it. A branch would make loads wait for each other.
fn OPERAND_place(plane: u32, row: u32, column: u32) -> u32 {
  let first = params.OPERAND_offset + plane * params.OPERAND_plane_stride;
#if BLOCK_BYTES
  let along = first + column / 32u * BLOCK_BYTES;
#else
  let along = first + column / UNIT;
#endif
  return select(first, row * params.OPERAND_row_stride + along, OPERAND_has(row, column));
}

#if WRITES
#if UNIT == 1
fn OPERAND_write_some(place: u32, quad: vec4f, count: u32) {
#if HALF
  let odd = place % 2u;
  let pairs = select(quad, quad.wxyz, odd == 1u);
  let words = vec2(narrow_pair(pairs.xy), narrow_pair(pairs.zw));
  for (var i = 0u; i < 3u; i++) { // unrolled
    let mask = select(0u, 0xffffu, 2u * i - odd < count) |
      select(0u, 0xffff0000u, 2u * i + 1u - odd < count);
    if mask == 0xffffffffu {
      atomicStore(&OPERAND[place / 2u + i], words[i % 2u]);
    } else if mask != 0u {
      atomicAnd(&OPERAND[place / 2u + i], ~mask);
      atomicOr(&OPERAND[place / 2u + i], words[i % 2u] & mask);
    }
  }
#else
  for (var i = 0u; i < 4u; i++) { // unrolled
    if i < count { OPERAND[place + i] = quad[i]; }
  }
#endif
}

fn write_OPERAND(PLANE row: u32, column: u32, value: f32) {
  if !OPERAND_has(row, column) { return; }
  OPERAND_write_some(OPERAND_place(plane, row, column), vec4(value), 1u);
}
#endif

fn store_OPERAND(PLANE row: u32, column: u32, quad: vec4f) {
  if !OPERAND_has(row, column) { return; }
  let place = OPERAND_place(plane, row, column);
#if SKEWED
  let mask = OPERAND_mask(column);
  if all(mask) {
    OPERAND_write_some(place / 4u * 4u, quad, 4u);
    return;
  }
  for (var i = 0u; i < 4u; i++) {
    if mask[i] { OPERAND_write_some(place + i, vec4(quad[i]), 1u); }
  }
#elif UNIT == 1
  OPERAND_write_some(place, quad, min(params.OPERAND_columns - column, 4u));
#elif HALF
  OPERAND[place] = vec2(narrow_pair(quad.xy), narrow_pair(quad.zw));
#else
  OPERAND[place] = quad;
#endif
}
#elif UNIT == 8
// Eight f16 values, as they are stored.
fn load_halves_OPERAND(PLANE row: u32, column: u32) -> vec4u {
  return select(vec4u(), OPERAND[OPERAND_place(plane, row, column)], OPERAND_keeps(row, column));
}
#else
#if BLOCK_BYTES
// The 16 bits at an even byte. A block is an f16 scale, then 32 integers that it multiplies.
fn OPERAND_half(byte: u32) -> u32 {
  return (OPERAND[byte / 4u] >> (byte % 4u * 8u)) & 0xffffu;
}

fn OPERAND_quad(plane: u32, row: u32, column: u32) -> vec4f {
  let block = OPERAND_place(plane, row, column);
  let start = block + 2u + column % (BLOCK_BYTES - 2u);
  let word = OPERAND_half(start) | (OPERAND_half(start + 2u) << 16u);
  let bytes = vec4(word) >> vec4(0u, 8u, 16u, 24u);
#if BLOCK_BYTES == 18
  let steps = vec4f((bytes >> vec4(column % 32u / 16u * 4u)) & vec4(15u)) - 8.0;
#else
  let steps = vec4f((bytes & vec4(255u)) ^ vec4(128u)) - 128.0;
#endif
  return select(vec4f(), unpack2x16float(OPERAND_half(block)).x * steps, OPERAND_has(row, column));
}

fn read_OPERAND(PLANE row: u32, column: u32) -> f32 {
  return OPERAND_quad(plane, row, column & ~3u)[column % 4u];
}
#elif SKEWED
fn OPERAND_quad(plane: u32, row: u32, column: u32) -> vec4f {
  let stored = OPERAND[OPERAND_place(plane, row, column) / 4u];
#if HALF
  let quad = vec4(widen_pair(stored.x), widen_pair(stored.y));
#else
  let quad = stored;
#endif
  return select(vec4f(), quad, OPERAND_mask(column));
}
#elif UNIT == 1
fn OPERAND_value(plane: u32, row: u32, column: u32) -> f32 {
  let place = OPERAND_place(plane, row, column);
#if HALF
  let value = widen_pair(OPERAND[place / 2u] >> (place % 2u * 16u)).x;
#else
  let value = OPERAND[place];
#endif
  return select(0.0, value, OPERAND_has(row, column));
}

fn OPERAND_quad(plane: u32, row: u32, column: u32) -> vec4f {
  return vec4(
    OPERAND_value(plane, row, column),
    OPERAND_value(plane, row, column + 1u),
    OPERAND_value(plane, row, column + 2u),
    OPERAND_value(plane, row, column + 3u),
  );
}

fn read_OPERAND(PLANE row: u32, column: u32) -> f32 {
  return OPERAND_value(plane, row, column);
}
#else
fn OPERAND_quad(plane: u32, row: u32, column: u32) -> vec4f {
  let stored = select(STORED(), OPERAND[OPERAND_place(plane, row, column)], OPERAND_keeps(row, column));
#if HALF
  return vec4(widen_pair(stored.x), widen_pair(stored.y));
#else
  return stored;
#endif
}
#endif

fn load_OPERAND(PLANE row: u32, column: u32) -> vec4f {
  return OPERAND_quad(plane, row, column);
}

#if NARROWS
fn load_halves_OPERAND(PLANE row: u32, column: u32) -> vec4u {
  let low = OPERAND_quad(plane, row, column);
  let high = OPERAND_quad(plane, row, column + 4u);
  return vec4(narrow_pair(low.xy), narrow_pair(low.zw), narrow_pair(high.xy), narrow_pair(high.zw));
}
#endif
#endif
