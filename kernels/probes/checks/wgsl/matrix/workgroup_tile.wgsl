// A matrix product from ordinary arithmetic, through workgroup memory. See elements.wgsl.

struct Operands { a: array<Word, 2>, b: array<Word, 2>, c: array<Sum, ELEMENTS> }
struct Results { d: array<Sum, ELEMENTS> }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

var<workgroup> tile: array<vec2<Word>, SIDE * DEPTH>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
  let own = operands[id.x];
  for (var index = local; index < SIDE * DEPTH; index += BLOCK_SIZE) {
    tile[index] = words_at(id.x - local, index);
  }
  workgroupBarrier();
  var d = own.c;
  for (var element = 0u; element < ELEMENTS; element++) {
    let start = position(local, element) * DEPTH;
    for (var k = 0u; k < DEPTH; k++) {
      d[element] = accumulate(tile[start.x + k].x, tile[start.y + k].y, d[element]);
    }
  }
  results[id.x] = Results(d);
}
