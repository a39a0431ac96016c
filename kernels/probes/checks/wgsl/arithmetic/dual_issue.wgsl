// Independent chains side by side, which a GPU may issue in pairs. Only their values are checked.

struct Operands { a: f32, b: f32, c: f32, word: u32 }
struct Results { multiply_adds: f32, sums: f32, products: f32, greatest: f32, words: u32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  var out = Results(own.c, own.a, own.b, own.c, own.word);
  for (var turn = 0u; turn < 4u; turn++) { // unrolled
    out.multiply_adds = fma(out.multiply_adds, own.a, own.b);
    out.sums += own.c;
    out.products *= own.c;
    out.greatest = max(out.greatest - own.a, own.b);
    out.words = (out.words << 3u) + (out.words & own.word);
  }
  results[id.x] = out;
}
