// Half precision whose result WGSL leaves to the device.

enable f16;

struct Operands { fine: f32, between: array<f32, 2>, tiny: f16 }
struct Results { there_and_back: f32, narrowed: array<f16, 2>, doubled_tiny: f16 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  let narrowed = array(f16(own.between[0]), f16(own.between[1]));
  results[id.x] = Results(f32(f16(own.fine)), narrowed, own.tiny + own.tiny);
}
