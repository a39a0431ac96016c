// `break if` reads a variable as `continuing` left it, and a `let` as the body computed it.

struct Operands { a: u32, b: u32, c: u32 }
struct Results { by_variable: u32, by_let: u32, after_continue: u32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  var first = 0u;
  loop {
    continuing {
      first++;
      break if first > own.a % 8u;
    }
  }
  var second = 0u;
  loop {
    let done = second > own.b % 8u;
    continuing {
      second++;
      break if done;
    }
  }
  var third = 0u;
  loop {
    if ((own.c >> third) & 1u) == 1u {
      continue;
    }
    note(third + 1u);
    continuing {
      third++;
      break if third == 6u;
    }
  }
  results[id.x] = Results(first, second, take_trace());
}
