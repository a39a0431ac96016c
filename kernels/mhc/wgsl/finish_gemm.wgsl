// The GEMM's second pass: adds up each token's spans, and applies the epilogue if there is one.

struct Params {
  // alpha / r for the pre, post and comb columns.
  gains: vec3f,
  bias: f32,
  tokens: u32,
  splits: u32,
  TENSOR_OFFSETS
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> partials: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> y: array<f32>;

fn epilogue(sum: f32, column: u32) -> f32 {
  if !SIGMOID { return sum; }
  if column < STREAMS { return params.gains.x * sigmoid(sum) + params.bias; }
  if column < 2u * STREAMS { return params.gains.y * 2.0 * sigmoid(sum) + params.bias; }
  return params.gains.z * sum + params.bias;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  let first_token = flat_workgroup(group, groups) * TOKENS;
  if first_token >= params.tokens { return; }
  let tokens = min(params.tokens - first_token, TOKENS);
  gather_totals(first_token, tokens, thread);
  for (var item = thread; item < tokens * OUTPUTS; item += WORKGROUP_SIZE) {
    let column = item % OUTPUTS;
    let sum = total(item / OUTPUTS, column);
    y[params.y_offset + first_token * OUTPUTS + item] = epilogue(sum, column);
  }
}
