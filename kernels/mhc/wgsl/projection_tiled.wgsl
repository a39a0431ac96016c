// The projection in f32 multiply-adds. Where projection_basic.wgsl loads two numbers for each
// product, this kernel reuses them. A workgroup takes a block of tokens over one span:
//
// - It stages a tile of weights in workgroup memory, once for all of its tokens.
// - Each invocation keeps the sums of ROWS tokens in registers for the whole span, so that one
//   weight from workgroup memory serves ROWS multiply-adds.
// - LANES invocations share a token and read adjacent quads of it: a segment. A tile is SEGMENTS
//   of those.
// - The next tile's values and weights are in flight during this one's arithmetic. NVIDIA's
//   compiler waits for all of a loop's loads at once, so they all go out at the start.
// - With more than COLUMNS outputs, other workgroups take the rest.
//
// With FUSED, the post step makes the values on the way. A segment is then a stream, and each tile
// of new streams is written out and projected without being read back. With BLENDS, their blend
// is written to y too.

#if SHUFFLES
enable subgroups;
#endif

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> partials: array<vec4f>;
@group(0) @binding(2) var<storage, read> x: array<x_Unit>;
@group(0) @binding(3) var<storage, read> weight: array<weight_Unit>;
#if FUSED
@group(0) @binding(4) var<storage, read> f: array<f_Unit>;
@group(0) @binding(5) var<storage, read> post: array<post_Unit>;
@group(0) @binding(6) var<storage, read> comb: array<comb_Unit>;
@group(0) @binding(7) var<storage, read_write> streams: array<streams_Unit>;
#endif
#if BLENDS
@group(0) @binding(8) var<storage, read> pre: array<pre_Unit>;
@group(0) @binding(9) var<storage, read_write> y: array<y_Unit>;
#endif

const ROW_GROUPS = WORKGROUP_SIZE / LANES;
const TILE_QUADS = LANES * SEGMENTS;
const TILE_STEP = 4u * select(TILE_QUADS, LANES, FUSED);
// STAGERS invocations fetch the weights of one quad, so each has a single address to work out.
const STAGERS = WORKGROUP_SIZE / TILE_QUADS;

// Each quad of inputs has COLUMNS vectors of weights, in the order that they have in memory: four
// inputs of one output, or four outputs of one input. An odd row puts adjacent lanes in different
// banks. There are two dimensions because the compiler clamps every index that is not a constant:
// this way, once a row and not once a vector. At the end, the lanes' sums may pass through it.
const TILE_WIDTH = COLUMNS + 1u;
var<workgroup> tile: array<array<vec4f, TILE_WIDTH>, TILE_ROWS>;

var<private> lane: u32;
var<private> row_group: u32;
var<private> first_token: u32;
var<private> first_column: u32;
var<private> next_weights: array<vec4u, WEIGHT_LOADS>;
// The next tile's values and this one's, as stored.
var<private> next_x: array<array<Quad, SEGMENTS>, ROWS>;
var<private> taken: array<array<Quad, SEGMENTS>, ROWS>;
var<private> sums: array<array<vec4f, SUM_QUADS>, ROWS>;

fn token_of(row: u32) -> u32 {
  return first_token + row * ROW_GROUPS + row_group;
}

// Where in the run one lane's quad of a segment lies.
fn quad_index(tile_start: u32, segment: u32, quad_lane: u32) -> u32 {
  return tile_start + 4u * (select(LANES * segment, 0u, FUSED) + quad_lane);
}

// ---- The weights

fn is_stager(thread: u32) -> bool {
  return WORKGROUP_SIZE % TILE_QUADS == 0u || thread < STAGERS * TILE_QUADS;
}

fn staged_quad(thread: u32) -> u32 {
  return select(thread / STAGERS, thread % TILE_QUADS, WEIGHTS_ALONG_K);
}

fn staged_slot(thread: u32, load: u32) -> u32 {
  return select(thread % STAGERS, thread / TILE_QUADS % STAGERS, WEIGHTS_ALONG_K) + load * STAGERS;
}

// The first input of a slot, as an index into the run.
fn staged_index(tile_start: u32, quad: u32, slot: u32) -> u32 {
  return quad_index(tile_start, quad / LANES, quad % LANES) +
    select(slot / COLUMN_QUADS, 0u, WEIGHTS_ALONG_K);
}

fn fetch_weights(tile_start: u32, thread: u32) {
  const EXACT_COLUMNS = COLUMNS * COLUMN_BLOCKS == OUTPUTS;
  if !is_stager(thread) { return; }
  let quad = staged_quad(thread);
  let run = select(0u, quad / LANES * aligned(params.run_length), FUSED);
  for (var load = 0u; load < WEIGHT_LOADS; load++) { // unrolled
    let slot = min(staged_slot(thread, load), select(COLUMNS - 1u, ~0u, COLUMNS % STAGERS == 0u));
    let index = staged_index(tile_start, quad, slot);
    // Outputs past the last are computed from any weights, and never used.
    if WEIGHTS_ALONG_K {
      let wanted = first_column + slot;
      let column = select(min(wanted, OUTPUTS - 1u), wanted, EXACT_COLUMNS);
      let at = weight_position(run + clamped(index), column);
      next_weights[load] = weight_load(at, count_from(index));
    } else if WHOLE_TILES & (COLUMNS == OUTPUTS) {
      // A quad's vectors are adjacent in memory too.
      let at = weight_position(staged_index(tile_start, quad, 0u), 4u * slot);
      next_weights[load] = weight_load(at, 4u);
    } else {
      let column = min(first_column + slot % COLUMN_QUADS * 4u, (OUTPUTS - 1u) & ~3u);
      let at = weight_position(min(index, span_end - 1u), column);
      next_weights[load] = weight_load(at, min(OUTPUTS - column, 4u));
    }
  }
}

fn stage_weights(tile_start: u32, thread: u32) {
  if !is_stager(thread) { return; }
  let quad = staged_quad(thread);
  for (var load = 0u; load < WEIGHT_LOADS; load++) { // unrolled
    let slot = staged_slot(thread, load);
    let live = in_span(staged_index(tile_start, quad, slot));
    let kept = select(vec4u(), next_weights[load], select(live.xxxx, live, WEIGHTS_ALONG_K));
    if COLUMNS % STAGERS == 0u || slot < COLUMNS { tile[quad][slot] = bitcast<vec4f>(kept); }
  }
}

// The weights of four outputs, each as a vector over the four inputs of a quad.
fn weights_of(tile_quad: u32, quad: u32) -> mat4x4f {
  var vectors: mat4x4f;
  for (var i = 0u; i < 4u; i++) { // unrolled
    vectors[i] = tile[tile_quad][select(i * COLUMN_QUADS + quad, 4u * quad + i, WEIGHTS_ALONG_K)];
  }
  if WEIGHTS_ALONG_K { return vectors; }
  return transpose(vectors);
}

// ---- The values

#if FUSED
var<workgroup> gates: array<array<Gates, ROWS>, ROW_GROUPS>;
var<private> next_f: array<Quad, ROWS>;

fn gate_row(token: u32, row: u32) -> vec4f {
#if BLENDS
  if row > STREAMS { return bitcast<vec4f>(pre_load(params.pre_offset + token * STREAMS, STREAMS)); }
#endif
  if row == STREAMS {
    return bitcast<vec4f>(post_load(params.post_offset + token * STREAMS, STREAMS));
  }
  return bitcast<vec4f>(comb_load(params.comb_offset + (token * STREAMS + row) * STREAMS, STREAMS));
}

fn stage_gates(thread: u32) {
  for (var item = thread; item < ROWS * ROW_GROUPS * GATE_ROWS; item += WORKGROUP_SIZE) {
    let in_block = item / GATE_ROWS;
    let token = min(first_token + in_block, params.tokens - 1u);
    let i = item % GATE_ROWS;
    gates[in_block % ROW_GROUPS][in_block / ROW_GROUPS][i] = gate_row(token, i);
  }
  if LATE_BARRIERS { workgroupBarrier(); }
}

fn take_values(tile_start: u32) {
  let index = quad_index(tile_start, 0u, lane);
  for (var row = 0u; row < ROWS; row++) { // unrolled
    let token = token_of(row);
    let made = new_streams(next_x[row], next_f[row], gates[row_group][row]);
    for (var j = 0u; j < STREAMS; j++) { // unrolled
      taken[row][j] = made[j].stored;
    }
    if (WHOLE_BLOCKS || token < params.tokens) && in_span(index).x {
      for (var j = 0u; j < STREAMS; j++) { // unrolled
        let at = stream_start(params.streams_offset, token, j) + index;
        streams_store(at, count_from(index), taken[row][j]);
      }
#if BLENDS
      let blended = blend(made, gates[row_group][row]);
      y_store(run_start(params.y_offset, token) + index, count_from(index), blended);
#endif
    }
  }
}
#else
fn take_values(tile_start: u32) {
  taken = next_x;
  // Otherwise the compiler copies the values back, in case nothing is fetched.
  next_x = array<array<Quad, SEGMENTS>, ROWS>();
}
#endif

fn fetch_values(tile_start: u32) {
  for (var row = 0u; row < ROWS; row++) { // unrolled
    let token = token_to_read(token_of(row));
#if FUSED
    let column = quad_index(tile_start, 0u, lane);
    next_f[row] = f_load(run_start(params.f_offset, token) + clamped(column), count_from(column));
#endif
    for (var segment = 0u; segment < SEGMENTS; segment++) { // unrolled
      let index = quad_index(tile_start, segment, lane);
      let start = stream_start(params.x_offset, token, select(0u, segment, FUSED));
      next_x[row][segment] = x_load(start + clamped(index), count_from(index));
    }
  }
}

// ---- The products

fn add_products(left: vec4f, right: vec4f, sum: f32) -> f32 {
  let half_done = fma(left.y, right.y, fma(left.x, right.x, sum));
  return fma(left.w, right.w, fma(left.z, right.z, half_done));
}

fn multiply_segment(tile_start: u32, segment: u32) {
  let live = in_span(quad_index(tile_start, segment, lane));
  var values: array<vec4f, ROWS>;
  for (var row = 0u; row < ROWS; row++) { // unrolled
    values[row] = select(vec4f(), decode(taken[row][segment]), live);
  }
  for (var quad = 0u; quad < COLUMN_QUADS; quad++) { // unrolled
    let weights = weights_of(segment * LANES + lane, quad);
    for (var i = 0u; i < 4u; i++) { // unrolled
      for (var row = 0u; row < ROWS; row++) { // unrolled
        sums[row][quad][i] = add_products(values[row], weights[i], sums[row][quad][i]);
      }
    }
  }
  if NORM {
    for (var row = 0u; row < ROWS; row++) { // unrolled
      const LAST = SUM_QUADS - 1u;
      sums[row][LAST].x = add_products(values[row], values[row], sums[row][LAST].x);
    }
  }
}

// ---- Adding up each token's lanes

// Writes the `quad`th sums of the COLUMNS outputs from `first_column` on. The quad after the last
// is the sum of squares, which only the first block of columns writes.
fn store_sums(token: u32, split: u32, quad: u32, total: vec4f) {
  let is_norm = quad == COLUMN_QUADS;
  let place = select(first_column / 4u + quad, RECORD_QUADS - 1u, is_norm);
  if token < params.tokens && select(4u * place < OUTPUTS, first_column == 0u, is_norm) {
    let record = params.partials_offset / 4u + (token * params.splits + split) * RECORD_QUADS;
    partials[record + place] = total;
  }
}

fn sum_of_cells(first: u32) -> vec4f {
  var total = vec4f();
  for (var cell = first; cell < first + LANES; cell++) {
    total += tile[cell / TILE_WIDTH][cell % TILE_WIDTH];
  }
  return total;
}

#if SHUFFLES
var<workgroup> irregular: atomic<u32>;
// A copy of that, since not every compiler can load an atomic uniformly.
var<workgroup> can_shuffle: u32;

// Notes any subgroup that is too narrow, not full, or not a run of local indices in order. WGSL
// allows all three.
fn check_subgroup(thread: u32, subgroup_lane: u32, subgroup_size: u32) {
  let first = thread - subgroup_lane;
  let in_order = first == subgroupBroadcastFirst(first);
  let is_full = subgroupAdd(1u) == subgroup_size;
  if !(in_order && is_full && subgroup_size >= LANES * SHARERS) { atomicStore(&irregular, 1u); }
}

// In each of the first HALVINGS steps, a lane keeps half of its rows and gives the other half away,
// which halves the shuffles that follow.
fn sum_lanes_by_shuffles(split: u32) {
  var first_row = 0u;
  for (var step = 0u; step < LANE_BITS; step++) { // unrolled
    let keeps_upper = step < HALVINGS && (lane & (1u << step)) != 0u;
    const KEPT = ROWS >> min(step + 1u, HALVINGS);
    first_row += select(0u, KEPT, keeps_upper);
    for (var row = 0u; row < ROWS; row++) { // unrolled
      if row < KEPT {
        for (var quad = 0u; quad < SUM_QUADS; quad++) { // unrolled
          let lower = sums[row][quad];
          let upper = sums[select(row, (row + KEPT) % ROWS, step < HALVINGS)][quad];
          let given = select(upper, lower, keeps_upper);
          sums[row][quad] = select(lower, upper, keeps_upper) +
            subgroupShuffleXor(given, SHARERS << step);
        }
      }
    }
  }
  if lane >= (1u << HALVINGS) { return; }
  for (var row = 0u; row < ROWS; row++) { // unrolled
    if row < (ROWS >> HALVINGS) {
      for (var quad = 0u; quad < SUM_QUADS; quad++) { // unrolled
        store_sums(token_of(first_row + row), split, quad, sums[row][quad]);
      }
    }
  }
}

// The same through workgroup memory, one vector at a time. Quicker forms cost the main loop
// registers, and so slow every device.
fn sum_lanes_in_memory(split: u32) {
  let own = row_group * (LANES + 1u) + lane;
  for (var number = 0u; number < ROWS * SUM_QUADS; number++) {
    workgroupBarrier();
    var chosen = vec4f();
    for (var row = 0u; row < ROWS; row++) { // unrolled
      for (var quad = 0u; quad < SUM_QUADS; quad++) { // unrolled
        chosen = select(chosen, sums[row][quad], number == row * SUM_QUADS + quad);
      }
    }
    tile[own / TILE_WIDTH][own % TILE_WIDTH] = chosen;
    workgroupBarrier();
    if lane == 0u {
      store_sums(token_of(number / SUM_QUADS), split, number % SUM_QUADS, sum_of_cells(own));
    }
  }
}

fn sum_lanes(split: u32, thread: u32) {
  if thread == 0u { can_shuffle = 1u - atomicLoad(&irregular); }
  if workgroupUniformLoad(&can_shuffle) == 1u {
    sum_lanes_by_shuffles(split);
  } else {
    sum_lanes_in_memory(split);
  }
}
#else
// Subgroups are missing or too narrow, so the sums pass through workgroup memory, a row at a time.
fn sum_lanes(split: u32, thread: u32) {
  for (var row = 0u; row < ROWS; row++) { // unrolled
    workgroupBarrier();
    for (var quad = 0u; quad < SUM_QUADS; quad++) { // unrolled
      let cell = (row_group * SUM_QUADS + quad) * (LANES + 1u) + lane;
      tile[cell / TILE_WIDTH][cell % TILE_WIDTH] = sums[row][quad];
    }
    workgroupBarrier();
    for (var item = thread; item < ROW_GROUPS * SUM_QUADS; item += WORKGROUP_SIZE) {
      let token = first_token + row * ROW_GROUPS + item / SUM_QUADS;
      store_sums(token, split, item % SUM_QUADS, sum_of_cells(item * (LANES + 1u)));
    }
  }
}
#endif

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) thread: u32,
#if SHUFFLES
  @builtin(subgroup_invocation_id) subgroup_lane: u32,
  @builtin(subgroup_size) subgroup_size: u32,
#endif
) {
  let number = flat_workgroup(group, groups);
  let split = number / COLUMN_BLOCKS % params.splits;
  let block_token = number / COLUMN_BLOCKS / params.splits * (ROWS * ROW_GROUPS);
  if block_token >= params.tokens { return; }
  let span_start = (split * params.span) & ~3u;
  let end = min(span_start + params.span, params.run_length);
  span_end = end;
  first_token = block_token;
  first_column = number % COLUMN_BLOCKS * COLUMNS;
  // Neighbours take different tokens and the same weights, which one read then broadcasts.
  lane = thread / SHARERS % LANES;
  row_group = thread / (SHARERS * LANES) * SHARERS + thread % SHARERS;

  fetch_weights(span_start, thread);
  fetch_values(span_start);
#if FUSED
  stage_gates(thread);
#endif
#if SHUFFLES
  check_subgroup(thread, subgroup_lane, subgroup_size);
#endif
  for (var tile_start = span_start; tile_start < end; tile_start += TILE_STEP) {
    if !LATE_BARRIERS { workgroupBarrier(); }
    stage_weights(tile_start, thread);
    if !LATE_BARRIERS { workgroupBarrier(); }
    take_values(tile_start);
    // The branch also keeps the compiler from sinking these loads below the arithmetic.
    if tile_start + TILE_STEP < end {
      fetch_values(tile_start + TILE_STEP);
      fetch_weights(tile_start + TILE_STEP, thread);
    }
    if LATE_BARRIERS { workgroupBarrier(); }
    for (var segment = 0u; segment < SEGMENTS; segment++) { // unrolled
      multiply_segment(tile_start, segment);
    }
    if LATE_BARRIERS { workgroupBarrier(); }
  }
  sum_lanes(split, thread);
}
