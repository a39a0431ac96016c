// A function's variables start anew in every call, and private ones in every invocation.

struct Operands { a: u32, b: u32, c: u32 }
struct Results { calls: u32, zeroed: u32, preset: u32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

var<private> zeroed: array<u32, 3>;
var<private> preset = vec2u(7u, 11u);

fn one_slot(slot: u32, value: u32) -> u32 {
  var slots: array<u32, 4>;
  slots[slot % 4u] += value;
  return slots[0] + 2u * slots[1] + 3u * slots[2] + 4u * slots[3];
}

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  for (var turn = 0u; turn < 2u + own.c % 4u; turn++) {
    note(one_slot(own.b % 4u + turn, own.a));
  }
  zeroed[own.b % 3u] += own.a;
  preset[own.c % 2u] += own.b;
  results[id.x] = Results(take_trace(), zeroed[0] + zeroed[1] + zeroed[2], preset.x * preset.y);
}
