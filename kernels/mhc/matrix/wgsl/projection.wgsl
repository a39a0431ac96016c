// Needs span.wgsl, values.wgsl, weights.wgsl, products.wgsl and a source of values.
// Provides main, and the state and indices that those fragments use.

// The projection on subgroup matrices. A workgroup keeps one span's weights in registers, a slice
// to each subgroup, and takes blocks of TOKENS tokens through it:
//
// 1. LANES invocations read each token, scale it into the operands' range, and stage it.
// 2. Each subgroup multiplies its slice. Tensor cores truncate as they add, so slices are short.
// 3. A token's lanes add up the slices, undo the scales, and write its record.
//
// Under Vulkan, an H100's multiprocessor holds only one workgroup with 28 KiB of memory or more.
// So it overlaps its own waits: it scales one block while it multiplies the one before, with the
// next BLOCKS in flight.

const SLICE_QUADS = STEPS * TILE_K / 4u;
const SPAN = 8u * OCTETS * LANES;

var<private> thread: u32;
var<private> lane: u32;
var<private> row: u32;
var<private> span_start: u32;
var<private> first_column: u32;

// A lane takes OCTETS pairs of quads from each of STREAMS runs: one run, unless post is fused.
// The two are neighbours if one load fetches both. Otherwise adjacent lanes take adjacent quads.
fn quad_offset(octet: u32, half: u32, quad_lane: u32) -> u32 {
  let in_octets = select(half * LANES + quad_lane, 2u * quad_lane + half, WIDE);
  return 8u * octet * LANES + 4u * in_octets;
}

fn quad_index(octet: u32, half: u32) -> u32 {
  return span_start + quad_offset(octet, half, lane);
}

fn largest(values: vec4f) -> f32 {
  return max(max(values.x, values.y), max(values.z, values.w));
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(subgroup_id) subgroup: u32,
  @builtin(subgroup_size) subgroup_size: u32,
  @builtin(subgroup_invocation_id) subgroup_lane: u32,
) {
  let number = flat_workgroup(group, groups);
  let split = number / COLUMN_BLOCKS % SPLITS;
  let token_group = number / COLUMN_BLOCKS / SPLITS;
  if token_group >= params.token_groups { return; }
  // A shader with subgroup matrices has full subgroups. Numbering by them keeps a token's lanes
  // within one, wherever the local indices fall.
  thread = subgroup * select(subgroup_size, WORKGROUP_SIZE / SLICES, FIXED_WIDTH) + subgroup_lane;
  lane = thread % LANES;
  row = thread / LANES % TOKENS;
  span_start = split * SPAN;
  span_end = min(span_start + SPAN, params.run_length);
  first_column = number % COLUMN_BLOCKS * COLUMNS;
  // There is a slice for each of the widest subgroups. Narrower ones leave some with none.
  let has_slice = FIXED_WIDTH || subgroup < SLICES;

  // The groups take turns, so that the last tokens are read last and stay cached for the mixing.
  let stride = params.token_groups * BLOCKS * TOKENS;
  var first = token_group * BLOCKS * TOKENS;
  // NVIDIA's compiler waits for all loads at once. So x is fetched only when the weights are in,
  // and arrives while they are staged.
  fetch_weights();
  find_column_peaks();
  // These branches keep the compiler from sinking the loads to where they are used.
  if first < params.tokens { source_fetch(first + row); }
  let weights = hold_weights(subgroup, has_slice);
  // An exponent has 8 bits.
  source_land(column_exponents[0].x >> 8u);
  // The block in the cells. There is none at first, so nothing is written of it.
  var staged = Measure(params.tokens, 0u, 0.0);
  loop {
    source_take(first + row);
    if first + stride < params.tokens { source_fetch(first + stride + row); }
    for (var block = 0u; block < BLOCKS; block++) { // unrolled
      let measured = scale_values(taken[block], first + block * TOKENS + row);
      if has_slice { multiply_slice(subgroup, weights); }
      workgroupBarrier();
      write_record(split, staged);
      stage_values();
      workgroupBarrier();
      staged = measured;
    }
    first += stride;
    if first >= params.tokens { break; }
  }
  if has_slice { multiply_slice(subgroup, weights); }
  workgroupBarrier();
  write_record(split, staged);
}
