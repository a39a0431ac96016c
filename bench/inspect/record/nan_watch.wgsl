// Finds a kernel's first call that writes a NaN where there was none, and keeps that call's inputs, so
// that the CPU can find the line. `before` saves a call's outputs as it finds them, and `after` compares.
// Where the outputs are known to have held no NaN, and the kernel does not read them, `after_alone` does.
//
// A source is one of the kernel's buffers or textures, read as words. nan_watch_shader.ts adds them,
// `size_of` and `word_of` to read them by number, `save`, which copies the outputs to the store,
// `scan`, which calls `is_new_nan` on each word of the outputs, and these constants:
//   SOURCES       how many there are
//   WRITTEN       how many of them, from the first, the kernel can write
//   IS_INDIRECT   whether the last holds the grid
//   KEEPS_INPUTS  whether they are all that the kernel uses, and all buffers

// The floats that a word holds, if any.
const SINGLE = 1u;
const HALVES = 2u;

struct Report {
  // The workgroups of each call's watch add up to MOST_WORKGROUPS here.
  ticks: atomic<u32>,
  // 0 until it is taken. Then 1, plus 2 if the outputs were saved, plus 4 for an indirect call.
  state: atomic<u32>,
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
  // Whether any output has held a NaN, even an old one.
  has_nans: atomic<u32>,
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
var<private> is_saved: bool;

fn nans_in(word: u32, floats: u32) -> vec3<bool> {
  let magnitudes = vec3(word, word, word >> 16u) & vec3(0x7fffffffu, 0x7fffu, 0x7fffu);
  let infinities = vec3(0x7f800000u, 0x7c00u, 0x7c00u);
  return (vec3(floats) == vec3(SINGLE, HALVES, HALVES)) & (magnitudes > infinities);
}

fn is_new_nan(word: u32, saved_at: u32, floats: u32) -> bool {
  let now = nans_in(word, floats);
  if !any(now) { return false; }
  if atomicLoad(&store.has_nans) == 0u { atomicStore(&store.has_nans, 1u); }
  return !is_saved || any(now & !nans_in(store.words[saved_at], floats));
}

// An f32 that is a NaN if any channel is.
fn word_of_texel(texel: vec4f) -> u32 {
  let magnitudes = bitcast<vec4u>(texel) & vec4(0x7fffffffu);
  return max(max(magnitudes.x, magnitudes.y), max(magnitudes.z, magnitudes.w));
}

@compute @workgroup_size(LANES)
fn before(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  save(id.x, groups.x * LANES);
}

// Claims the kernel's report, and room for its inputs.
fn report() {
  if atomicOr(&store.reports[call.kernel].state, 1u) != 0u { return; }
  atomicOr(&store.reports[call.kernel].state, 2u * u32(is_saved) + 4u * u32(IS_INDIRECT));
  // This workgroup has not added its ticks yet, so the call is not counted.
  let ticks = atomicLoad(&store.reports[call.kernel].ticks);
  store.reports[call.kernel].nan_call = ticks / MOST_WORKGROUPS + 1u;
  store.reports[call.kernel].order = atomicAdd(&store.reports_taken, 1u);
  store.reports[call.kernel].grid = array(call.grid.x, call.grid.y, call.grid.z);
  if !KEEPS_INPUTS { return; }
  var total = SOURCES;
  for (var source = 0u; source < SOURCES; source++) { total += min(size_of(source), SAVED_WORDS); }
  let at = SAVED_WORDS + atomicLoad(&store.words_kept);
  if at + total > arrayLength(&store.words) { return; }
  atomicAdd(&store.words_kept, total);
  store.reports[call.kernel].kept_at = at;
  keep_at = at;
}

fn watch(first: u32, lane: u32, groups: u32) {
  if scan(first, groups * LANES) { report(); }
  let at = workgroupUniformLoad(&keep_at);
  if lane == 0u { atomicAdd(&store.reports[call.kernel].ticks, MOST_WORKGROUPS / groups); }

  // Only the workgroup that made the report goes on, once in the kernel's life.
  if at == 0u { return; }
  var start = 0u;
  for (var source = 0u; source < SOURCES; source++) {
    let size = size_of(source);
    if lane == 0u { store.words[at + source] = size; }
    for (var index = lane; index < size; index += LANES) {
      var word = word_of(source, index);
      if is_saved && source < WRITTEN { word = store.words[start + index]; }
      store.words[at + SOURCES + start + index] = word;
    }
    start += size;
  }
}

@compute @workgroup_size(LANES)
fn after(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  is_saved = true;
  watch(id.x, id.x % LANES, groups.x);
}

@compute @workgroup_size(LANES)
fn after_alone(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  watch(id.x, id.x % LANES, groups.x);
}
