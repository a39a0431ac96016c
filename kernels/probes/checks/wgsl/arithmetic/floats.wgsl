// The five basic operations, on a float or a vector of them.

#if F16
enable f16;
#endif

alias Word = WORD;

struct Operands { a: Word, b: Word, c: Word }
struct Results { sum: Word, difference: Word, product: Word, quotient: Word, multiply_add: Word }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  let a = own.a;
  let b = own.b;
  results[id.x] = Results(a + b, a - b, a * b, a / b, fma(a, b, own.c));
}
