// Attention. An invocation computes one quad of y, and works out its query's scores by itself.
//
// Like every kernel for attention here, it takes key head group.x, and only span number group.z of
// the keys. The rows are the queries of all the heads that share those keys. Query t sees the keys
// before t + params.ahead, and params.scale turns a score into a power of two.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let row = group.y * (WORKGROUP_SIZE / COLUMN_LANES) + thread / COLUMN_LANES;
  let head = group.x * params.sharing + row % params.sharing;
  let query = row / params.sharing;
  if query >= params.q_rows { return; }
  let seen = u32(clamp(i32(query + params.ahead), 0, i32(params.k_rows)));
  let end = min((group.z + 1u) * params.span, seen);

  for (var column = thread % COLUMN_LANES * 4u; column < params.q_columns; column += COLUMN_LANES * 4u) {
    var highest = -1e38;
    var total = 0.0;
    var mixed = vec4f();
    for (var key = group.z * params.span; key < end; key++) {
      var score = 0.0;
      for (var d = 0u; d < params.q_columns; d += 4u) {
        score += dot(load_q(head, query, d), load_k(group.x, key, d));
      }
      // The sums are kept relative to the highest score so far, so that no power overflows.
      let shrink = exp2(min(highest - score, 0.0) * params.scale);
      highest = max(highest, score);
      let weight = exp2((score - highest) * params.scale);
      total = total * shrink + weight;
      mixed = mixed * shrink + weight * load_v(group.x, key, column);
    }
    let plane = group.z * params.heads + head;
    store_y(plane, query, column, mixed / max(total, 1.0));
#if SPLIT
    if column == 0u { store_measures(plane, query, 0u, vec4(highest, total, 0.0, 0.0)); }
#endif
  }
}
