// A fixed piece of arithmetic. It touches almost no memory, so its time follows the core clock.

@group(0) @binding(0) var<storage, read_write> sink: array<u32>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
  var state = id.x;
  for (var step = 0u; step < 1024u; step++) {
    state = (state ^ (state >> 15u)) * 0x2c1b3c6du + step;
  }
  sink[id.x] = state;
}
