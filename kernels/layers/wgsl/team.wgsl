// Sums and maxima over a team: LANES neighbouring invocations, a power of two. Every invocation of
// the workgroup must call them, and each gets its team's result. The kernel declares the type
// Reduced. The first SHUFFLES halvings stay within a subgroup; the rest go through workgroup
// memory, in ROUNDS of up to RADIX values, at most 16.

#if SUBGROUPS
enable subgroups;

struct Invocation {
  @builtin(subgroup_id) subgroup: u32,
  @builtin(subgroup_size) size: u32,
  @builtin(subgroup_invocation_id) lane: u32,
}

// An invocation's number. WGSL does not promise that a subgroup has neighbouring local indices.
fn thread_of(invocation: Invocation) -> u32 {
  return (invocation.subgroup * invocation.size + invocation.lane) % WORKGROUP_SIZE;
}
#else
struct Invocation {
  @builtin(local_invocation_index) index: u32,
}

fn thread_of(invocation: Invocation) -> u32 {
  return invocation.index;
}
#endif

var<workgroup> team_values: array<Reduced, WORKGROUP_SIZE>;

fn team_reduce(thread: u32, own: Reduced, is_max: bool) -> Reduced {
  var value = own;
#if SUBGROUPS
  for (var step = 0u; step < SHUFFLES; step++) { // unrolled
    let other = subgroupShuffleXor(value, 1u << step);
    value = select(value + other, max(value, other), is_max);
  }
#endif
  for (var round = 0u; round < ROUNDS; round++) { // unrolled
    const STRIDE = 1u << (SHUFFLES + 4u * round);
    const COUNT = min(RADIX, LANES / STRIDE);
    team_values[thread] = value;
    workgroupBarrier();
    let first = thread & ~((COUNT - 1u) * STRIDE);
    value = team_values[first];
    for (var i = 0u; i < RADIX; i++) { // unrolled
      if i > 0u && i < COUNT {
        let other = team_values[first + i * STRIDE];
        value = select(value + other, max(value, other), is_max);
      }
    }
    workgroupBarrier();
  }
  return value;
}

fn team_sum(thread: u32, value: Reduced) -> Reduced {
  return team_reduce(thread, value, false);
}

fn team_max(thread: u32, value: Reduced) -> Reduced {
  return team_reduce(thread, value, true);
}

fn quad_sum(quad: vec4f) -> f32 {
  return (quad.x + quad.y) + (quad.z + quad.w);
}

fn quad_max(quad: vec4f) -> f32 {
  return max(max(quad.x, quad.y), max(quad.z, quad.w));
}
