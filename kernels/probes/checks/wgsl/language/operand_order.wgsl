// Operands and arguments are evaluated from left to right, variables among them.

struct Operands { a: u32, b: u32, c: u32 }
struct Results {
  operators: u32,
  arguments: u32,
  constructors: u32,
  selected: u32,
  read_before_call: u32,
  argument_before_call: u32,
}

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

var<private> counter: u32;

fn advance(by: u32) -> u32 {
  counter += by;
  return counter;
}

fn difference(left: u32, right: u32) -> u32 {
  return left - right;
}

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  var out = Results();
  note(note(own.a) + note(own.b) * note(own.c));
  out.operators = take_trace();
  note(difference(note(own.a), max(note(own.b), note(own.c))));
  out.arguments = take_trace();
  note(array(vec2u(note(own.a), note(own.b)), vec2u(note(own.c)))[note(own.c % 2u)].y);
  out.constructors = take_trace();
  note(select(note(own.a), note(own.b), note(own.c) % 2u == 1u));
  out.selected = take_trace();
  counter = own.a;
  out.read_before_call = counter + advance(own.b);
  counter = own.a;
  out.argument_before_call = difference(counter, advance(own.b));
  results[id.x] = out;
}
