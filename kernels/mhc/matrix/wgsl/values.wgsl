// Needs projection.wgsl, tiles.wgsl, one kind of operands, and decode.
// Provides Octet, token_to_read, landed, take_octet, taken, Measure, scale_values and stage_values.

// A token's parts lie side by side.
const ROW_CELLS = VALUE_PARTS * SLICE_QUADS + PADDING;

alias Octet = array<x_Packed, 2>;

// What a token's lanes know of its span.
struct Measure {
  token: u32,
  // The biased exponent of a bound on its values.
  exponent: u32,
  squares: f32,
}

// This lane's values: as stored, and then one block's as operands.
var<private> taken: array<array<x_Packed, QUADS>, BLOCKS>;
var<private> parts: array<array<Cell, VALUE_PARTS>, QUADS>;

// Rows past the last token read that one again, and are never stored.
fn token_to_read(token: u32) -> u32 {
  return select(min(token, params.tokens - 1u), token, WHOLE_BLOCKS);
}

// The same octet, in new registers. Otherwise the compiler may move the first loads into the loop's
// registers at once, and wait for them there. `zero` must be one that it cannot know any sooner.
fn landed(packed: Octet, zero: u32) -> Octet {
  return Octet(packed[0] ^ x_Packed(zero), packed[1] ^ x_Packed(zero));
}

fn take_octet(block: u32, stream: u32, octet: u32, packed: Octet) {
  for (var half = 0u; half < 2u; half++) { // unrolled
    taken[block][2u * (stream * OCTETS + octet) + half] = packed[half];
  }
}

// The bound is the largest magnitude; or with NORM, which sums the squares anyway, their root.
fn measure(quads: array<vec4f, QUADS>, token: u32) -> Measure {
  var own = select(abs(quads[0]), quads[0] * quads[0], NORM);
  for (var quad = 0u; quad < QUADS; quad++) { // unrolled
    let value = quads[quad];
    if quad > 0u { own = select(max(own, abs(value)), fma(value, value, own), NORM); }
  }
  var all = select(largest(own), (own.x + own.y) + (own.z + own.w), NORM);
  for (var step = 0u; step < LANE_BITS; step++) { // unrolled
    let other = subgroupShuffleXor(all, 1u << step);
    all = select(max(all, other), all + other, NORM);
  }
  let exponent = bitcast<u32>(all) >> 23u;
  // Squares that overflow tell only that the values are f32s.
  let of_root = select((exponent + 128u) / 2u, 254u, exponent >= 255u);
  return Measure(token, usable_exponent(select(exponent, of_root, NORM)), all);
}

fn scale_values(packed: array<x_Packed, QUADS>, token: u32) -> Measure {
  var quads: array<vec4f, QUADS>;
  for (var quad = 0u; quad < QUADS; quad++) { // unrolled
    let live = in_span(quad_index(quad / 2u % OCTETS, quad % 2u));
    quads[quad] = select(vec4f(), decode(packed[quad]), live);
  }
  let measured = measure(quads, token);
  let factor = scale_for(measured.exponent);
  for (var quad = 0u; quad < QUADS; quad++) { // unrolled
    for (var part = 0u; part < VALUE_PARTS; part++) { // unrolled
      parts[quad][part] = part_of(quads[quad] * factor, part, VALUE_PARTS);
    }
  }
  return measured;
}

fn stage_values() {
  for (var quad = 0u; quad < QUADS; quad++) { // unrolled
    // Where a slice is whole rounds of lanes, saying so makes it a constant.
    let slice = (quad * LANES + select(lane, 0u, SLICE_QUADS % LANES == 0u)) / SLICE_QUADS;
    let cell = row * ROW_CELLS + quad * LANES + lane - slice * SLICE_QUADS;
    for (var part = 0u; part < VALUE_PARTS; part++) { // unrolled
      cells[slice][cell + part * SLICE_QUADS] = parts[quad][part];
    }
  }
}
