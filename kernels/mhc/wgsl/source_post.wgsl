// The projection's values, made by the post step on the way: each tile of new streams is written
// out and projected without being read back. A segment is a stream, of which there are at most 4.

struct PostParams {
  f_offset: u32,
  post_offset: u32,
  comb_offset: u32,
  streams_offset: u32,
}

@group(0) @binding(4) var<uniform> post_params: PostParams;
@group(0) @binding(5) var<storage, read> post: array<f32>;
@group(0) @binding(6) var<storage, read> comb: array<f32>;

// For each token, the rows of comb and then post.
var<workgroup> gates: array<vec4f, GATE_QUADS>;

var<private> next_x: array<array<x_Packed, SEGMENTS>, ROWS>;
var<private> next_f: array<x_Packed, ROWS>;
var<private> mixed: array<array<x_Packed, SEGMENTS>, ROWS>;

fn fetch_row(tile_start: u32, row: u32) {
  let index = run_index(tile_start, 0u, lane);
  let token = min(token_of(row), params.tokens - 1u);
  let count = count_from(index);
  next_f[row] = f_load_packed(post_params.f_offset + token * params.run_length + clamped(index), count);
  let start = params.x_offset + token * params.row_length + clamped(index);
  for (var i = 0u; i < SEGMENTS; i++) { // unrolled
    next_x[row][i] = x_load_packed(start + i * params.run_length, count);
  }
}

fn source_start(tile_start: u32, thread: u32) {
  for (var row = 0u; row < ROWS; row++) { // unrolled
    fetch_row(tile_start, row);
  }
  for (var item = thread; item < GATE_QUADS; item += WORKGROUP_SIZE) {
    let token = min(first_token + item / (SEGMENTS + 1u), params.tokens - 1u);
    let i = item % (SEGMENTS + 1u);
    var gate = vec4f();
    for (var j = 0u; j < SEGMENTS; j++) { // unrolled
      if i == SEGMENTS {
        gate[j] = post[post_params.post_offset + token * SEGMENTS + j];
      } else {
        gate[j] = comb[post_params.comb_offset + (token * SEGMENTS + i) * SEGMENTS + j];
      }
    }
    gates[item] = gate;
  }
}

fn source_next_tile(tile_start: u32) {
  let index = run_index(tile_start, 0u, lane);
  for (var row = 0u; row < ROWS; row++) { // unrolled
    let first_gate = (row * ROW_GROUPS + row_group) * (SEGMENTS + 1u);
    var streams: array<vec4f, SEGMENTS>;
    let post_gate = gates[first_gate + SEGMENTS];
    let update = decode(next_f[row]);
    for (var j = 0u; j < SEGMENTS; j++) { // unrolled
      streams[j] = post_gate[j] * update;
    }
    for (var i = 0u; i < SEGMENTS; i++) { // unrolled
      let gate = gates[first_gate + i];
      let stream = decode(next_x[row][i]);
      for (var j = 0u; j < SEGMENTS; j++) { // unrolled
        streams[j] = fma(vec4f(gate[j]), stream, streams[j]);
      }
    }
    fetch_row(tile_start + TILE_STEP, row);

    // The projection sees the streams as they are stored, as it would after a separate post.
    for (var j = 0u; j < SEGMENTS; j++) { // unrolled
      mixed[row][j] = encode(streams[j]);
    }
    if token_of(row) < params.tokens && index < span_end {
      let start = post_params.streams_offset + token_of(row) * params.row_length + index;
      for (var j = 0u; j < SEGMENTS; j++) { // unrolled
        y_store(start + j * params.run_length, 1u, count_from(index), y_unpack(mixed[row][j]));
      }
    }
  }
}

fn source_take(tile_start: u32, segment: u32) -> array<vec4f, ROWS> {
  var values: array<vec4f, ROWS>;
  for (var row = 0u; row < ROWS; row++) { // unrolled
    values[row] = decode(mixed[row][segment]);
  }
  return values;
}
