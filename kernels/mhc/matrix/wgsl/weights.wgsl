// Needs projection.wgsl, tiles.wgsl, one kind of operands, and weight_load_packed.
// Provides fetch_weights, find_column_peaks, hold_weights, Weights and column_exponents.

// One span's weights are scaled column by column, staged as they lie in memory, and then held as
// the subgroups' right operands. A line is one output if they run along K, and otherwise four.
// STAGERS invocations share a line, and its quads are its places.
const LINES = select(COLUMNS / 4u, COLUMNS, WEIGHTS_ALONG_K);
const SLICE_PLACES = select(4u, 1u, WEIGHTS_ALONG_K) * SLICE_QUADS;
const LINE_CELLS = SLICE_QUADS + PADDING;

alias Weights = array<array<array<Right, COLUMN_TILES>, STEPS>, WEIGHT_PARTS>;

// The biased exponent of each column's largest weight: as it is found, and then in pairs.
var<workgroup> column_peaks: array<atomic<u32>, COLUMNS>;
var<workgroup> column_exponents: array<vec2u, COLUMNS / 2u>;

var<private> fetched: array<vec4f, WEIGHT_LOADS>;

// Invocations left over repeat the others' loads, and stage nothing.
fn own_line() -> u32 {
  return select(thread, thread / STAGERS, WEIGHTS_ALONG_K) % LINES;
}

fn first_place() -> u32 {
  return select(thread / LINES, thread, WEIGHTS_ALONG_K) % STAGERS;
}

// The stream of a place's first input, and its offset in the span. A place holds the weights of the
// values that are staged in the same position.
fn input_of(place: u32) -> vec2u {
  let position = select(place / 4u, place, WEIGHTS_ALONG_K);
  let quad = position / LANES;
  let offset = quad_offset(quad / 2u % OCTETS, quad % 2u, position % LANES);
  return vec2u(quad / 2u / OCTETS, offset + select(place % 4u, 0u, WEIGHTS_ALONG_K));
}

fn fetch_weights() {
  // Outputs past the last are computed from any weights, and never used.
  let last_column = (OUTPUTS - 1u) / LINE_COLUMNS * LINE_COLUMNS;
  let column = min(first_column + own_line() * LINE_COLUMNS, last_column);
  let first_index = span_start + input_of(first_place()).y;
  let origin = aligned(weight_position(select(0u, first_index, WHOLE_TILES), column));
  for (var load = 0u; load < WEIGHT_LOADS; load++) { // unrolled
    // STAGERS is small enough that the offsets of a place's two terms add up.
    let input = input_of(load * STAGERS);
    let index = first_index + input.y;
    let in_run = select(min(index, span_end - 1u), clamped(index), WEIGHTS_ALONG_K);
    let k = input.x * aligned(params.run_length) + select(in_run, input.y, WHOLE_TILES);
    let count = select(min(OUTPUTS - column, 4u), count_from(index), WEIGHTS_ALONG_K);
    let loaded = weight_load_packed(origin + k * select(OUTPUTS, 1u, WEIGHTS_ALONG_K), count);
    let live = select(in_span(index).xxxx, in_span(index), WEIGHTS_ALONG_K);
    fetched[load] = select(vec4f(), bitcast<vec4f>(loaded), live);
  }
}

fn column_exponent(column: u32) -> u32 {
  return usable_exponent(atomicLoad(&column_peaks[column]));
}

fn find_column_peaks() {
  var peaks = abs(fetched[0]);
  for (var load = 0u; load < WEIGHT_LOADS; load++) { // unrolled
    if load > 0u { peaks = max(peaks, abs(fetched[load])); }
  }
  for (var i = 0u; i < LINE_COLUMNS; i++) { // unrolled
    let peak = select(peaks[i], largest(peaks), WEIGHTS_ALONG_K);
    atomicMax(&column_peaks[own_line() * LINE_COLUMNS + i], bitcast<u32>(peak) >> 23u);
  }
}

// The factors that bring this invocation's quads into the operands' range.
fn weight_scales() -> vec4f {
  workgroupBarrier();
  if thread < COLUMNS / 2u {
    let first = 2u * thread;
    column_exponents[thread] = vec2u(column_exponent(first), column_exponent(first + 1u));
  }
  var scales: vec4f;
  for (var i = 0u; i < LINE_COLUMNS; i++) { // unrolled
    scales[i] = scale_for(column_exponent(own_line() * LINE_COLUMNS + i));
  }
  return select(scales, scales.xxxx, WEIGHTS_ALONG_K);
}

fn hold_weights(slice: u32, has_slice: bool) -> Weights {
  let scales = weight_scales();
  for (var load = 0u; load < WEIGHT_LOADS; load++) { // unrolled
    fetched[load] *= scales;
  }
  var weights: Weights;
  for (var part = 0u; part < WEIGHT_PARTS; part++) { // unrolled
    if thread < LINES * STAGERS {
      for (var load = 0u; load < WEIGHT_LOADS; load++) { // unrolled
        let along = load * STAGERS % SLICE_PLACES + first_place();
        let line = own_line();
        let cell = select(along * LINES + line, line * LINE_CELLS + along, WEIGHTS_ALONG_K);
        cells[load * STAGERS / SLICE_PLACES][cell] = part_of(fetched[load], part, WEIGHT_PARTS);
      }
    }
    workgroupBarrier();
    if has_slice {
      for (var step = 0u; step < STEPS; step++) { // unrolled
        for (var tile = 0u; tile < COLUMN_TILES; tile++) { // unrolled
          if WEIGHTS_ALONG_K {
            const OFFSET = tile * TILE_N * LINE_CELLS + step * TILE_K / 4u;
            weights[part][step][tile] = load_columns(slice, OFFSET, LINE_CELLS);
          } else {
            const OFFSET = step * TILE_K * LINES + tile * TILE_N / 4u;
            weights[part][step][tile] = load_rows(slice, OFFSET, LINES);
          }
        }
      }
    }
    workgroupBarrier();
  }
  return weights;
}
