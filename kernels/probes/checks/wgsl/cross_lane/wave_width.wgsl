// The size that the subgroup reports, beside a count of its lanes.

enable subgroups;

struct Operands { one: u32 }
struct Results { place: vec2<u32>, size: u32, counted: u32 }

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
  results[id.x] = Results(place, size, subgroupAdd(own.one));
}
