// The ballot, and whether any and all lanes vote.

enable subgroups;

struct Operands { vote: u32 }
struct Results { place: vec2<u32>, size: u32, ballot: vec4u, any_voted: u32, all_voted: u32 }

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
  let voted = own.vote != 0u;
  let ballot = subgroupBallot(voted);
  results[id.x] = Results(place, size, ballot, u32(subgroupAny(voted)), u32(subgroupAll(voted)));
}
