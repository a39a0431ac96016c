// `&&` and `||` evaluate their right side only where it decides; `&` and `|` always do.

struct Operands { a: u32, b: u32, c: u32 }
struct Results { both: u32, either: u32, nested: u32, eager: u32, in_loop: u32, in_else: u32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

fn ask(question: u32, answers: u32) -> bool {
  return ((answers >> note(question)) & 1u) == 1u;
}

fn with_answer(answer: bool) -> u32 {
  return 2u * take_trace() + u32(answer);
}

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  var out = Results();
  out.both = with_answer(ask(1u, own.a) && ask(2u, own.a));
  out.either = with_answer(ask(1u, own.a) || ask(2u, own.a));
  out.nested =
    with_answer((ask(1u, own.b) || ask(2u, own.b)) && !(ask(3u, own.b) && ask(4u, own.b)));
  out.eager = with_answer((ask(1u, own.b) & ask(2u, own.b)) | ask(3u, own.b));
  for (var turn = 1u; turn < 5u && ask(turn, own.c); turn++) {}
  out.in_loop = take_trace();
  if ask(1u, own.c) {
    note(8u);
  } else if ask(2u, own.c) {
    note(9u);
  }
  out.in_else = take_trace();
  results[id.x] = out;
}
