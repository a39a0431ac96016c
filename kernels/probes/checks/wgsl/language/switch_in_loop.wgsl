// Within a `switch`, `break` leaves the switch alone, and `continue` goes on with the loop.

struct Operands { a: u32, b: u32, c: u32 }
struct Results { steps: u32, single_body: u32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  for (var turn = 0u; turn < 6u; turn++) {
    switch (own.a >> (2u * turn)) & 3u {
      case 0u: { continue; }
      case 1u: { break; }
      case 2u: {
        switch (own.b >> turn) & 1u {
          case 0u: { continue; }
          default: { note(50u); }
        }
        note(60u);
      }
      default: { note(70u); }
    }
    note(turn + 1u);
  }
  let steps = take_trace();
  for (var turn = 0u; turn < 4u; turn++) {
    switch turn {
      default: {
        if ((own.c >> turn) & 1u) == 1u {
          continue;
        }
      }
    }
    note(turn + 1u);
  }
  results[id.x] = Results(steps, take_trace());
}
