// A `return` from within two loops leaves both, in some lanes while their neighbours go on.

struct Operands { a: u32, b: u32, c: u32 }
struct Results { found: u32, steps: u32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

fn first_set_bit(bits: u32, skipped_row: u32) -> u32 {
  for (var row = 0u; row < 4u; row++) {
    var column = 0u;
    while column < 3u {
      if row == skipped_row {
        break;
      }
      if ((bits >> (3u * row + column)) & 1u) == 1u {
        return 3u * row + column;
      }
      column++;
    }
    note(row + column);
  }
  return 99u;
}

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  let found = first_set_bit(own.a & own.b, own.c % 5u);
  results[id.x] = Results(found, take_trace());
}
