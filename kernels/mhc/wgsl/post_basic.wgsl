// Needs post_inputs.wgsl, decode, encode, x_load_packed, f_load_packed and y_store.
// Provides main.

// y[j] = post[j]·f + Σ comb[i, j]·X[i], simply: a workgroup makes one chunk of one new stream, so
// each input is read STREAMS times.

const CHUNK = 4u * QUADS * WORKGROUP_SIZE;
const CHUNKS = (WIDTH + CHUNK - 1u) / CHUNK;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  let number = flat_workgroup(group, groups);
  let j = number % STREAMS;
  let start = number / STREAMS % CHUNKS * CHUNK;
  let token = number / STREAMS / CHUNKS;
  if token >= given.tokens { return; }

  let end = min(start + CHUNK, WIDTH);
  for (var column = start + 4u * thread; column < end; column += 4u * WORKGROUP_SIZE) {
    let count = min(WIDTH - column, 4u);
    let update = decode(f_load_packed(given.f_offset + token * WIDTH + column, count));
    var sum = post[given.post_offset + token * STREAMS + j] * update;
    for (var i = 0u; i < STREAMS; i++) {
      let row = token * STREAMS + i;
      let stream = decode(x_load_packed(given.x_offset + row * WIDTH + column, count));
      sum = fma(vec4f(comb[given.comb_offset + row * STREAMS + j]), stream, sum);
    }
    let at = given.y_offset + (token * STREAMS + j) * WIDTH + column;
    y_store(at, 1u, count, y_unpack(encode(sum)));
  }
}
