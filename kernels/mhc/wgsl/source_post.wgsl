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
var<workgroup> gates: array<array<array<vec4f, SEGMENTS + 1u>, ROWS>, ROW_GROUPS>;

var<private> next_x: array<array<x_Packed, SEGMENTS>, ROWS>;
var<private> next_f: array<x_Packed, ROWS>;

fn source_fetch(tile_start: u32) {
  let index = quad_index(tile_start, 0u, lane);
  let width = aligned(params.run_length);
  for (var row = 0u; row < ROWS; row++) { // unrolled
    let token = token_to_read(row);
    let f_start = aligned(post_params.f_offset) + token * width;
    next_f[row] = f_load_packed(f_start + clamped(index), count_from(index));
    for (var i = 0u; i < SEGMENTS; i++) { // unrolled
      let at = row_start(token) + i * width + clamped(index);
      next_x[row][i] = x_load_packed(at, count_from(index));
    }
  }
}

fn source_start(tile_start: u32, thread: u32) {
  source_fetch(tile_start);
  for (var item = thread; item < ROWS * ROW_GROUPS * (SEGMENTS + 1u); item += WORKGROUP_SIZE) {
    let in_block = item / (SEGMENTS + 1u);
    let token = min(first_token + in_block, params.tokens - 1u);
    let i = item % (SEGMENTS + 1u);
    var gate = vec4f();
    for (var j = 0u; j < SEGMENTS; j++) { // unrolled
      if i == SEGMENTS {
        gate[j] = post[post_params.post_offset + token * SEGMENTS + j];
      } else {
        gate[j] = comb[post_params.comb_offset + (token * SEGMENTS + i) * SEGMENTS + j];
      }
    }
    gates[in_block % ROW_GROUPS][in_block / ROW_GROUPS][i] = gate;
  }
}

fn source_take(tile_start: u32) {
  let index = quad_index(tile_start, 0u, lane);
  for (var row = 0u; row < ROWS; row++) { // unrolled
    var streams: array<vec4f, SEGMENTS>;
    let post_gate = gates[row_group][row][SEGMENTS];
    let update = decode(next_f[row]);
    for (var j = 0u; j < SEGMENTS; j++) { // unrolled
      streams[j] = post_gate[j] * update;
    }
    for (var i = 0u; i < SEGMENTS; i++) { // unrolled
      let gate = gates[row_group][row][i];
      let stream = decode(next_x[row][i]);
      for (var j = 0u; j < SEGMENTS; j++) { // unrolled
        streams[j] = fma(vec4f(gate[j]), stream, streams[j]);
      }
    }

    // The projection sees the streams as they are stored, as it would after a separate post.
    for (var j = 0u; j < SEGMENTS; j++) { // unrolled
      taken[row][j] = encode(streams[j]);
    }
    if (WHOLE_BLOCKS || token_of(row) < params.tokens) && in_span(index).x {
      let start = aligned(post_params.streams_offset) + token_of(row) * aligned(params.row_length);
      for (var j = 0u; j < SEGMENTS; j++) { // unrolled
        let at = start + j * aligned(params.run_length) + index;
        y_store(at, 1u, count_from(index), y_unpack(taken[row][j]));
      }
    }
  }
}
