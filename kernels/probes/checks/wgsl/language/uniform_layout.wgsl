// Each lane loads a struct with gaps from a uniform, and a column of another by itself.

struct Operands { a: u32, b: u32, c: u32 }
struct Results { fields: array<u32, 20>, column: vec2<u32> }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;
@group(0) @binding(2) var<uniform> cells: array<Record, 2>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  results[id.x] = Results(fields_at(own.a % 2u), vec2u(cells[own.b % 2u].narrow[own.c % 3u]));
}
