// Copies all of x to y. Each invocation copies WORDS words.

@group(0) @binding(0) var<storage, read> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> y: array<u32>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  let first = flat_workgroup(group, groups) * (WORKGROUP_SIZE * WORDS) + thread;
  let last = arrayLength(&x) - 1u;
  // All loads go out before the first store, which the compiler could not move them past.
  var words: array<u32, WORDS>;
  for (var k = 0u; k < WORDS; k++) { // unrolled
    words[k] = x[min(first + k * WORKGROUP_SIZE, last)];
  }
  for (var k = 0u; k < WORDS; k++) { // unrolled
    if first + k * WORKGROUP_SIZE <= last { y[first + k * WORKGROUP_SIZE] = words[k]; }
  }
}
