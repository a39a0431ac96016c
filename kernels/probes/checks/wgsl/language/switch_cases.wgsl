// Exactly one clause runs, wherever `default` stands, and the selector is evaluated once.

struct Operands { a: u32, b: u32, c: u32 }
struct Results { chosen: u32, extreme: u32, single_body: u32, selectors: u32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  var out = Results();
  switch note(own.a % 8u) {
    case 5u, 1u: { out.chosen += 10u; }
    case 2u, default: { out.chosen += 200u; }
    case 0u: {}
    case 3u: {
      if own.b % 2u == 1u {
        break;
      }
      out.chosen += 3000u;
    }
    case 4u: { out.chosen += 40000u; }
  }
  switch i32(own.b) {
    case -2147483647 - 1: { out.extreme = 1u; }
    case -1: { out.extreme = 2u; }
    case 2147483647: { out.extreme = 3u; }
    default: { out.extreme = 4u; }
  }
  switch note(own.c) {
    case 0u, 2u, default: { out.single_body = own.a; }
  }
  out.selectors = take_trace();
  results[id.x] = out;
}
