// Matrices are lists of columns, and products do not commute. HLSL has both the other way round.

struct Operands { a: u32, b: u32, c: u32 }
struct Results { times_column: vec2<f32>, row_times: array<f32, 3>, product: array<f32, 4> }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

fn digits(word: u32) -> vec3f {
  return vec3f((vec3u(word) >> vec3u(0u, 4u, 8u)) & vec3u(15u));
}

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  let wide = transpose(mat2x3f(digits(own.a), digits(own.b)));
  let tall = mat2x3f(digits(own.c), digits(own.c >> 12u));
  let row = digits(own.c).xy * wide;
  var square = wide * tall;
  square *= mat2x2f(1.0, 2.0, 0.0, 1.0);
  results[id.x] = Results(
    wide * digits(own.c),
    array(row.x, row.y, row.z),
    array(square[0].x, square[0].y, square[1].x, square[1].y),
  );
}
