// Sums over a subgroup, and what they show of its lanes.

enable subgroups;

#if TOTAL
struct Operands { value: i32 }
struct Results { place: vec2<u32>, size: u32, by_tree: i32, by_builtin: i32 }
#elif INDEX
struct Operands { value: u32 }
struct Results { place: vec2<u32>, size: u32, lanes_before: u32, own_value: u32 }
#else
struct Operands { one: u32 }
struct Results { place: vec2<u32>, size: u32, counted: u32 }
#endif

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(local_invocation_index) local: u32,
  @builtin(subgroup_invocation_id) member: u32,
  @builtin(subgroup_size) size: u32,
) {
  let own = operands[id.x];
  let place = vec2u(subgroupBroadcastFirst(local), member);
#if TOTAL
  // The total, by a tree of shuffles and by the built-in.
  var total = own.value;
  for (var mask = 1u; mask < min(size, BLOCK_SIZE); mask *= 2u) {
    total += subgroupShuffleXor(total, mask);
  }
  results[id.x] = Results(place, size, total, subgroupAdd(own.value));
#elif INDEX
  // A lane's index must agree with a scan, and lead a shuffle back to itself.
  let lanes_before = subgroupExclusiveAdd(1u);
  results[id.x] = Results(place, size, lanes_before, subgroupShuffle(own.value, member));
#else
  // The size that the subgroup reports, beside a count of its lanes.
  results[id.x] = Results(place, size, subgroupAdd(own.one));
#endif
}
