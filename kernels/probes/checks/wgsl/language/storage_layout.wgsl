// Each lane loads a struct with gaps from storage.

struct Operands { a: u32, b: u32, c: u32 }
struct Results { fields: array<u32, 20>, records: u32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;
@group(0) @binding(2) var<storage, read_write> cells: array<Record>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  let records = arrayLength(&cells);
  results[id.x] = Results(fields_at(own.a % records), records);
}
