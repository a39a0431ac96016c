// Storing a struct leaves its gaps as they were, and storing a `vec3` its neighbour.

struct Operands { a: u32, b: u32, c: u32 }
struct Results { tail: u32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;
@group(0) @binding(2) var<storage, read_write> cells: array<Record>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  let triple = vec3u(own.a, own.b, own.c);
  let narrow = mat3x2f(1.0, 2.0, 3.0, 4.0, 5.0, 6.0);
  let inner = Inner(own.c, triple.xy);
  cells[id.x] = Record(triple, own.b, narrow, inner, array(triple, triple.zyx), own.a);
  cells[id.x].triple = triple.yzx;
  results[id.x] = Results(cells[id.x].tail);
}
