// Adds up the projection's records, always in the same order. A team of TEAM invocations takes
// each quad, and a workgroup up to TOKENS tokens.

struct Records {
  tokens: u32,
  splits: u32,
  // In quads.
  offset: u32,
}

@group(0) @binding(0) var<uniform> records: Records;
@group(0) @binding(1) var<storage, read> partials: array<vec4f>;

var<workgroup> totals: array<vec4f, WORKGROUP_SIZE>;

fn gather_totals(first_token: u32, tokens: u32, thread: u32) {
  let member = thread / RECORD_QUADS % TEAM;
  let slot = thread / (RECORD_QUADS * TEAM);
  var sum = vec4f();
  if slot < tokens {
    let start = records.offset + (first_token + slot) * records.splits * RECORD_QUADS +
      thread % RECORD_QUADS;
    for (var first = member; first < records.splits; first += BATCH * TEAM) {
      // A batch of loads is in flight at once.
      for (var i = 0u; i < BATCH; i++) { // unrolled
        let split = first + i * TEAM;
        let part = partials[start + min(split, records.splits - 1u) * RECORD_QUADS];
        sum += select(vec4f(), part, split < records.splits);
      }
    }
  }
  totals[thread] = sum;
  workgroupBarrier();
  if TEAM > 1u {
    if slot < tokens && member == 0u {
      sum = vec4f();
      for (var other = 0u; other < TEAM; other++) { // unrolled
        sum += totals[thread + other * RECORD_QUADS];
      }
      totals[thread] = sum;
    }
    workgroupBarrier();
  }
}

// One sum of the `slot`th token that was gathered.
fn total(slot: u32, column: u32) -> f32 {
  return totals[slot * TEAM * RECORD_QUADS + column / 4u][column % 4u];
}

fn sigmoid(z: f32) -> f32 {
  let decay = exp(-abs(z));
  return select(1.0, decay, z < 0.0) / (1.0 + decay);
}
