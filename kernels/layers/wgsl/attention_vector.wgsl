// Attention. Unlike attention_basic.wgsl, it works out each score once, and reads each key once for
// ROWS queries. A team of LANES invocations holds those queries and their sums in registers, QUADS
// quads of each in a lane, and takes four keys at a time.
//
// A workgroup has ROW_TEAMS teams with different queries for each span of the keys. With few queries,
// as in decoding, its other teams take other keys, and merge.wgsl joins them.

alias Reduced = vec4f;

// A masked score is so far below the first reference that its weight is zero.
const NO_SCORE = -1e38;
const MASKED = -3e38;

fn keys_seen(row: u32) -> u32 {
  return u32(clamp(i32(row / params.sharing + params.ahead), 0, i32(params.k_rows)));
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  invocation: Invocation,
) {
  let thread = thread_of(invocation);
  const SPAN_TEAMS = WORKGROUP_SIZE / LANES / ROW_TEAMS;
  // Under a causal mask the last queries have the most work, so they start first.
  let block = (groups.y - 1u - group.y) * ROW_TEAMS * ROWS;
  let first_row = block + thread / LANES % ROW_TEAMS * ROWS;
  let split = group.z * SPAN_TEAMS + thread / LANES / ROW_TEAMS;
  let column = thread % LANES * 4u;

  var queries: array<array<vec4f, QUADS>, ROWS>;
  var mixed: array<array<vec4f, QUADS>, ROWS>;
  var highest: array<f32, ROWS>;
  var totals: array<f32, ROWS>;
  var seen: array<u32, ROWS>;
  for (var r = 0u; r < ROWS; r++) { // unrolled
    let head = group.x * params.sharing + (first_row + r) % params.sharing;
    for (var i = 0u; i < QUADS; i++) { // unrolled
      queries[r][i] = load_q(head, (first_row + r) / params.sharing, column + i * LANES * 4u);
    }
    highest[r] = NO_SCORE;
    seen[r] = keys_seen(first_row + r);
  }

  // The teams that have a span take turns at the workgroup's keys, so that they read one run of memory.
  let earliest = group.z * SPAN_TEAMS * params.span;
  let turns = min(SPAN_TEAMS, (params.k_rows - earliest + params.span - 1u) / params.span);
  let end = min(earliest + turns * params.span, keys_seen(block + ROW_TEAMS * ROWS - 1u));
  for (var start = earliest; start < end; start += 4u * turns) {
    let keys = vec4(start + split % SPAN_TEAMS * 4u) + vec4(0u, 1u, 2u, 3u);
    let loaded = min(keys, vec4(params.k_rows - 1u));
    var values: array<mat4x4f, QUADS>;
    var scores = array<vec4f, ROWS>();
    for (var j = 0u; j < 4u; j++) { // unrolled
      for (var i = 0u; i < QUADS; i++) { // unrolled
        let key = load_k(group.x, loaded[j], column + i * LANES * 4u);
        values[i][j] = load_v(group.x, loaded[j], column + i * LANES * 4u);
        for (var r = 0u; r < ROWS; r++) { // unrolled
          let q = queries[r][i];
          scores[r][j] = fma(q.w, key.w, fma(q.z, key.z, fma(q.y, key.y, fma(q.x, key.x, scores[r][j]))));
        }
      }
    }
    for (var r = 0u; r < ROWS; r++) { // unrolled
      let score = select(vec4(MASKED), team_sum(thread, scores[r]), keys < vec4(seen[r]));
      // The sums are kept relative to the highest score so far, so that no power overflows.
      let next = max(highest[r], quad_max(score));
      let shrink = exp2((highest[r] - next) * params.scale);
      let weights = exp2((score - next) * params.scale);
      highest[r] = next;
      totals[r] = totals[r] * shrink + quad_sum(weights);
      if shrink < 1.0 {
        for (var i = 0u; i < QUADS; i++) { // unrolled
          mixed[r][i] *= shrink;
        }
      }
      for (var i = 0u; i < QUADS; i++) { // unrolled
        for (var j = 0u; j < 4u; j++) { // unrolled
          mixed[r][i] += weights[j] * values[i][j];
        }
      }
    }
  }

  if split * params.span >= params.k_rows { return; }
  for (var r = 0u; r < ROWS; r++) { // unrolled
    let plane = split * params.heads + group.x * params.sharing + (first_row + r) % params.sharing;
    let query = (first_row + r) / params.sharing;
    // A total is at least one, unless the mask hides the whole span.
    let factor = 1.0 / max(totals[r], 1.0);
    for (var i = 0u; i < QUADS; i++) { // unrolled
      store_y(plane, query, column + i * LANES * 4u, mixed[r][i] * factor);
    }
#if SPLIT
    if column == 0u { store_measures(plane, query, 0u, vec4(highest[r], totals[r], 0.0, 0.0)); }
#endif
  }
}
