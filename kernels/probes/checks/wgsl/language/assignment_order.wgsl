// An assignment finds its place first, and once. `+=` also reads it before its right side.

struct Operands { a: u32, b: u32, c: u32 }
struct Results { simple: u32, compound: u32, increment: u32, discarded: u32, old_value: u32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

var<private> total: u32;

fn replace_total(value: u32) -> u32 {
  total = value;
  return 1u;
}

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  var out = Results();
  var list = array(0u, 0u, 0u, 0u);
  list[note(own.a % 4u)] = note(own.b);
  out.simple = take_trace();
  list[note(own.a % 4u)] += note(own.c);
  out.compound = take_trace();
  list[note(own.a % 4u)]++;
  out.increment = take_trace() + list[own.a % 4u];
  _ = note(own.a) + note(own.b);
  out.discarded = take_trace();
  total = own.a;
  total += replace_total(own.b);
  out.old_value = total;
  results[id.x] = out;
}
