// The post step: y[j] = post[j]·f + Σ comb[i, j]·x[i]. It improves on post_basic.wgsl in three ways:
//
// - An invocation reads a quad of every stream and writes all the new ones, so each input is read
//   once, and y may be x. For a small batch it writes only one (MADE = 1), since the shortest
//   shader is then the quickest.
// - All its loads go out before its first store, which the compiler could not move them past.
// - Every load would wait for the uniform, so that is read only if it has something to tell.

struct Params {
  tokens: u32,
  TENSOR_OFFSETS
}

@group(0) @binding(0) var<uniform> params: Params;
#if IN_PLACE
// WebGPU refuses a second binding of a written buffer, so x is read through y.
fn x_load(position: u32, count: u32) -> Quad {
  return y_load(position, count);
}
#else
@group(0) @binding(1) var<storage, read> x: array<x_Unit>;
#endif
@group(0) @binding(2) var<storage, read> f: array<f_Unit>;
@group(0) @binding(3) var<storage, read> post: array<f32>;
@group(0) @binding(4) var<storage, read> comb: array<f32>;
@group(0) @binding(5) var<storage, read_write> y: array<y_Unit>;

const CHUNK = 4u * QUADS * WORKGROUP_SIZE;
const CHUNKS = (WIDTH + CHUNK - 1u) / CHUNK;
const PARTS = STREAMS / MADE;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  let number = flat_workgroup(group, groups);
  let token = number / PARTS / CHUNKS;
  let first = number / PARTS % CHUNKS * CHUNK + thread * 4u;
  var given: Params;
  if NEEDS_PARAMS {
    given = params;
    if token >= given.tokens { return; }
  }
  if first >= WIDTH { return; }
  let first_row = token * STREAMS;
  let first_made = number % PARTS * MADE;

  var results: array<array<vec4f, MADE>, QUADS>;
  for (var quad = 0u; quad < QUADS; quad++) { // unrolled
    let column = min(first + quad * WORKGROUP_SIZE * 4u, (WIDTH - 1u) & ~3u);
    let count = min(WIDTH - column, 4u);
    let update = decode(f_load(given.f_offset + token * WIDTH + column, count));
    for (var j = 0u; j < MADE; j++) { // unrolled
      results[quad][j] = post[given.post_offset + first_row + first_made + j] * update;
    }
    for (var i = 0u; i < STREAMS; i++) { // unrolled
      let stream = decode(x_load(given.x_offset + (first_row + i) * WIDTH + column, count));
      for (var j = 0u; j < MADE; j++) { // unrolled
        let gate = comb[given.comb_offset + (first_row + i) * STREAMS + first_made + j];
        results[quad][j] = fma(vec4f(gate), stream, results[quad][j]);
      }
    }
  }
  for (var quad = 0u; quad < QUADS; quad++) { // unrolled
    let column = first + quad * WORKGROUP_SIZE * 4u;
    if column < WIDTH {
      for (var j = 0u; j < MADE; j++) { // unrolled
        let at = given.y_offset + (first_row + first_made + j) * WIDTH + column;
        y_store(at, min(WIDTH - column, 4u), encode(results[quad][j]));
      }
    }
  }
}
