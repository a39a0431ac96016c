// D = A·B + C on the device's matrix hardware, 32 each way, in tiles of M×N×K. The workgroup's
// first 64 lanes supply A by rows and B by columns, WORDS words of each, and C. Every lane gets 16
// elements of D.

#if F16
enable f16;
#endif
enable subgroups;
enable chromium_experimental_subgroup_matrix;
diagnostic(off, chromium.subgroup_matrix_uniformity); // `subgroup_id` is uniform in a subgroup.

alias Component = COMPONENT;
alias Sum = SUM;
alias Word = WORD;

const SIDE = 32u;
const SUPPLIERS = 64u;
const ELEMENTS = 16u;
const LINE_WORDS = SUPPLIERS * WORDS / SIDE;

struct Operands { a: array<Word, WORDS>, b: array<Word, WORDS>, c: array<Sum, ELEMENTS> }
struct Results { d: array<Sum, ELEMENTS> }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

var<workgroup> a: array<Word, SIDE * LINE_WORDS>;
var<workgroup> b: array<Word, SIDE * LINE_WORDS>;
var<workgroup> sums: array<Sum, SIDE * SIDE>;

fn multiply_tile(row: u32, column: u32) {
  let corner = row * SIDE + column;
  var sum = subgroupMatrixLoad<subgroup_matrix_result<Sum, N, M>, row_major>(&sums, corner, SIDE);
  for (var k = 0u; k < SIDE; k += K) {
    let along = k * LINE_WORDS / SIDE;
    let left = subgroupMatrixLoad<subgroup_matrix_left<Component, K, M>, row_major>(
      &a, row * LINE_WORDS + along, LINE_WORDS);
    let right = subgroupMatrixLoad<subgroup_matrix_right<Component, N, K>, col_major>(
      &b, column * LINE_WORDS + along, LINE_WORDS);
    sum = subgroupMatrixMultiplyAccumulate(left, right, sum);
  }
  subgroupMatrixStore<row_major>(&sums, corner, sum, SIDE);
}

@compute @workgroup_size(BLOCK_SIZE)
fn main(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(local_invocation_index) local: u32,
  @builtin(subgroup_id) subgroup: u32,
  @builtin(num_subgroups) subgroups: u32,
) {
  let own = operands[id.x];
  if local < SUPPLIERS {
    for (var word = 0u; word < WORDS; word++) {
      a[local * WORDS + word] = own.a[word];
      b[local * WORDS + word] = own.b[word];
    }
    for (var element = 0u; element < ELEMENTS; element++) {
      sums[local * ELEMENTS + element] = own.c[element];
    }
  }
  workgroupBarrier();
  for (var tile = subgroup; tile < (SIDE / M) * (SIDE / N); tile += subgroups) {
    multiply_tile(tile / (SIDE / N) * M, tile % (SIDE / N) * N);
  }
  workgroupBarrier();
  var out = Results();
  for (var element = 0u; element < ELEMENTS; element++) {
    out.d[element] = sums[local % SUPPLIERS * ELEMENTS + element];
  }
  results[id.x] = out;
}
