// What the projection's kernels share. Each cuts K into spans, and leaves a record in `partials`
// for each span of each token: OUTPUTS sums, four to a quad, and then, with NORM, a quad that
// starts with the sum of squares.

struct Params {
  tokens: u32,
  // K.
  row_length: u32,
  // The length of the run that is cut into spans: K, or C where a span takes in every stream.
  run_length: u32,
  span: u32,
  splits: u32,
  // The workgroups that share one span's tokens.
  token_groups: u32,
  TENSOR_OFFSETS
}

var<private> span_end: u32;

// Tells the compiler of an alignment that saves it two instructions on every load.
fn aligned(position: u32) -> u32 {
  return select(position, position & ~3u, ALL_VECTORS);
}

// Where a stream of a token starts in x or in the new streams, given the tensor's offset.
fn stream_start(offset: u32, token: u32, stream: u32) -> u32 {
  return aligned(offset) + token * aligned(params.row_length) + stream * aligned(params.run_length);
}

// Where a token starts in f or in y.
fn run_start(offset: u32, token: u32) -> u32 {
  return aligned(offset) + token * aligned(params.run_length);
}

// Where the weight of input `k` for output `column` is.
fn weight_position(k: u32, column: u32) -> u32 {
  return aligned(params.weight_offset) +
    select(k * OUTPUTS + column, column * aligned(params.row_length) + k, WEIGHTS_ALONG_K);
}

// Rows past the last token read that one again, and are never stored.
fn token_to_read(token: u32) -> u32 {
  return select(min(token, params.tokens - 1u), token, WHOLE_BLOCKS);
}

#if FUSED
// One quad of each of at most four streams.
alias Streams = array<Quad, STREAMS>;
alias NewStreams = array<Rounded, STREAMS>;
// A token's rows of comb, then post, and then pre if the streams are blended too.
alias Gates = array<vec4f, GATE_ROWS>;

// The post step. Its result is rounded, so that the projection sees what a separate post leaves.
fn new_streams(old: Streams, f: Quad, gates: Gates) -> NewStreams {
  var sums: array<vec4f, STREAMS>;
  let update = decode(f);
  for (var j = 0u; j < STREAMS; j++) { // unrolled
    sums[j] = gates[STREAMS][j] * update;
  }
  for (var i = 0u; i < STREAMS; i++) { // unrolled
    let stream = decode(old[i]);
    for (var j = 0u; j < STREAMS; j++) { // unrolled
      sums[j] = fma(vec4f(gates[i][j]), stream, sums[j]);
    }
  }
  var rounded: NewStreams;
  for (var j = 0u; j < STREAMS; j++) { // unrolled
    rounded[j] = round_quad(sums[j]);
  }
  return rounded;
}

// Σ pre[i]·streams[i], as y holds it until it is normalised.
fn blend(made: NewStreams, gates: Gates) -> Quad {
  var sum = vec4f();
  for (var i = 0u; i < STREAMS; i++) { // unrolled
    sum = fma(vec4f(gates[GATE_ROWS - 1u][i]), made[i].values, sum);
  }
  return encode_blend(sum);
}
#endif
