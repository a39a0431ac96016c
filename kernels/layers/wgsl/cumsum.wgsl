// The running sums of each row. Unlike cumsum_basic.wgsl, it reads x once, and neighbouring
// invocations read neighbouring quads. A team of LANES invocations holds a row in registers. Each
// subgroup sums its own run of it with shuffles, and then adds the totals of the runs before it.
//
// A longer row is cut into segments, a workgroup each. sum.wgsl first writes each segment's sum, and
// FINISH starts from the sums before its own. So no workgroup waits for another.

alias Reduced = f32;

// The invocations that shuffle together: one, on a device without subgroups.
const WIDTH = 1u << SHUFFLES;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  invocation: Invocation,
) {
  let thread = thread_of(invocation);
  let row = group.y * (WORKGROUP_SIZE / LANES) + thread / LANES;
  let lane = thread % LANES;
  // The last segments go first, since the dispatch before has left them in the cache.
  let segment = groups.x - 1u - group.x;
  let first = ((segment * LANES + lane / WIDTH * WIDTH) * QUADS + lane % WIDTH) * 4u - x_skew(row);

  var held: array<vec4f, QUADS>;
  for (var i = 0u; i < QUADS; i++) { // unrolled
    held[i] = load_x(row, first + i * WIDTH * 4u);
  }

  var before = 0.0;
#if FINISH
  let earlier = params.first_segment + segment;
  var sums = vec4f();
  for (var other = 4u * thread; other < earlier; other += 4u * LANES) {
    let is_earlier = vec4(other) + vec4(0u, 1u, 2u, 3u) < vec4(earlier);
    sums += select(vec4f(), load_measures(0u, row, other), is_earlier);
  }
  before = team_sum(thread, quad_sum(sums));
#endif

  var total = 0.0;
  for (var i = 0u; i < QUADS; i++) { // unrolled
    held[i].y += held[i].x;
    held[i].z += held[i].y;
    held[i].w += held[i].z;
    var sum = held[i].w;
    var offset = total;
#if SUBGROUPS
    // Each step joins two neighbouring blocks of lanes, and the upper takes on the lower's sum.
    for (var step = 0u; step < SHUFFLES; step++) { // unrolled
      let other = subgroupShuffleXor(sum, 1u << step);
      offset += select(0.0, other, (lane & (1u << step)) != 0u);
      sum += other;
    }
#endif
    held[i] += offset;
    total += sum;
  }

  // The same through workgroup memory, joining up to RADIX blocks in a round.
  for (var round = 0u; round < ROUNDS; round++) { // unrolled
    const STRIDE = WIDTH << (4u * round);
    const COUNT = min(RADIX, LANES / STRIDE);
    team_values[thread] = total;
    workgroupBarrier();
    let start = thread & ~((COUNT - 1u) * STRIDE);
    total = 0.0;
    for (var i = 0u; i < RADIX; i++) { // unrolled
      if i < COUNT {
        let other = team_values[start + i * STRIDE];
        before += select(0.0, other, start + i * STRIDE < thread);
        total += other;
      }
    }
    if round + 1u < ROUNDS { workgroupBarrier(); }
  }

  for (var i = 0u; i < QUADS; i++) { // unrolled
    store_y(row, first + i * WIDTH * 4u, held[i] + before);
  }
}
