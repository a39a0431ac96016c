// Each lane writes the cell as far from the other end.

struct Operands { value: u32 }
struct Results { written_at: u32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;
@group(0) @binding(2) var<storage, read_write> cells: array<u32>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  let mirrored = arrayLength(&cells) - 1u - id.x;
  cells[mirrored] = own.value;
  results[id.x] = Results(mirrored);
}
