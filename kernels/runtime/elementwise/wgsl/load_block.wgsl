// How tiles.wgsl loads the input OPERAND.

// Four rows of four elements. `strides` and `extent` are (along a row, from row to row).
fn OPERAND_block(position: u32, strides: vec2u, extent: vec2u) -> array<OPERAND_Quad, 4> {
  // A transposed operand is read the way that it lies in memory, then turned in registers.
  let steps = select(strides, strides.yx, OPERAND_TRANSPOSED);
  let counts = select(extent, extent.yx, OPERAND_TRANSPOSED);
  var runs: array<OPERAND_Quad, 4>;
  for (var run = 0u; run < 4u; run++) { // unrolled
    runs[run] = OPERAND_load(position + min(run, counts.y - 1u) * steps.y, steps.x, counts.x);
  }
  if !OPERAND_TRANSPOSED { return runs; }
  var rows: array<OPERAND_Quad, 4>;
  for (var row = 0u; row < 4u; row++) { // unrolled
    rows[row] = OPERAND_Quad(runs[0][row], runs[1][row], runs[2][row], runs[3][row]);
  }
  return rows;
}
