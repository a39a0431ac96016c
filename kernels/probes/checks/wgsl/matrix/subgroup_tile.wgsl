// A matrix product from ordinary arithmetic, through shuffles. See elements.wgsl.

enable subgroups;

struct Operands { a: array<Word, 2>, b: array<Word, 2>, c: array<Sum, ELEMENTS> }
struct Results { d: array<Sum, ELEMENTS> }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

// Each lane loads word k of one row and one column; shuffles bring it those that it needs. A
// subgroup narrower than the tile takes several turns.
fn fetch(first_lane: u32, needed: vec2u, k: u32, member: u32, width: u32) -> vec2<Word> {
  var words = vec2<Word>();
  for (var first = 0u; first < SIDE; first += width) {
    let held = words_at(first_lane, (first + member) % SIDE * DEPTH + k);
    let holder = needed % width;
    let passed = vec2(subgroupShuffle(held.x, holder.x), subgroupShuffle(held.y, holder.y));
    words = select(words, passed, needed - holder == vec2u(first));
  }
  // A subgroup need not be full, and a shuffle from a lane that is missing gives anything.
  let is_full = subgroupAdd(u32(member < width)) == width;
  let at = needed * DEPTH + k;
  let loaded = vec2(words_at(first_lane, at.x).x, words_at(first_lane, at.y).y);
  return select(loaded, words, is_full);
}

@compute @workgroup_size(BLOCK_SIZE)
fn main(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(local_invocation_index) local: u32,
  @builtin(subgroup_invocation_id) member: u32,
  @builtin(subgroup_size) size: u32,
) {
  let own = operands[id.x];
  var d = own.c;
  for (var element = 0u; element < ELEMENTS; element++) {
    for (var k = 0u; k < DEPTH; k++) {
      let words = fetch(id.x - local, position(local, element), k, member, min(size, BLOCK_SIZE));
      d[element] = accumulate(words.x, words.y, d[element]);
    }
  }
  results[id.x] = Results(d);
}
