// The post step, simply: y[j] = post[j]·f + Σ comb[i, j]·x[i]. A workgroup makes one chunk of one
// new stream, so each input is read STREAMS times.

struct Params {
  tokens: u32,
  TENSOR_OFFSETS
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> x: array<x_Unit>;
@group(0) @binding(2) var<storage, read> f: array<f_Unit>;
@group(0) @binding(3) var<storage, read> post: array<f32>;
@group(0) @binding(4) var<storage, read> comb: array<f32>;
@group(0) @binding(5) var<storage, read_write> y: array<y_Unit>;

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
  if token >= params.tokens { return; }

  let end = min(start + CHUNK, WIDTH);
  for (var column = start + 4u * thread; column < end; column += 4u * WORKGROUP_SIZE) {
    let count = min(WIDTH - column, 4u);
    let update = decode(f_load(params.f_offset + token * WIDTH + column, count));
    var sum = post[params.post_offset + token * STREAMS + j] * update;
    for (var i = 0u; i < STREAMS; i++) {
      let row = token * STREAMS + i;
      let stream = decode(x_load(params.x_offset + row * WIDTH + column, count));
      sum = fma(vec4f(comb[params.comb_offset + row * STREAMS + j]), stream, sum);
    }
    y_store(params.y_offset + (token * STREAMS + j) * WIDTH + column, count, encode(sum));
  }
}
