// `query` and `key` count rows across all heads.
fn score(query: u32, key: u32) -> f32 {
  var sum = 0.0;
  for (var d = 0u; d < params.D; d++) {
    sum += load_q(query * params.D + d) * load_k(key * params.D + d);
  }
  return sum * inverseSqrt(f32(params.D));
}

// Every element works out its query's scores again: the first thing to improve.
fn element(i: u32) -> f32 {
  let query = i / params.D;
  let first = query / params.T / (params.H / params.Hkv) * params.S;
  var seen = params.S;
  if params.causal == 1u { seen = min(query % params.T + 1u, params.S); }
  if params.causal_end == 1u { seen = query % params.T + 1u + params.S - params.T; }
  var highest = -3e38;
  var total = 0.0;
  var mixed = 0.0;
  for (var key = first; key < first + seen; key++) {
    // The sums are kept relative to the highest score so far, so that no power overflows.
    let next = score(query, key);
    let shrink = exp(min(highest - next, 0.0));
    highest = max(highest, next);
    let weight = exp(next - highest);
    total = total * shrink + weight;
    mixed = mixed * shrink + weight * load_v(key * params.D + i % params.D);
  }
  return mixed / total;
}
