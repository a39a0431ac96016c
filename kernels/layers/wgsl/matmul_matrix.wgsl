// y = a·b in f16. It is matmul_tiled.wgsl with subgroup matrices (tensor cores) in place of
// multiply-adds. A workgroup has DOWN × ACROSS subgroups, and each keeps ROW_TILES × COLUMN_TILES
// matrices of f32 sums. With two STAGES, one step is staged while another is still being read.

enable f16;
enable subgroups;
enable chromium_experimental_subgroup_matrix;
// Each subgroup has its own part of the arrays, which WGSL's analysis cannot see.
diagnostic(off, chromium.subgroup_matrix_uniformity);

alias Left = subgroup_matrix_left<f16, TILE, TILE>;
alias Right = subgroup_matrix_right<f16, TILE, TILE>;
alias Sum = subgroup_matrix_result<f32, TILE, TILE>;

// A cell is eight values. Line i of a subgroup's part holds row i of all its matrices, then one cell
// of padding, which spreads the rows over the memory's banks. With an array for each part, a
// matrix's offset is a constant, and its bounds check compiles away.
const TILE_CELLS = TILE / 8u;
const A_LINE = ROW_TILES * DEPTH_TILES * TILE_CELLS;
const B_LINE = COLUMN_TILES * DEPTH_TILES * TILE_CELLS;
var<workgroup> staged_a: array<array<vec4u, TILE * (A_LINE + 1u)>, STAGES * DOWN>;
var<workgroup> staged_b: array<array<vec4u, TILE * (B_LINE + 1u)>, STAGES * ACROSS>;
var<workgroup> results: array<array<vec4f, TILE * TILE / 4u>, DOWN * ACROSS>;

var<private> fetched_a: array<vec4u, A_FETCHES>;
var<private> fetched_b: array<vec4u, B_FETCHES>;

// The row and column of a cell, where the rows of an operand run along K.
fn along_k(cell: u32, line_cells: u32, tiles: u32) -> vec2u {
  const ROW_CELLS = DEPTH_TILES * TILE_CELLS;
  let line = cell / line_cells;
  let tile = line / TILE * tiles + cell % line_cells / ROW_CELLS;
  return vec2(tile * TILE + line % TILE, cell % ROW_CELLS * 8u);
}

fn fetch_step(corner: vec2u, start: u32, thread: u32) {
  for (var i = 0u; i < A_FETCHES; i++) { // unrolled
    let place = along_k(i * WORKGROUP_SIZE + thread, A_LINE, ROW_TILES);
    fetched_a[i] = load_halves_a(corner.x + place.x, start + place.y);
  }
  for (var i = 0u; i < B_FETCHES; i++) { // unrolled
    let cell = i * WORKGROUP_SIZE + thread;
#if TRANSPOSED
    let place = along_k(cell, B_LINE, COLUMN_TILES);
    fetched_b[i] = load_halves_b(corner.y + place.x, start + place.y);
#else
    const ROW_CELLS = COLUMN_TILES * TILE_CELLS;
    let line = cell / B_LINE;
    let k = start + cell % B_LINE / ROW_CELLS * TILE + line % TILE;
    fetched_b[i] = load_halves_b(k, corner.y + (line / TILE * ROW_CELLS + cell % ROW_CELLS) * 8u);
#endif
  }
}

fn stage_step(stage: u32, thread: u32) {
  for (var i = 0u; i < A_FETCHES; i++) { // unrolled
    let cell = i * WORKGROUP_SIZE + thread;
    let line = cell / A_LINE;
    staged_a[stage * DOWN + line / TILE][line % TILE * (A_LINE + 1u) + cell % A_LINE] = fetched_a[i];
  }
  for (var i = 0u; i < B_FETCHES; i++) { // unrolled
    let cell = i * WORKGROUP_SIZE + thread;
    let line = cell / B_LINE;
    staged_b[stage * ACROSS + line / TILE][line % TILE * (B_LINE + 1u) + cell % B_LINE] = fetched_b[i];
  }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(subgroup_id) subgroup: u32,
  @builtin(subgroup_invocation_id) lane: u32,
) {
  // The remainder tells the compiler the number's range, which spares it bounds checks.
  let thread = (subgroup * SUBGROUP_SIZE + lane) % WORKGROUP_SIZE;
  // Tiles are taken in bands of eight rows, so that those in flight share a and b in the cache.
  let number = group.y * groups.x + group.x;
  let band = number / (8u * groups.y) * 8u;
  let height = min(8u, groups.x - band);
  let within = number - band * groups.y;
  let corner = vec2(band + within % height, within / height) * vec2(ROWS, COLUMNS);
  let down = subgroup / ACROSS;
  let across = subgroup % ACROSS;

  var sums: array<array<Sum, COLUMN_TILES>, ROW_TILES>;
  var stage = 0u;
  let end = min((group.z + 1u) * params.span, params.a_columns);
  fetch_step(corner, group.z * params.span, thread);
  for (var start = group.z * params.span; start < end; start += DEPTH) {
    stage_step(stage, thread);
    // The last step fetches itself again, which costs less than a branch.
    if EARLY == 1u { fetch_step(corner, select(start, start + DEPTH, start + DEPTH < end), thread); }
    workgroupBarrier();
    if EARLY == 2u { fetch_step(corner, select(start, start + DEPTH, start + DEPTH < end), thread); }
    if EARLY == 3u && start + DEPTH < end { fetch_step(corner, start + DEPTH, thread); }
    let part_a = &staged_a[stage * DOWN + down];
    let part_b = &staged_b[stage * ACROSS + across];
    for (var k = 0u; k < DEPTH_TILES; k++) { // unrolled
      var right: array<Right, COLUMN_TILES>;
      for (var j = 0u; j < COLUMN_TILES; j++) { // unrolled
#if TRANSPOSED
        const OFFSET = (j * DEPTH_TILES + k) * TILE_CELLS;
        right[j] = subgroupMatrixLoad<Right, col_major>(part_b, OFFSET, B_LINE + 1u);
#else
        const OFFSET = (k * COLUMN_TILES + j) * TILE_CELLS;
        right[j] = subgroupMatrixLoad<Right, row_major>(part_b, OFFSET, B_LINE + 1u);
#endif
      }
      for (var i = 0u; i < ROW_TILES; i++) { // unrolled
        const OFFSET = (i * DEPTH_TILES + k) * TILE_CELLS;
        let left = subgroupMatrixLoad<Left, row_major>(part_a, OFFSET, A_LINE + 1u);
        for (var j = 0u; j < COLUMN_TILES; j++) { // unrolled
          sums[i][j] = subgroupMatrixMultiplyAccumulate(left, right[j], sums[i][j]);
        }
      }
    }
    if STAGES == 1u { workgroupBarrier(); }
    stage = (stage + 1u) % STAGES;
  }

  // A matrix's elements can be reached only through memory.
  for (var i = 0u; i < ROW_TILES; i++) { // unrolled
    for (var j = 0u; j < COLUMN_TILES; j++) { // unrolled
      subgroupMatrixStore<row_major>(&results[subgroup], 0u, sums[i][j], TILE / 4u);
      workgroupBarrier();
      let place = corner + vec2(down * ROW_TILES + i, across * COLUMN_TILES + j) * TILE;
      for (var round = 0u; round < LANE_QUADS; round++) { // unrolled
        let quad = round * SUBGROUP_SIZE + lane;
        let row = place.x + quad / (TILE / 4u);
        store_y(group.z, row, place.y + quad % (TILE / 4u) * 4u, results[subgroup][quad]);
      }
      workgroupBarrier();
    }
  }
}
