// `continue` runs the `continuing` block, which sees the body's declarations; `break` skips it.

struct Operands { a: u32, b: u32, c: u32 }
struct Results { steps: u32, turns: u32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  var turn = 0u;
  loop {
    let bit = (own.a >> turn) & 1u;
    var tag = 100u + turn;
    if turn > own.c % 8u {
      break;
    }
    if bit == 1u {
      continue;
    }
    tag += own.b;
    continuing {
      turn++;
      note(tag + bit);
    }
  }
  results[id.x] = Results(take_trace(), turn);
}
