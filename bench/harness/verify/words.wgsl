// Fills and fingerprints a range of words. Needs nothing; provides two entry points.

struct Task {
  // `fingerprint` adds to these.
  sums: array<atomic<u32>, 2>,
  // The bits of the last word that belong to the tensor.
  last_mask: u32,
  // `fill` writes first + index × step.
  first: u32,
  step: u32,
}

@group(0) @binding(0) var<storage, read_write> words: array<u32>;
@group(0) @binding(1) var<storage, read_write> task: Task;

const WORKGROUP_SIZE = 128u;
const WORDS_PER_INVOCATION = 32u;

var<workgroup> partial: array<atomic<u32>, 2>;

fn index_of(group: u32, turn: u32, thread: u32) -> u32 {
  return (group * WORDS_PER_INVOCATION + turn) * WORKGROUP_SIZE + thread;
}

// One to one, so that a change in a single word always changes the sums.
fn scramble(word: u32) -> u32 {
  var value = (word ^ (word >> 16u)) * 0x21f0aaadu;
  value = (value ^ (value >> 15u)) * 0x735a2d97u;
  return value ^ (value >> 15u);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn fill(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let first = task.first;
  let step = task.step;
  for (var turn = 0u; turn < WORDS_PER_INVOCATION; turn++) {
    let index = index_of(group.x, turn, thread);
    if index >= arrayLength(&words) { break; }
    words[index] = first + index * step;
  }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn fingerprint(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let count = arrayLength(&words);
  let last_mask = task.last_mask;
  var sums = vec2u(0u, 0u);
  for (var turn = 0u; turn < WORDS_PER_INVOCATION; turn++) {
    let index = index_of(group.x, turn, thread);
    if index >= count { break; }
    let word = words[index] & select(0xffffffffu, last_mask, index + 1u == count);
    let placed = scramble(word + (index + 1u) * 0x9e3779b9u);
    sums += vec2u(placed, scramble(placed ^ index));
  }
  atomicAdd(&partial[0], sums.x);
  atomicAdd(&partial[1], sums.y);
  workgroupBarrier();
  if thread < 2u { atomicAdd(&task.sums[thread], atomicLoad(&partial[thread])); }
}
