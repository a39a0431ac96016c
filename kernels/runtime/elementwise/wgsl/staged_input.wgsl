// How staged.wgsl loads the input OPERAND. Only a transposed one goes through workgroup memory.

#if TRANSPOSED
// Column by column, from three columns before the tile. The odd length spreads them over the banks.
var<workgroup> OPERAND_tile: array<array<OPERAND_Element, TILE.y + 1u>, TILE.x + 3u>;

fn OPERAND_stage(origin: u32, stride: u32, corner: vec2u, last: vec2u, thread: u32) {
  const COLUMNS_PER_STEP = WORKGROUP_SIZE / TILE.y;
  let own = vec2u(thread / TILE.y, thread % TILE.y);
  let start = origin + min(corner.y + own.y, last.y);
  var elements: array<OPERAND_Element, STAGE_STEPS>;
  for (var k = 0u; k < STAGE_STEPS; k++) { // unrolled
    let column = min(own.x + k * COLUMNS_PER_STEP, TILE.x + 2u);
    elements[k] = OPERAND_element(start + min(corner.x + column - 3u, last.x) * stride);
  }
  for (var k = 0u; k < STAGE_STEPS; k++) { // unrolled
    let column = own.x + k * COLUMNS_PER_STEP;
    if (k + 1u) * COLUMNS_PER_STEP <= TILE.x || column < TILE.x + 3u {
      OPERAND_tile[column][own.y] = elements[k];
    }
  }
}

// `row` and `column` count from the tile's corner.
fn OPERAND_quad(row: u32, stride: u32, column: i32, last: u32) -> OPERAND_Quad {
  return OPERAND_Quad(
    OPERAND_tile[column + 3][row],
    OPERAND_tile[column + 4][row],
    OPERAND_tile[column + 5][row],
    OPERAND_tile[column + 6][row],
  );
}
#else
fn OPERAND_stage(origin: u32, stride: u32, corner: vec2u, last: vec2u, thread: u32) {}

#if GATHERED
// Any layout. Outside the row, its last element is read.
fn OPERAND_quad(start: u32, stride: u32, column: i32, last: u32) -> OPERAND_Quad {
  let at = start + min(vec4u(column + vec4i(0, 1, 2, 3)), vec4u(last)) * stride;
  return OPERAND_Quad(
    OPERAND_element(at.x),
    OPERAND_element(at.y),
    OPERAND_element(at.z),
    OPERAND_element(at.w),
  );
}
#else
// It repeats along rows, or lies like the output. Past the row's end, its first quad is read.
fn OPERAND_quad(start: u32, stride: u32, column: i32, last: u32) -> OPERAND_Quad {
  return OPERAND_load(start + select(u32(column), 0u, column > i32(last)) * stride, stride, 4u);
}
#endif
#endif
