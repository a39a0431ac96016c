// The projection's values, read from x. A segment's registers are refilled as soon as they are
// taken, which keeps almost a whole tile of loads in flight.

var<private> in_flight: array<array<x_Packed, ROWS>, SEGMENTS>;

fn fetch_segment(tile_start: u32, segment: u32) {
  let index = run_index(tile_start, segment, lane);
  for (var row = 0u; row < ROWS; row++) { // unrolled
    let row_start = params.x_offset + min(token_of(row), params.tokens - 1u) * params.row_length;
    in_flight[segment][row] = x_load_packed(row_start + clamped(index), count_from(index));
  }
}

fn source_start(tile_start: u32, thread: u32) {
  for (var segment = 0u; segment < SEGMENTS; segment++) { // unrolled
    fetch_segment(tile_start, segment);
  }
}

fn source_next_tile(tile_start: u32) {}

fn source_take(tile_start: u32, segment: u32) -> array<vec4f, ROWS> {
  var values: array<vec4f, ROWS>;
  for (var row = 0u; row < ROWS; row++) { // unrolled
    values[row] = decode(in_flight[segment][row]);
  }
  fetch_segment(tile_start + TILE_STEP, segment);
  return values;
}
