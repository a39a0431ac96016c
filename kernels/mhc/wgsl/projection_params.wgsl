// The projection multiplies each token's K values by the weights, giving OUTPUTS sums. K is cut
// into spans, and every span leaves a record in `partials`: the sums, four to a quad, then with
// NORM a quad that starts with the sum of squares.

struct Params {
  tokens: u32,
  // K.
  row_length: u32,
  // The length of the run that is cut into spans: K, or C where a span takes in every stream.
  run_length: u32,
  span: u32,
  splits: u32,
  x_offset: u32,
  weight_offset: u32,
  // In quads.
  partials_offset: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> partials: array<vec4f>;

fn record_start(token: u32, split: u32) -> u32 {
  return params.partials_offset + (token * params.splits + split) * RECORD_QUADS;
}

// Tells the compiler of an alignment that saves it two instructions on every load.
fn aligned(position: u32) -> u32 {
  return select(position, position & ~3u, ALL_VECTORS);
}

fn row_start(token: u32) -> u32 {
  return aligned(params.x_offset) + token * aligned(params.row_length);
}

// Where the weight of input `k` for output `column` is.
fn weight_position(k: u32, column: u32) -> u32 {
  return aligned(params.weight_offset) +
    select(k * OUTPUTS + column, column * aligned(params.row_length) + k, WEIGHTS_ALONG_K);
}
