// An inner declaration hides an outer one from the end of its statement to the end of its block.

struct Operands { a: u32, b: u32, c: u32 }
struct Results { blocks: u32, loops: u32, module_scope: u32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

const value = 5u;

fn module_value() -> u32 {
  return value;
}

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  var value = own.a + value;
  {
    let value = value ^ own.b;
    {
      var value = value + 1u;
      value *= 3u;
      note(value);
    }
    note(value);
  }
  note(value);
  let blocks = take_trace();
  for (var value = value % 3u; value < 4u; value++) {
    for (var value = value; value < 4u; value++) {
      note(value);
    }
  }
  results[id.x] = Results(blocks, take_trace(), module_value() + value);
}
