// The second pass of pre and head: y = Σ pre[i]·x[i]. Each workgroup adds up its token's spans to
// find pre, while its loads of x are in flight. With GATES, the first workgroups of the grid find
// post and comb instead, so that Sinkhorn's long chain of steps runs beside the blend.

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> partials: array<vec4f>;
@group(0) @binding(2) var<storage, read> base: array<f32>;
@group(0) @binding(3) var<storage, read> scale: array<f32>;
@group(0) @binding(4) var<storage, read> x: array<x_Unit>;
@group(0) @binding(5) var<storage, read_write> y: array<y_Unit>;
@group(0) @binding(6) var<storage, read_write> next_post: array<f32>;
@group(0) @binding(7) var<storage, read_write> next_comb: array<f32>;

const CHUNK = WORKGROUP_SIZE * QUADS * 4u;

fn blend_chunk(token: u32, chunk: u32, thread: u32) {
  var streams: array<array<Quad, STREAMS>, QUADS>;
  let first = chunk * CHUNK + thread * 4u;
  for (var quad = 0u; quad < QUADS; quad++) { // unrolled
    let column = min(first + quad * WORKGROUP_SIZE * 4u, (params.width - 1u) & ~3u);
    for (var i = 0u; i < STREAMS; i++) { // unrolled
      let at = params.x_offset + (token * STREAMS + i) * params.width + column;
      streams[quad][i] = x_load(at, min(params.width - column, 4u));
    }
  }
  var pre: array<f32, STREAMS>;
  for (var i = 0u; i < STREAMS; i++) { // unrolled
    pre[i] = base[params.base_offset + i];
  }
  let pre_scale = scale[params.scale_offset];

  gather_token(token, STREAMS, thread);
  let factor = pre_scale * inverse_rms(0u);
  for (var i = 0u; i < STREAMS; i++) { // unrolled
    pre[i] = sigmoid(fma(factor, total(0u, i), pre[i])) + params.eps;
  }
  for (var quad = 0u; quad < QUADS; quad++) { // unrolled
    var sum = vec4f();
    for (var i = 0u; i < STREAMS; i++) { // unrolled
      sum = fma(vec4f(pre[i]), decode(streams[quad][i]), sum);
    }
    let column = first + quad * WORKGROUP_SIZE * 4u;
    if column < params.width {
      let at = params.y_offset + token * params.width + column;
      y_store(at, min(params.width - column, 4u), encode(sum));
    }
  }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  let number = flat_workgroup(group, groups);
#if GATES
  if number < params.gate_workgroups {
    write_gates(number * TOKENS, thread);
    return;
  }
#endif
  let chunks = (params.width + CHUNK - 1u) / CHUNK;
  let item = number - params.gate_workgroups;
  // The last tokens go first: the projection read them last, so they may still be in the cache.
  if item / chunks < params.tokens {
    blend_chunk(params.tokens - 1u - item / chunks, item % chunks, thread);
  }
}
