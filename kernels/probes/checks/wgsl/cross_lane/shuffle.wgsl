// Values from other lanes: by index, by XOR, and from below and above.

enable subgroups;

struct Operands { value: u32, source: u32 }
struct Results { place: vec2<u32>, size: u32, by_index: u32, by_xor: u32, up: u32, down: u32 }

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
  let width = min(size, BLOCK_SIZE);
  results[id.x] = Results(
    place,
    size,
    subgroupShuffle(own.value, own.source % width),
    subgroupShuffleXor(own.value, 3u),
    subgroupShuffle(own.value, (member - 1u) % width),
    subgroupShuffle(own.value, (member + 2u) % width),
  );
}
