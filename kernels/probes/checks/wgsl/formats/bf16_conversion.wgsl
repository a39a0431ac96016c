// Widens a bf16 code, and narrows it and an f32.

struct Operands { code: u32, bits: u32 }
struct Results { widened: u32, round_trip: u32, narrowed: u32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  let widened = widen_pair(own.code).x;
  let pair = narrow_pair(vec2f(widened, bitcast<f32>(own.bits)));
  results[id.x] = Results(bitcast<u32>(widened), pair & 0xffffu, pair >> 16u);
}
