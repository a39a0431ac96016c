// Runs before and after every call of a kernel, and finds the first that writes a NaN where there
// was none. That call's inputs are then kept, so that the CPU can find the line.
//
// nan_watch.ts adds the kernel's buffers, `size_of` and `word_of` to read them by number, the
// constants below, and `scan`, which calls `is_new_nan` on each float of the outputs.
//   BUFFERS  how many buffers there are
//   WRITTEN  how many of them, from the first, the kernel can write

struct Report {
  calls: atomic<u32>,
  is_taken: atomic<u32>,
  nan_call: u32,
  order: u32,
  // Where the inputs are in `words`, after their sizes, or 0 if they did not fit.
  kept_at: u32,
  grid: array<u32, 3>,
}

struct Store {
  mark: u32,
  reports_taken: atomic<u32>,
  words_kept: atomic<u32>,
  @align(32) reports: array<Report, MOST_KERNELS>,
  // The outputs as the call found them, and from SAVED_WORDS on, the inputs that were kept.
  words: array<u32>,
}

struct Call {
  grid: vec3u,
  kernel: u32,
}

@group(0) @binding(0) var<storage, read_write> store: Store;
@group(0) @binding(1) var<uniform> call: Call;

var<workgroup> keep_at: u32;

fn nans_in(word: u32, is_single: bool, is_half: bool) -> vec3<bool> {
  let halves = vec2(word, word >> 16u) & vec2(0x7fffu);
  return vec3(is_single & ((word & 0x7fffffffu) > 0x7f800000u), vec2(is_half) & (halves > vec2(0x7c00u)));
}

// `place` is the word's place in the pattern of floats, which `singles` and `halves` give.
fn is_new_nan(word: u32, saved_at: u32, place: u32, singles: u32, halves: u32) -> bool {
  let bit = select(0u, 1u << place, place < 32u);
  let now = nans_in(word, (singles & bit) != 0u, (halves & bit) != 0u);
  return any(now) && any(now & !nans_in(store.words[saved_at], true, true));
}

@compute @workgroup_size(LANES)
fn before(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  if id.x == 0u { atomicAdd(&store.reports[call.kernel].calls, 1u); }
  save(id.x, groups.x * LANES);
}

// Claims the kernel's report, and room for its inputs.
fn report() {
  if atomicExchange(&store.reports[call.kernel].is_taken, 1u) != 0u { return; }
  store.reports[call.kernel].nan_call = atomicLoad(&store.reports[call.kernel].calls);
  store.reports[call.kernel].order = atomicAdd(&store.reports_taken, 1u);
  store.reports[call.kernel].grid = array(call.grid.x, call.grid.y, call.grid.z);
  var total = BUFFERS;
  for (var buffer = 0u; buffer < BUFFERS; buffer++) { total += min(size_of(buffer), SAVED_WORDS); }
  let at = SAVED_WORDS + atomicLoad(&store.words_kept);
  if at + total > arrayLength(&store.words) { return; }
  atomicAdd(&store.words_kept, total);
  store.reports[call.kernel].kept_at = at;
  keep_at = at;
}

@compute @workgroup_size(LANES)
fn after(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(local_invocation_index) lane: u32,
  @builtin(num_workgroups) groups: vec3u,
) {
  if scan(id.x, groups.x * LANES) { report(); }

  // Only the workgroup that made the report goes on, once in the kernel's life.
  let at = workgroupUniformLoad(&keep_at);
  if at == 0u { return; }
  var start = 0u;
  for (var buffer = 0u; buffer < BUFFERS; buffer++) {
    let size = size_of(buffer);
    if lane == 0u { store.words[at + buffer] = size; }
    for (var index = lane; index < size; index += LANES) {
      var word = word_of(buffer, index);
      if buffer < WRITTEN { word = store.words[start + index]; }
      store.words[at + BUFFERS + start + index] = word;
    }
    start += size;
  }
}
