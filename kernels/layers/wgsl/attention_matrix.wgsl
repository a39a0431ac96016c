// Attention in f16. Unlike attention_vector.wgsl, it does both products with subgroup matrices (tensor
// cores). A workgroup stages KEYS keys and values at a time. Each subgroup keeps ROWS queries and
// their sums in matrices, and passes the scores through workgroup memory to turn them into weights.
//
// A matrix's rows can be rescaled only through memory too. So a query's reference score is raised
// only when a weight would pass 2^MOST_POWER, which is rare after the first step.

enable f16;
enable subgroups;
enable chromium_experimental_subgroup_matrix;
// Each subgroup has its own part of `passed` and `weights`, which WGSL's analysis cannot see.
diagnostic(off, chromium.subgroup_matrix_uniformity);

alias Left = subgroup_matrix_left<f16, TILE, TILE>;
alias Right = subgroup_matrix_right<f16, TILE, TILE>;
alias Sum = subgroup_matrix_result<f32, TILE, TILE>;

// A masked score is so far below the first reference that its weight is zero.
const NO_SCORE = -1e38;
const MASKED = -3e38;
const MOST_POWER = 12.0;

const ROWS = ROW_TILES * TILE;
const KEYS = KEY_TILES * TILE;

// A cell is 16 bytes. Each row has one more as padding, which spreads the rows over the banks.
const ROW_CELLS = DEPTH_TILES * TILE / 8u;
const KEY_LINE = ROW_CELLS + 1u;
const LINE = KEYS / 4u + 1u;
const WEIGHT_LINE = KEYS / 8u + 1u;
var<workgroup> keys: array<vec4u, KEYS * KEY_LINE>;
var<workgroup> values: array<vec4u, KEYS * KEY_LINE>;
var<workgroup> passed: array<array<vec4u, ROWS * LINE>, WORKGROUP_SIZE / SUBGROUP_SIZE>;
var<workgroup> weights: array<array<vec4u, ROWS * WEIGHT_LINE>, WORKGROUP_SIZE / SUBGROUP_SIZE>;
// The end of the latest step in which a reference was raised.
var<workgroup> raised_at: atomic<u32>;

var<private> fetched_keys: array<vec4u, FETCHES>;
var<private> fetched_values: array<vec4u, FETCHES>;

fn keys_seen(row: u32) -> u32 {
  return u32(clamp(i32(row / params.sharing + params.ahead), 0, i32(params.k_rows)));
}

// The key and the cell of its row that an invocation moves.
fn locate(fetch: u32, thread: u32) -> vec2u {
  // Where it can, it leaves the compiler only one addition for each fetch.
  if WORKGROUP_SIZE % ROW_CELLS == 0u {
    return vec2(fetch * (WORKGROUP_SIZE / ROW_CELLS) + thread / ROW_CELLS, thread % ROW_CELLS);
  }
  let cell = fetch * WORKGROUP_SIZE + thread;
  return vec2(cell / ROW_CELLS, cell % ROW_CELLS);
}

fn is_staged(fetch: u32, place: vec2u) -> bool {
  return (fetch + 1u) * WORKGROUP_SIZE <= KEYS * ROW_CELLS || place.x < KEYS;
}

fn fetch_keys(head: u32, start: u32, thread: u32) {
  for (var i = 0u; i < FETCHES; i++) { // unrolled
    let place = locate(i, thread);
    fetched_keys[i] = load_halves_k(head, min(start + place.x, params.k_rows - 1u), place.y * 8u);
  }
}

fn fetch_values(head: u32, start: u32, thread: u32) {
  for (var i = 0u; i < FETCHES; i++) { // unrolled
    let place = locate(i, thread);
    fetched_values[i] = load_halves_v(head, min(start + place.x, params.k_rows - 1u), place.y * 8u);
  }
}

fn stage_keys(thread: u32) {
  for (var i = 0u; i < FETCHES; i++) { // unrolled
    let place = locate(i, thread);
    if is_staged(i, place) { keys[place.x * KEY_LINE + place.y] = fetched_keys[i]; }
  }
}

fn stage_values(thread: u32) {
  for (var i = 0u; i < FETCHES; i++) { // unrolled
    let place = locate(i, thread);
    if is_staged(i, place) { values[place.x * KEY_LINE + place.y] = fetched_values[i]; }
  }
}

// Adds the staged values to the sums, each times its weight.
fn mix_values(mixed: ptr<function, array<array<Sum, DEPTH_TILES>, ROW_TILES>>, subgroup: u32) {
  for (var j = 0u; j < KEY_TILES; j++) { // unrolled
    var left: array<Left, ROW_TILES>;
    for (var r = 0u; r < ROW_TILES; r++) { // unrolled
      const OFFSET = r * TILE * WEIGHT_LINE + j * TILE / 8u;
      left[r] = subgroupMatrixLoad<Left, row_major>(&weights[subgroup], OFFSET, WEIGHT_LINE);
    }
    for (var d = 0u; d < DEPTH_TILES; d++) { // unrolled
      const OFFSET = j * TILE * KEY_LINE + d * TILE / 8u;
      let right = subgroupMatrixLoad<Right, row_major>(&values, OFFSET, KEY_LINE);
      for (var r = 0u; r < ROW_TILES; r++) { // unrolled
        (*mixed)[r][d] = subgroupMatrixMultiplyAccumulate(left[r], right, (*mixed)[r][d]);
      }
    }
  }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(subgroup_id) subgroup: u32,
  @builtin(subgroup_invocation_id) lane: u32,
) {
  // The remainder tells the compiler the number's range, which spares it bounds checks.
  let thread = (subgroup * SUBGROUP_SIZE + lane) % WORKGROUP_SIZE;
  const BLOCK_ROWS = WORKGROUP_SIZE / SUBGROUP_SIZE * ROWS;
  // Under a causal mask the last queries have the most work, so they start first.
  let block = (groups.y - 1u - group.y) * BLOCK_ROWS;
  let own = &passed[subgroup];
  // Outside the matrices, a query belongs to one lane or two, which each take a part of its line.
  let row = block + subgroup * ROWS + lane % ROWS;
  let line = lane % ROWS * LINE;
  let part = lane / ROWS;
  let head = group.x * params.sharing + row % params.sharing;
  let query = row / params.sharing;
  let seen = keys_seen(row);

  let first = group.z * params.span;
  fetch_keys(group.x, first, thread);
  fetch_values(group.x, first, thread);
  var query_cells: array<array<vec4u, PART_CELLS>, DEPTH_TILES>;
  for (var d = 0u; d < DEPTH_TILES; d++) { // unrolled
    for (var i = 0u; i < PART_CELLS; i++) { // unrolled
      query_cells[d][i] = load_halves_q(head, query, d * TILE + (part * PART_CELLS + i) * 8u);
    }
  }
  stage_keys(thread);
  fetch_keys(group.x, first + KEYS, thread);
  var queries: array<array<Left, DEPTH_TILES>, ROW_TILES>;
  for (var d = 0u; d < DEPTH_TILES; d++) { // unrolled
    for (var i = 0u; i < PART_CELLS; i++) { // unrolled
      (*own)[line + part * PART_CELLS + i] = query_cells[d][i];
    }
    workgroupBarrier();
    for (var r = 0u; r < ROW_TILES; r++) { // unrolled
      queries[r][d] = subgroupMatrixLoad<Left, row_major>(own, r * TILE * LINE, LINE);
    }
    workgroupBarrier();
  }

  var mixed: array<array<Sum, DEPTH_TILES>, ROW_TILES>;
  var reference = NO_SCORE;
  var totals = vec4f();
  let seen_by_all = keys_seen(block);
  let end = min(first + params.span, keys_seen(block + BLOCK_ROWS - 1u));
  var start = first;
  // The inner loop runs until a reference is raised. Rescaling within it would cost every step.
  loop {
    var is_raised = false;
    var shrink = 1.0;
    while start < end {
      var products = array<array<Sum, KEY_TILES>, ROW_TILES>();
      for (var d = 0u; d < DEPTH_TILES; d++) { // unrolled
        for (var j = 0u; j < KEY_TILES; j++) { // unrolled
          const OFFSET = j * TILE * KEY_LINE + d * TILE / 8u;
          let right = subgroupMatrixLoad<Right, col_major>(&keys, OFFSET, KEY_LINE);
          for (var r = 0u; r < ROW_TILES; r++) { // unrolled
            products[r][j] = subgroupMatrixMultiplyAccumulate(queries[r][d], right, products[r][j]);
          }
        }
      }
      for (var r = 0u; r < ROW_TILES; r++) { // unrolled
        for (var j = 0u; j < KEY_TILES; j++) { // unrolled
          subgroupMatrixStore<row_major>(own, r * TILE * LINE + j * TILE / 4u, products[r][j], LINE);
        }
      }
      workgroupBarrier();
      stage_values(thread);
      stage_keys(thread);
      // The branch also keeps the compiler from putting these loads off until they are needed.
      if start + KEYS < end {
        fetch_values(group.x, start + KEYS, thread);
        fetch_keys(group.x, start + 2u * KEYS, thread);
      }

      var scores: array<vec4f, PART_QUADS>;
      for (var i = 0u; i < PART_QUADS; i++) { // unrolled
        scores[i] = bitcast<vec4f>((*own)[line + part * PART_QUADS + i]);
      }
      if start + KEYS > seen_by_all {
        for (var i = 0u; i < PART_QUADS; i++) { // unrolled
          let numbers = vec4(start + (part * PART_QUADS + i) * 4u) + vec4(0u, 1u, 2u, 3u);
          scores[i] = select(vec4(MASKED), scores[i], numbers < vec4(seen));
        }
      }
      var maxima = scores[0];
      for (var i = 0u; i < PART_QUADS; i++) { // unrolled
        maxima = max(maxima, scores[i]);
      }
      var highest = max(max(maxima.x, maxima.y), max(maxima.z, maxima.w));
#if TWO_PARTS
      highest = max(highest, subgroupShuffleXor(highest, ROWS));
#endif
      shrink = 1.0;
      if (highest - reference) * params.scale > MOST_POWER {
        if reference > NO_SCORE { atomicMax(&raised_at, start + KEYS); }
        shrink = exp2((reference - highest) * params.scale);
        totals *= shrink;
        reference = highest;
      }
      for (var i = 0u; i < PART_OCTETS; i++) { // unrolled
        let low = exp2((scores[2u * i] - reference) * params.scale);
        let high = exp2((scores[2u * i + 1u] - reference) * params.scale);
        totals += low + high;
        weights[subgroup][lane % ROWS * WEIGHT_LINE + part * PART_OCTETS + i] =
          vec4(narrow_pair(low.xy), narrow_pair(low.zw), narrow_pair(high.xy), narrow_pair(high.zw));
      }

      // This is also the barrier for the weights, the values and the next keys.
      is_raised = workgroupUniformLoad(&raised_at) == start + KEYS;
      start += KEYS;
      if is_raised { break; }
      mix_values(&mixed, subgroup);
    }
    if !is_raised { break; }

    for (var d = 0u; d < DEPTH_TILES; d++) { // unrolled
      for (var r = 0u; r < ROW_TILES; r++) { // unrolled
        subgroupMatrixStore<row_major>(own, r * TILE * LINE, mixed[r][d], LINE);
      }
      workgroupBarrier();
      for (var i = 0u; i < PART_SUMS; i++) { // unrolled
        let cell = line + part * PART_SUMS + i;
        (*own)[cell] = bitcast<vec4u>(bitcast<vec4f>((*own)[cell]) * shrink);
      }
      workgroupBarrier();
      for (var r = 0u; r < ROW_TILES; r++) { // unrolled
        mixed[r][d] = subgroupMatrixLoad<Sum, row_major>(own, r * TILE * LINE, LINE);
      }
      workgroupBarrier();
    }
    mix_values(&mixed, subgroup);
  }

  var total = totals.x + totals.y + totals.z + totals.w;
#if TWO_PARTS
  total += subgroupShuffleXor(total, ROWS);
#endif
  let plane = group.z * params.heads + head;
  // A total is at least one, unless the mask hides the whole span.
  let factor = 1.0 / max(total, 1.0);
  for (var d = 0u; d < DEPTH_TILES; d++) { // unrolled
    workgroupBarrier();
    for (var r = 0u; r < ROW_TILES; r++) { // unrolled
      subgroupMatrixStore<row_major>(own, r * TILE * LINE, mixed[r][d], LINE);
    }
    workgroupBarrier();
    for (var i = 0u; i < PART_SUMS; i++) { // unrolled
      let cell = part * PART_SUMS + i;
      store_y(plane, query, d * TILE + cell * 4u, bitcast<vec4f>((*own)[line + cell]) * factor);
    }
  }
#if SPLIT
  if part == 0u { store_measures(plane, query, 0u, vec4(reference, total, 0.0, 0.0)); }
#endif
}
