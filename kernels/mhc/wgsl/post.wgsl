// Needs post_inputs.wgsl, decode, encode, x_load_packed, f_load_packed and y_store.
// Provides main.

// y[j] = post[j]·f + Σ comb[i, j]·X[i]. An invocation reads a quad of every stream and writes
// WRITTEN of the new ones. Writing them all reads each input once. Writing one makes the shortest
// shader, which is quickest for a small batch.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  const CHUNK = WORKGROUP_SIZE * QUADS * 4u;
  const CHUNKS = (WIDTH + CHUNK - 1u) / CHUNK;
  const PARTS = STREAMS / WRITTEN;
  let number = flat_workgroup(group, groups);
  let token = number / PARTS / CHUNKS;
  let first = number / PARTS % CHUNKS * CHUNK + thread * 4u;
  // Every load would wait for the uniform, so it is read only if it has something to tell.
  var params: Params;
  if NEEDS_PARAMS {
    params = given;
    if token >= params.tokens { return; }
  }
  if first >= WIDTH { return; }
  let first_row = token * STREAMS;
  let first_written = number % PARTS * WRITTEN;

  // All loads go out before the first store, which the compiler could not move them past.
  var results: array<array<vec4f, WRITTEN>, QUADS>;
  for (var quad = 0u; quad < QUADS; quad++) { // unrolled
    let column = min(first + quad * WORKGROUP_SIZE * 4u, (WIDTH - 1u) & ~3u);
    let count = min(WIDTH - column, 4u);
    let update = decode(f_load_packed(params.f_offset + token * WIDTH + column, count));
    for (var j = 0u; j < WRITTEN; j++) { // unrolled
      results[quad][j] = post[params.post_offset + first_row + first_written + j] * update;
    }
    for (var i = 0u; i < STREAMS; i++) { // unrolled
      let at = params.x_offset + (first_row + i) * WIDTH + column;
      let stream = decode(x_load_packed(at, count));
      for (var j = 0u; j < WRITTEN; j++) { // unrolled
        let gate = comb[params.comb_offset + (first_row + i) * STREAMS + first_written + j];
        results[quad][j] = fma(vec4f(gate), stream, results[quad][j]);
      }
    }
  }
  for (var quad = 0u; quad < QUADS; quad++) { // unrolled
    let column = first + quad * WORKGROUP_SIZE * 4u;
    if column < WIDTH {
      let count = select(min(WIDTH - column, 4u), 4u, WIDTH % 4u == 0u);
      for (var j = 0u; j < WRITTEN; j++) { // unrolled
        let at = params.y_offset + (first_row + first_written + j) * WIDTH + column;
        y_store(at, 1u, count, y_unpack(encode(results[quad][j])));
      }
    }
  }
}
