// Adds A·B to the same sums over and over, from registers, so that only the matrix hardware limits
// it. LINE_WORDS words hold a row of A or a column of B.

#if F16
enable f16;
#endif
enable subgroups;
enable chromium_experimental_subgroup_matrix;
diagnostic(off, chromium.subgroup_matrix_uniformity); // `subgroup_id` is uniform in a subgroup.

alias Component = COMPONENT;
alias Sum = SUM;
alias Word = WORD;

@group(0) @binding(0) var<storage, read> x: array<Word>;
@group(0) @binding(1) var<storage, read_write> y: array<Sum>;
@group(0) @binding(2) var<uniform> rounds: u32;

alias Left = subgroup_matrix_left<Component, K, M>;
alias Right = subgroup_matrix_right<Component, N, K>;
alias Sums = subgroup_matrix_result<Sum, N, M>;

// A subgroup takes a strip of tiles side by side: independent sums, which hide the latency.
const STRIPS_ACROSS = SIDE / (TILES * N);

fn multiply_strip(first_sum: u32, row: u32, column: u32) {
  var sums: array<Sums, TILES>;
  var rights: array<Right, TILES>;
  for (var k = 0u; k < DEPTH; k += K) {
    let along = k * LINE_WORDS / DEPTH;
    let left = subgroupMatrixLoad<Left, row_major>(&x, row * LINE_WORDS + along, LINE_WORDS);
    for (var tile = 0u; tile < TILES; tile++) { // unrolled
      let start = (SIDE + column + tile * N) * LINE_WORDS + along;
      rights[tile] = subgroupMatrixLoad<Right, col_major>(&x, start, LINE_WORDS);
    }
    for (var done = 0u; done < rounds; done++) {
      for (var copy = 0u; copy < UNROLL; copy++) { // unrolled
        for (var tile = 0u; tile < TILES; tile++) { // unrolled
          sums[tile] = subgroupMatrixMultiplyAccumulate(left, rights[tile], sums[tile]);
        }
      }
    }
  }
  for (var tile = 0u; tile < TILES; tile++) { // unrolled
    let corner = first_sum + row * SIDE + column + tile * N;
    subgroupMatrixStore<row_major>(&y, corner, sums[tile], SIDE);
  }
}

@compute @workgroup_size(LANES)
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(subgroup_id) subgroup: u32,
  @builtin(num_subgroups) subgroups: u32,
) {
  for (var strip = subgroup; strip < SIDE / M * STRIPS_ACROSS; strip += subgroups) {
    let column = strip % STRIPS_ACROSS * TILES * N;
    multiply_strip(group.x * SIDE * SIDE, strip / STRIPS_ACROSS * M, column);
  }
}
