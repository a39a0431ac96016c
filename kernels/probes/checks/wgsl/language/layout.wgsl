// A struct whose 32 words have each kind of gap that WGSL's layout makes. Each lane loads one from
// a uniform or from storage, or else stores one.

struct Inner { first: u32, pair: vec2u }

struct Record {
  triple: vec3u,
  // Shares the triple's 16 bytes.
  tail: u32,
  // Its columns are 8 bytes apart, where HLSL's and GLSL's uniform blocks would have 16.
  narrow: mat3x2f,
  @align(16) inner: Inner,
  triples: array<vec3u, 2>,
  @size(32) spaced: u32,
}

struct Operands { a: u32, b: u32, c: u32 }
#if UNIFORM
struct Results { fields: array<u32, 20>, column: vec2<u32> }
#elif STORE
struct Results { tail: u32 }
#else
struct Results { fields: array<u32, 20>, records: u32 }
#endif

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;
#if UNIFORM
@group(0) @binding(2) var<uniform> cells: array<Record, 2>;
#else
@group(0) @binding(2) var<storage, read_write> cells: array<Record>;
#endif

// Field by field: Deno panics on loading a whole uniform struct that has a matCx2 (wgpu 9011).
fn fields_at(index: u32) -> array<u32, 20> {
  let it = &cells[index];
  let columns = array(vec2u((*it).narrow[0]), vec2u((*it).narrow[1]), vec2u((*it).narrow[2]));
  let inner = (*it).inner;
  let triples = (*it).triples;
  return array(
    (*it).triple.x, (*it).triple.y, (*it).triple.z, (*it).tail,
    columns[0].x, columns[0].y, columns[1].x, columns[1].y, columns[2].x, columns[2].y,
    inner.first, inner.pair.x, inner.pair.y,
    triples[0].x, triples[0].y, triples[0].z, triples[1].x, triples[1].y, triples[1].z,
    (*it).spaced,
  );
}

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
#if UNIFORM
  // A column of another struct is loaded by itself.
  results[id.x] = Results(fields_at(own.a % 2u), vec2u(cells[own.b % 2u].narrow[own.c % 3u]));
#elif STORE
  // Storing a struct leaves its gaps as they were, and storing a `vec3` its neighbour.
  let triple = vec3u(own.a, own.b, own.c);
  let narrow = mat3x2f(1.0, 2.0, 3.0, 4.0, 5.0, 6.0);
  let inner = Inner(own.c, triple.xy);
  cells[id.x] = Record(triple, own.b, narrow, inner, array(triple, triple.zyx), own.a);
  cells[id.x].triple = triple.yzx;
  results[id.x] = Results(cells[id.x].tail);
#else
  let records = arrayLength(&cells);
  results[id.x] = Results(fields_at(own.a % records), records);
#endif
}
