// Each lane pulls a value from any other, and pushes one along a permutation.

enable subgroups;

struct Operands { value: u32, source: u32 }
struct Results { place: vec2<u32>, size: u32, pulled: u32, pushed: u32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

// WGSL has no push, so each lane finds the one that aims at it, and pulls from there.
fn push(value: u32, destination: u32, member: u32, width: u32) -> u32 {
  var sender = 0u;
  for (var other = 0u; other < width; other++) {
    sender = select(sender, other, subgroupShuffle(destination, other) == member);
  }
  return subgroupShuffle(value, sender);
}

@compute @workgroup_size(BLOCK_SIZE)
fn main(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(local_invocation_index) local: u32,
  @builtin(subgroup_invocation_id) member: u32,
  @builtin(subgroup_size) size: u32,
) {
  let own = operands[id.x];
  let place = vec2u(subgroupBroadcastFirst(local), member);
  let width = min(size, BLOCK_SIZE);
  // An odd step reaches every lane once.
  let draw = subgroupShuffle(own.source, 0u);
  let destination = (member * (draw | 1u) + (draw >> 8u)) % width;
  let pulled = subgroupShuffle(own.value, own.source % width);
  results[id.x] = Results(place, size, pulled, push(own.value, destination, member, width));
}
