// Adds up the records that a projection left in `partials`, always in the same order. Every
// invocation of a workgroup must call gather_totals or gather_token.

var<workgroup> totals: array<vec4f, WORKGROUP_SIZE>;

// Gathers the first `columns` sums of each token, and the record's last quad, which has any norm.
// A `team` shares each quad, and each member has a `batch` of loads in flight at once.
fn gather(first_token: u32, tokens: u32, columns: u32, team: u32, batch: u32, thread: u32) {
  let quad = thread % RECORD_QUADS;
  let member = thread / RECORD_QUADS % team;
  let slot = thread / (RECORD_QUADS * team);
  let is_wanted = slot < tokens && (4u * quad < columns || quad == RECORD_QUADS - 1u);
  if is_wanted {
    let first_record = (first_token + slot) * params.splits;
    let start = params.partials_offset / 4u + first_record * RECORD_QUADS + quad;
    var sum = vec4f();
    for (var first = member; first < params.splits; first += batch * team) {
      for (var i = 0u; i < BATCH; i++) { // unrolled
        if i < batch {
          let split = first + i * team;
          let part = partials[start + min(split, params.splits - 1u) * RECORD_QUADS];
          sum += select(vec4f(), part, split < params.splits);
        }
      }
    }
    totals[thread] = sum;
  }
  workgroupBarrier();
  if team > 1u {
    if is_wanted && member == 0u {
      var sum = vec4f();
      for (var other = 0u; other < LARGEST_TEAM; other++) { // unrolled
        if other < team { sum += totals[thread + other * RECORD_QUADS]; }
      }
      totals[thread] = sum;
    }
    workgroupBarrier();
  }
}

// Gathers all the sums of up to TOKENS tokens.
fn gather_totals(first_token: u32, tokens: u32, thread: u32) {
  gather(first_token, tokens, OUTPUTS, TEAM, BATCH, thread);
}

// Gathers the first sums of one token, with all the workgroup's help, into slot 0.
fn gather_token(token: u32, columns: u32, thread: u32) {
  gather(token, 1u, columns, TOKEN_TEAM, TOKEN_BATCH, thread);
}

// One sum of the `slot`th token that was gathered.
fn total(slot: u32, column: u32) -> f32 {
  return totals[slot * TEAM * RECORD_QUADS + column / 4u][column % 4u];
}

fn sigmoid(z: f32) -> f32 {
  let decay = exp(-abs(z));
  return select(1.0, decay, z < 0.0) / (1.0 + decay);
}
