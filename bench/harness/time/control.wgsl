// A fixed piece of arithmetic. It touches no memory, so its time follows the core clock.
// A whole shader: it needs nothing, and provides `main`.

@group(0) @binding(0) var<storage, read_write> sink: array<u32>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
  var state = id.x;
  for (var step = 0u; step < 128u; step++) {
    state = (state ^ (state >> 15u)) * 0x2c1b3c6du + step;
  }
  // Hardly ever true, but the compiler cannot drop the loop.
  if state == 0u { sink[0] = id.x; }
}
