// Turns a token's totals into gates, for finish_pre.wgsl and finish_delayed.wgsl.

struct Params {
  tokens: u32,
  splits: u32,
  // C.
  width: u32,
  // The first workgroups of the grid, which write gates.
  gate_workgroups: u32,
  iterations: u32,
  eps: f32,
  norm_eps: f32,
  TENSOR_OFFSETS
}

// One invocation keeps a token's whole matrix in registers.
var<private> matrix: array<array<f32, STREAMS>, STREAMS>;

fn normalise_rows(eps: f32) {
  for (var i = 0u; i < STREAMS; i++) { // unrolled
    var sum = eps;
    for (var j = 0u; j < STREAMS; j++) { // unrolled
      sum += matrix[i][j];
    }
    let factor = 1.0 / sum;
    for (var j = 0u; j < STREAMS; j++) { // unrolled
      matrix[i][j] *= factor;
    }
  }
}

fn normalise_columns(eps: f32) {
  for (var j = 0u; j < STREAMS; j++) { // unrolled
    var sum = eps;
    for (var i = 0u; i < STREAMS; i++) { // unrolled
      sum += matrix[i][j];
    }
    let factor = 1.0 / sum;
    for (var i = 0u; i < STREAMS; i++) { // unrolled
      matrix[i][j] *= factor;
    }
  }
}

fn inverse_rms(slot: u32) -> f32 {
  let mean_square = total(slot, 4u * (RECORD_QUADS - 1u)) / f32(STREAMS * params.width);
  return inverseSqrt(mean_square + params.norm_eps);
}

fn logit(slot: u32, column: u32, factor: f32) -> f32 {
  return fma(factor, total(slot, column), base[params.base_offset + column]);
}

// Writes the gates of up to TOKENS tokens. Every invocation of the workgroup must call it.
fn write_gates(first_token: u32, thread: u32) {
  let tokens = min(params.tokens - first_token, TOKENS);
  let at = params.scale_offset;
  let scales = vec3f(scale[at], scale[at + 1u], scale[at + 2u]);
  gather_totals(first_token, tokens, thread);
  if thread >= tokens { return; }
  let factors = scales * inverse_rms(thread);

  var pre_gates: array<f32, STREAMS>;
  var post_gates: array<f32, STREAMS>;
  for (var i = 0u; i < STREAMS; i++) { // unrolled
    pre_gates[i] = sigmoid(logit(thread, i, factors.x)) + params.eps;
    post_gates[i] = 2.0 * sigmoid(logit(thread, STREAMS + i, factors.y));
    var largest = -3.4e38f;
    for (var j = 0u; j < STREAMS; j++) { // unrolled
      matrix[i][j] = logit(thread, (2u + i) * STREAMS + j, factors.z);
      largest = max(largest, matrix[i][j]);
    }
    for (var j = 0u; j < STREAMS; j++) { // unrolled
      matrix[i][j] = exp(matrix[i][j] - largest);
    }
  }
  normalise_rows(0.0);
  for (var i = 0u; i < STREAMS; i++) { // unrolled
    for (var j = 0u; j < STREAMS; j++) { // unrolled
      matrix[i][j] += params.eps;
    }
  }
  normalise_columns(params.eps);
  for (var iteration = 1u; iteration < params.iterations; iteration++) {
    normalise_rows(params.eps);
    normalise_columns(params.eps);
  }

  // Compilers take a lone logit's softmax to be 1, even where it is NaN or infinite.
  if STREAMS == 1u {
    let bits = bitcast<u32>(logit(thread, 2u, factors.z));
    if (bits & 0x7f800000u) == 0x7f800000u { matrix[0][0] = bitcast<f32>(bits | 0x00400000u); }
  }

  let first_row = (first_token + thread) * STREAMS;
  for (var i = 0u; i < STREAMS; i++) { // unrolled
#if DELAYED
    next_pre[params.next_pre_offset + first_row + i] = pre_gates[i];
#endif
    next_post[params.next_post_offset + first_row + i] = post_gates[i];
    for (var j = 0u; j < STREAMS; j++) { // unrolled
      next_comb[params.next_comb_offset + (first_row + i) * STREAMS + j] = matrix[i][j];
    }
  }
}
