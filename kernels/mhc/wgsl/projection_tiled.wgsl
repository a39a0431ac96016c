// The tuned projection. A workgroup takes a block of tokens over one span, a tile at a time:
//
// - The tile's weights are staged in workgroup memory, and each one read from there serves ROWS
//   tokens, whose sums stay in registers for the whole span.
// - LANES invocations share a token and read adjacent quads of it. A tile is SEGMENTS such reads.
// - The next tile's weights and values are in flight while this one is multiplied.
// - With more than COLUMNS outputs, other workgroups take the rest.
//
// The values come from a source, which defines `source_start`, `source_next_tile` and
// `source_take`.

const ROW_GROUPS = WORKGROUP_SIZE / LANES;
const TILE_QUADS = LANES * SEGMENTS;
// An odd pitch puts adjacent lanes in different banks.
const PITCH = COLUMNS + 1u;
const TILE_ITEMS = TILE_QUADS * COLUMNS;
const TILE_STEP = 4u * select(TILE_QUADS, LANES, SEGMENTS_ARE_STREAMS);

var<workgroup> shared_quads: array<vec4f, SHARED_QUADS>;

var<private> lane: u32;
var<private> row_group: u32;
var<private> first_token: u32;
var<private> first_column: u32;
var<private> span_end: u32;
var<private> sums: array<array<vec4f, SUM_QUADS>, ROWS>;
var<private> next_weights: array<vec4u, WEIGHT_LOADS>;

fn token_of(row: u32) -> u32 {
  return first_token + row * ROW_GROUPS + row_group;
}

// Where in the run a lane's quad of one segment lies.
fn run_index(tile_start: u32, segment: u32, quad_lane: u32) -> u32 {
  return tile_start + 4u * (select(segment * LANES, 0u, SEGMENTS_ARE_STREAMS) + quad_lane);
}

// Loads past the span's end read its last quad again, and meet weights of zero.
fn clamped(index: u32) -> u32 {
  return min(index, (span_end - 1u) & ~3u);
}

fn count_from(index: u32) -> u32 {
  return select(min(span_end - clamped(index), 4u), 4u, WHOLE_QUADS);
}

fn in_span(index: u32) -> vec4<bool> {
  return index + select(vec4u(0u, 1u, 2u, 3u), vec4u(), WHOLE_QUADS) < vec4u(span_end);
}

// One vector of a tile's weights. Each quad of inputs has COLUMNS of them, in the order of the
// weights in memory: four inputs of one output, or four outputs of one input.
struct WeightItem {
  shared_index: u32,
  // The input, as an index into the run, and the start of that run within K.
  index: u32,
  run_start: u32,
  column: u32,
}

fn weight_item(tile_start: u32, number: u32) -> WeightItem {
  let quad = select(number / COLUMNS, number % TILE_QUADS, WEIGHTS_ALONG_K);
  let slot = select(number % COLUMNS, number / TILE_QUADS, WEIGHTS_ALONG_K);
  let segment = quad / LANES;
  return WeightItem(
    quad * PITCH + slot,
    run_index(tile_start, segment, quad % LANES) + select(slot / COLUMN_QUADS, 0u, WEIGHTS_ALONG_K),
    select(0u, segment * params.run_length, SEGMENTS_ARE_STREAMS),
    first_column + select(slot % COLUMN_QUADS * 4u, slot, WEIGHTS_ALONG_K),
  );
}

fn fetch_weights(tile_start: u32, thread: u32) {
  for (var i = 0u; i < WEIGHT_LOADS; i++) { // unrolled
    let item = weight_item(tile_start, min(i * WORKGROUP_SIZE + thread, TILE_ITEMS - 1u));
    // Outputs past the last are computed from any weights, and never used.
    if WEIGHTS_ALONG_K {
      let at = weight_position(item.run_start + clamped(item.index), min(item.column, OUTPUTS - 1u));
      next_weights[i] = weight_load_packed(at, count_from(item.index));
    } else {
      let column = min(item.column, (OUTPUTS - 1u) & ~3u);
      let at = weight_position(min(item.index, span_end - 1u), column);
      next_weights[i] = weight_load_packed(at, min(OUTPUTS - column, 4u));
    }
  }
}

fn stage_weights(tile_start: u32, thread: u32) {
  for (var i = 0u; i < WEIGHT_LOADS; i++) { // unrolled
    let number = i * WORKGROUP_SIZE + thread;
    if (i + 1u) * WORKGROUP_SIZE <= TILE_ITEMS || number < TILE_ITEMS {
      let item = weight_item(tile_start, number);
      let live = in_span(item.index);
      let kept = select(vec4u(), next_weights[i], select(live.xxxx, live, WEIGHTS_ALONG_K));
      shared_quads[item.shared_index] = bitcast<vec4f>(kept);
    }
  }
}

fn add_products(left: vec4f, right: vec4f, sum: f32) -> f32 {
  return fma(left.w, right.w, fma(left.z, right.z, fma(left.y, right.y, fma(left.x, right.x, sum))));
}

fn multiply_add(row: u32, slot: u32, values: vec4f, weights: vec4f) {
  if WEIGHTS_ALONG_K {
    sums[row][slot / 4u][slot % 4u] = add_products(values, weights, sums[row][slot / 4u][slot % 4u]);
  } else {
    let quad = slot % COLUMN_QUADS;
    sums[row][quad] = fma(vec4f(values[slot / COLUMN_QUADS]), weights, sums[row][quad]);
  }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  let number = flat_workgroup(group, groups);
  let split = number / COLUMN_BLOCKS % params.splits;
  let block_token = number / COLUMN_BLOCKS / params.splits * (ROWS * ROW_GROUPS);
  if block_token >= params.tokens { return; }
  let span_start = split * params.span;
  let end = min(span_start + params.span, params.run_length);
  span_end = end;
  first_token = block_token;
  first_column = number % COLUMN_BLOCKS * COLUMNS;
  // Neighbours take different tokens and the same weights, which one read then broadcasts.
  lane = thread / SHARERS % LANES;
  row_group = thread / (SHARERS * LANES) * SHARERS + thread % SHARERS;

  fetch_weights(span_start, thread);
  source_start(span_start, thread);
  for (var tile_start = span_start; tile_start < end; tile_start += TILE_STEP) {
    workgroupBarrier();
    stage_weights(tile_start, thread);
    workgroupBarrier();
    fetch_weights(tile_start + TILE_STEP, thread);
    source_next_tile(tile_start);
    for (var segment = 0u; segment < SEGMENTS; segment++) { // unrolled
      let values = source_take(tile_start, segment);
      let staged = (segment * LANES + lane) * PITCH;
      for (var slot = 0u; slot < COLUMNS; slot++) { // unrolled
        let weights = shared_quads[staged + slot];
        for (var row = 0u; row < ROWS; row++) { // unrolled
          multiply_add(row, slot, values[row], weights);
        }
      }
      if NORM {
        let live = in_span(run_index(tile_start, segment, lane));
        for (var row = 0u; row < ROWS; row++) { // unrolled
          let kept = select(vec4f(), values[row], live);
          sums[row][SUM_QUADS - 1u].x = add_products(kept, kept, sums[row][SUM_QUADS - 1u].x);
        }
      }
    }
  }

  // Lanes are added up through workgroup memory in a fixed order, so no subgroups are needed.
  for (var row = 0u; row < ROWS; row++) { // unrolled
    workgroupBarrier();
    for (var quad = 0u; quad < SUM_QUADS; quad++) { // unrolled
      shared_quads[(row_group * SUM_QUADS + quad) * (LANES + 1u) + lane] = sums[row][quad];
    }
    workgroupBarrier();
    for (var item = thread; item < ROW_GROUPS * SUM_QUADS; item += WORKGROUP_SIZE) {
      store_total(item, first_token + row * ROW_GROUPS + item / SUM_QUADS, split);
    }
  }
}

fn store_total(item: u32, token: u32, split: u32) {
  var total = vec4f();
  for (var other = 0u; other < LANES; other++) { // unrolled
    total += shared_quads[item * (LANES + 1u) + other];
  }
  let is_norm = item % SUM_QUADS == COLUMN_QUADS;
  let quad = select(first_column / 4u + item % SUM_QUADS, RECORD_QUADS - 1u, is_norm);
  if token < params.tokens && select(4u * quad < OUTPUTS, first_column == 0u, is_norm) {
    partials[record_start(token, split) + quad] = total;
  }
}
