// y = a·b in f16. It is matmul_tiled.wgsl with subgroup matrices (tensor cores) in place of
// multiply-adds. A workgroup has DOWN × ACROSS subgroups, and each keeps ROW_TILES × COLUMN_TILES
// matrices of f32 sums.

enable f16;
enable subgroups;
enable chromium_experimental_subgroup_matrix;
// Each subgroup has its own part of the arrays, which WGSL's analysis cannot see.
diagnostic(off, chromium.subgroup_matrix_uniformity);

alias Left = subgroup_matrix_left<f16, TILE, TILE>;
alias Right = subgroup_matrix_right<f16, TILE, TILE>;
alias Sum = subgroup_matrix_result<f32, TILE, TILE>;

// INTERLEAVED steps share a run of K, and take its cells in turn. So the first brings whole lines
// into the cache, and the others find them there.
const RUN = INTERLEAVED * DEPTH;

// A cell is eight values. Line i of a subgroup's part holds row i of all its matrices, then one cell
// of padding, which spreads the rows over the memory's banks. With an array for each part, a
// matrix's offset is a constant, and its bounds check compiles away.
const TILE_CELLS = TILE / 8u;
const A_LINE = ROW_TILES * DEPTH_TILES * TILE_CELLS;
const B_LINE = COLUMN_TILES * DEPTH_TILES * TILE_CELLS;
var<workgroup> staged_a: array<array<vec4u, TILE * (A_LINE + 1u)>, DOWN>;
// At the end, each subgroup passes its sums through a part of b's array.
const SUM_CELLS = TILE * TILE / 4u;
const B_CELLS = max(TILE * (B_LINE + 1u), DOWN * SUM_CELLS);
var<workgroup> staged_b: array<array<vec4u, B_CELLS>, ACROSS>;

var<private> fetched_a: array<vec4u, A_FETCHES>;
var<private> fetched_b: array<vec4u, B_FETCHES>;

// These three only move the bits of a cell's number about. So they can be applied to the invocation's
// number and to the constant rest apart, which leaves one addition for each fetch.

// The row and column of a cell, where the rows of an operand run along K.
fn along_k(cell: u32, line_cells: u32, tiles: u32) -> vec2u {
  const ROW_CELLS = DEPTH_TILES * TILE_CELLS;
  let line = cell / line_cells;
  let tile = line / TILE * tiles + cell % line_cells / ROW_CELLS;
  return vec2(tile * TILE + line % TILE, cell % ROW_CELLS * 8u * INTERLEAVED);
}

fn in_b(cell: u32) -> vec2u {
#if TRANSPOSED
  return along_k(cell, B_LINE, COLUMN_TILES);
#else
  const ROW_CELLS = COLUMN_TILES * TILE_CELLS;
  let line = cell / B_LINE;
  let k = cell % B_LINE / ROW_CELLS * TILE + line % TILE;
  return vec2(k / 8u * 8u * INTERLEAVED + k % 8u, (line / TILE * ROW_CELLS + cell % ROW_CELLS) * 8u);
#endif
}

// The part that a cell is staged in, and its place there.
fn in_stage(cell: u32, line_cells: u32) -> vec2u {
  let line = cell / line_cells;
  return vec2(line / TILE, line % TILE * (line_cells + 1u) + cell % line_cells);
}

fn fetch_step(corner: vec2u, start: u32, thread: u32) {
  let k = start / RUN * RUN + start / DEPTH % INTERLEAVED * 8u;
  let own_a = vec2(corner.x, k) + along_k(thread, A_LINE, ROW_TILES);
  for (var i = 0u; i < A_FETCHES; i++) { // unrolled
    let place = own_a + along_k(i * WORKGROUP_SIZE, A_LINE, ROW_TILES);
    fetched_a[i] = load_halves_a(place.x, place.y);
  }
#if TRANSPOSED
  let own_b = vec2(corner.y, k) + in_b(thread);
#else
  let own_b = vec2(k, corner.y) + in_b(thread);
#endif
  for (var i = 0u; i < B_FETCHES; i++) { // unrolled
    let place = own_b + in_b(i * WORKGROUP_SIZE);
    fetched_b[i] = load_halves_b(place.x, place.y);
  }
}

fn stage_step(thread: u32) {
  for (var i = 0u; i < A_FETCHES; i++) { // unrolled
    let place = in_stage(thread, A_LINE) + in_stage(i * WORKGROUP_SIZE, A_LINE);
    staged_a[place.x][place.y] = fetched_a[i];
  }
  for (var i = 0u; i < B_FETCHES; i++) { // unrolled
    let place = in_stage(thread, B_LINE) + in_stage(i * WORKGROUP_SIZE, B_LINE);
    staged_b[place.x][place.y] = fetched_b[i];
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
  let down = subgroup / ACROSS % DOWN;
  let across = subgroup % ACROSS;

  var sums: array<array<Sum, COLUMN_TILES>, ROW_TILES>;
  let end = min((group.z + 1u) * params.span, (params.a_columns + RUN - 1u) / RUN * RUN);
  fetch_step(corner, group.z * params.span, thread);
  for (var start = group.z * params.span; start < end; start += DEPTH) {
    stage_step(thread);
    // The branch also keeps the compiler from putting these loads off until they are needed.
    if start + DEPTH < end { fetch_step(corner, start + DEPTH, thread); }
    workgroupBarrier();
    let part_a = &staged_a[down];
    let part_b = &staged_b[across];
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
    workgroupBarrier();
  }

  // A matrix's elements can be reached only through memory.
  for (var i = 0u; i < ROW_TILES; i++) { // unrolled
    for (var j = 0u; j < COLUMN_TILES; j++) { // unrolled
      subgroupMatrixStore<row_major>(&staged_b[across], down * SUM_CELLS, sums[i][j], TILE / 4u);
      workgroupBarrier();
      let place = corner + vec2(down * ROW_TILES + i, across * COLUMN_TILES + j) * TILE;
      for (var round = 0u; round < LANE_QUADS; round++) { // unrolled
        let quad = round * SUBGROUP_SIZE + lane;
        let result = bitcast<vec4f>(staged_b[across][down * SUM_CELLS + quad]);
        store_y(group.z, place.x + quad / (TILE / 4u), place.y + quad % (TILE / 4u) * 4u, result);
      }
      workgroupBarrier();
    }
  }
}
