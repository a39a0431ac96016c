enable subgroups;

// Adds up a token's lanes with shuffles. In each of the first HALVINGS steps, a lane keeps half of
// its rows and gives the other half away, which halves the shuffles that follow.
fn reduce_lanes(split: u32, thread: u32) {
  var first_row = 0u;
  for (var step = 0u; step < LANE_BITS; step++) { // unrolled
    let keeps_upper = step < HALVINGS && (lane & (1u << step)) != 0u;
    const KEPT = ROWS >> min(step + 1u, HALVINGS);
    first_row += select(0u, KEPT, keeps_upper);
    for (var row = 0u; row < ROWS; row++) { // unrolled
      if row < KEPT {
        for (var quad = 0u; quad < SUM_QUADS; quad++) { // unrolled
          let lower = sums[row][quad];
          let upper = sums[select(row, (row + KEPT) % ROWS, step < HALVINGS)][quad];
          let given = select(upper, lower, keeps_upper);
          sums[row][quad] = select(lower, upper, keeps_upper) +
            subgroupShuffleXor(given, SHARERS << step);
        }
      }
    }
  }
  if lane >= (1u << HALVINGS) { return; }
  for (var row = 0u; row < ROWS; row++) { // unrolled
    if row < (ROWS >> HALVINGS) {
      for (var quad = 0u; quad < SUM_QUADS; quad++) { // unrolled
        store_sums(token_of(first_row + row), split, quad, sums[row][quad]);
      }
    }
  }
}
